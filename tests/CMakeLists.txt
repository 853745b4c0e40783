pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
set(retina ${PROJECT_SOURCE_DIR}/examples/data/retina.jpg)

# Rows of the tables leave their last fields to default.
add_compile_options(-Wno-missing-field-initializers)

add_library(test_support STATIC support.c reference.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_support PUBLIC PkgConfig::CHECK Threads::Threads m)
target_compile_definitions(test_support PUBLIC RETINA="${retina}")

set(example_kernels ${PROJECT_SOURCE_DIR}/examples/kernels)
add_library(test_kernels OBJECT)
target_include_directories(test_kernels PRIVATE ${PROJECT_SOURCE_DIR}/include)
phorus_add_kernel(test_kernels kernels/window.c CONSTANTS T=f32)
phorus_add_kernel(test_kernels kernels/window.c NAME window-u16 CONSTANTS T=u16)
phorus_add_kernel(test_kernels kernels/gather.c)
phorus_add_kernel(test_kernels kernels/maths.c CONSTANTS T=float)
phorus_add_kernel(test_kernels kernels/scatter.c)
phorus_add_kernel(test_kernels ${example_kernels}/bilateral.c CONSTANTS RADIUS=2 HEADERS ${example_kernels}/parameters.h)
phorus_add_kernel(test_kernels ${example_kernels}/ripple.c)
phorus_add_kernel(test_kernels ${example_kernels}/hough.c)

file(GLOB agreement_sources CONFIGURE_DEPENDS agreement/*.c)
list(FILTER agreement_sources EXCLUDE REGEX /main.c$)
add_library(agreement_tables OBJECT ${agreement_sources})
target_link_libraries(agreement_tables PRIVATE test_support)
add_executable(test_agreement $<TARGET_OBJECTS:agreement_tables> agreement/main.c)
target_link_libraries(test_agreement PRIVATE test_kernels test_support phorus)
foreach(name api lazy threads budget spare_memory large pitfalls files saving geometry lines sample_data)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support phorus)
endforeach()
target_link_libraries(test_files PRIVATE PkgConfig::GDAL)
target_link_libraries(test_saving PRIVATE PkgConfig::GDAL)
target_link_libraries(test_geometry PRIVATE PkgConfig::GDAL)
target_link_libraries(test_sample_data PRIVATE PkgConfig::GDAL)
add_executable(test_formats test_formats.c)
target_link_libraries(test_formats PRIVATE test_support phorus PkgConfig::GDAL)
add_executable(test_expr test_expr.c)
target_link_libraries(test_expr PRIVATE test_support phorus)
add_executable(test_raw_files test_raw_files.c)
target_link_libraries(test_raw_files PRIVATE test_support phorus phorus_io phorus_core PkgConfig::GDAL)
add_library(portable_loops STATIC $<TARGET_OBJECTS:phorus_portable>)
add_executable(test_warp_reads test_warp_reads.c)
target_compile_definitions(test_warp_reads PRIVATE SIMD_LEVEL=0)
target_link_libraries(test_warp_reads PRIVATE portable_loops phorus_core PkgConfig::CHECK Threads::Threads m)
add_executable(whole_programs whole_programs.c)
target_link_libraries(whole_programs PRIVATE phorus MPI::MPI_C Threads::Threads)

# Lets Open MPI run as root and with more ranks than cores, and start and stop quickly on one host.
# Plans are shared out in the same way whatever the load, unless a mode says otherwise.
set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_odls_base_sigkill_timeout=0 OMP_WAIT_POLICY=passive PHORUS_BALANCE=fixed
    PHORUS_CACHE=${PROJECT_BINARY_DIR}/kernel-cache)

# add_mode(NAME RANKS n [SET VAR=VALUE...] RUN program [argument...] [PROPERTIES ...])
function(add_mode name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" RANKS "SET;RUN;PROPERTIES")
  if(arg_RANKS GREATER 1)
    set(launcher ${MPIEXEC_EXECUTABLE} -n ${arg_RANKS})
  endif()
  add_test(NAME ${name} COMMAND ${launcher} ${arg_RUN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${arg_SET}" SKIP_RETURN_CODE 77 TIMEOUT 600
                                          ${arg_PROPERTIES})
endfunction()

# The first mode records the bits of each result: one rank, one thread, naive. Modes are RANKS/THREADS/LAZY.
function(add_agreement backend settings)
  set(digests ${CMAKE_CURRENT_BINARY_DIR}/${backend}.digests)
  add_mode(agreement.${backend}.first RANKS 1 SET ${settings} PHORUS_THREADS=1 PHORUS_LAZY=0
           RUN $<TARGET_FILE:test_agreement> record ${digests} PROPERTIES FIXTURES_SETUP ${backend})
  if(NOT backend STREQUAL "cpu")
    add_mode(agreement.${backend}.with_cpu RANKS 1
             RUN ${CMAKE_CURRENT_SOURCE_DIR}/test_exact_cases.sh ${CMAKE_CURRENT_BINARY_DIR}/cpu.digests ${digests})
    set_tests_properties(agreement.${backend}.with_cpu PROPERTIES FIXTURES_REQUIRED "cpu;${backend}")
  endif()
  foreach(mode ${ARGN})
    string(REPLACE "/" ";" parts ${mode})
    list(POP_FRONT parts ranks threads lazy)
    add_mode(agreement.${backend}.ranks${ranks}.threads${threads}.lazy${lazy} RANKS ${ranks}
             SET ${settings} PHORUS_THREADS=${threads} PHORUS_LAZY=${lazy}
             RUN $<TARGET_FILE:test_agreement> compare ${digests} PROPERTIES FIXTURES_REQUIRED ${backend})
  endforeach()
endfunction()

add_agreement(cpu PHORUS_DEVICE=cpu 1/1/1 1/2/0 1/2/1 2/1/0 2/1/1 2/2/1 3/1/0 3/1/1 3/2/1 7/1/1 7/2/0 7/2/1)
foreach(simd portable avx2 avx512)
  add_agreement(${simd} "PHORUS_DEVICE=cpu;PHORUS_SIMD=${simd}" 3/2/1)
endforeach()
add_agreement(gpu PHORUS_DEVICE=gpu 1/1/1 2/1/1 3/1/0 3/1/1 7/1/1)
set(over_nccl RANKS 3 SET PHORUS_DEVICE=gpu PHORUS_TRANSPORT=nccl RUN ${CMAKE_CURRENT_SOURCE_DIR}/cluster/as_own_host.sh)
add_mode(agreement.gpu.nccl ${over_nccl} $<TARGET_FILE:test_agreement> compare ${CMAKE_CURRENT_BINARY_DIR}/gpu.digests
         PROPERTIES FIXTURES_REQUIRED gpu)
add_agreement(gpu_small "PHORUS_DEVICE=gpu;PHORUS_TEST_SHARED_MEMORY=49152" 2/1/1)

foreach(device cpu gpu)
  foreach(name api lazy files)
    foreach(ranks 1 3)
      add_mode(${name}.${device}.ranks${ranks} RANKS ${ranks} SET PHORUS_DEVICE=${device} RUN $<TARGET_FILE:test_${name}>)
    endforeach()
  endforeach()
  foreach(ranks 1 7)
    add_mode(pitfalls.${device}.ranks${ranks} RANKS ${ranks} SET PHORUS_DEVICE=${device} RUN $<TARGET_FILE:test_pitfalls>)
  endforeach()
  foreach(name lines sample_data)
    add_mode(${name}.${device} RANKS 1 SET PHORUS_DEVICE=${device} RUN $<TARGET_FILE:test_${name}>)
  endforeach()
endforeach()
foreach(ranks 1 3)
  add_mode(formats.ranks${ranks} RANKS ${ranks} SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_formats>)
endforeach()
add_mode(expr RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_expr>)
add_mode(threads RANKS 1 SET PHORUS_DEVICE=cpu PHORUS_THREADS=12 RUN $<TARGET_FILE:test_threads>)
add_mode(raw_files RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_raw_files>)
add_mode(geometry RANKS 2 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_geometry>)
add_mode(warp_reads RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_warp_reads>)
add_mode(saving RANKS 1 SET PHORUS_DEVICE=cpu PHORUS_MEMORY=1M RUN $<TARGET_FILE:test_saving>)
add_mode(budget RANKS 1 SET PHORUS_DEVICE=cpu PHORUS_MEMORY=1M RUN $<TARGET_FILE:test_budget>)
add_mode(spare_memory RANKS 1 SET PHORUS_DEVICE=cpu PHORUS_MEMORY=64M PHORUS_THREADS=128
         RUN $<TARGET_FILE:test_spare_memory>)

# Inputs stream in small blocks, and whatever is stored spills to files or stays off the device.
foreach(device cpu gpu)
  foreach(mode 2/64K 1/64K 1/4M)
    string(REPLACE "/" ";" parts ${mode})
    list(POP_FRONT parts ranks memory)
    add_mode(agreement.${device}.ranks${ranks}.memory${memory} RANKS ${ranks}
             SET PHORUS_DEVICE=${device} PHORUS_MEMORY=${memory} PHORUS_THREADS=3 TEST_LEND=1
             RUN $<TARGET_FILE:test_agreement> compare ${CMAKE_CURRENT_BINARY_DIR}/${device}.digests
             PROPERTIES FIXTURES_REQUIRED ${device})
  endforeach()
endforeach()
add_mode(commands RANKS 1 SET PHORUS_DEVICE=cpu
         RUN ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.sh ${PROJECT_BINARY_DIR} ${retina} ${MPIEXEC_EXECUTABLE})
add_mode(raster_commands RANKS 1 SET PHORUS_DEVICE=cpu
         RUN ${CMAKE_CURRENT_SOURCE_DIR}/test_raster_commands.sh ${PROJECT_BINARY_DIR} ${retina} ${MPIEXEC_EXECUTABLE})

# These are linked from the library's parts, to reach inside it.
get_target_property(parts phorus LINK_LIBRARIES)
add_executable(test_agreement_mock $<TARGET_OBJECTS:agreement_tables> agreement/main.c mock_device.c)
add_executable(test_device_memory test_device_memory.c mock_device.c)
foreach(name test_agreement_mock test_device_memory)
  target_link_libraries(${name} PRIVATE test_kernels test_support ${parts})
  target_link_options(${name} PRIVATE LINKER:--wrap=cpu_open)
endforeach()
add_mode(device_memory RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_device_memory>)
add_mode(agreement.mock_device RANKS 2 SET PHORUS_DEVICE=cpu PHORUS_MEMORY=256K
         RUN $<TARGET_FILE:test_agreement_mock> compare ${CMAKE_CURRENT_BINARY_DIR}/cpu.digests
         PROPERTIES FIXTURES_REQUIRED cpu)

add_mode(agreement.mock_device.links RANKS 3 SET PHORUS_DEVICE=cpu PHORUS_THREADS=1 TEST_LINKS=whole
         RUN $<TARGET_FILE:test_agreement_mock> compare ${CMAKE_CURRENT_BINARY_DIR}/cpu.digests
         PROPERTIES FIXTURES_REQUIRED cpu)

if(TARGET phorus_gpu_compiler)
  add_executable(test_gpu_compiler test_gpu_compiler.c gpu_stand_in.c)
  target_link_libraries(test_gpu_compiler PRIVATE test_support phorus_gpu_compiler ${parts})
  # For developers: the whole agreement suite, with every GPU kernel compiled. That takes minutes.
  add_executable(test_agreement_compiled EXCLUDE_FROM_ALL $<TARGET_OBJECTS:agreement_tables> agreement/main.c gpu_stand_in.c)
  target_compile_definitions(test_agreement_compiled PRIVATE COMPILE_FOR_GPU)
  target_link_libraries(test_agreement_compiled PRIVATE test_kernels test_support phorus_gpu_compiler ${parts})
  add_mode(gpu_compiler RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_gpu_compiler>)
endif()

# Each area lists its own tests, and names its sources from CMAKE_CURRENT_LIST_DIR.
target_include_directories(test_support PUBLIC .)
file(GLOB areas CONFIGURE_DEPENDS */tests.cmake)
foreach(area ${areas})
  include(${area})
endforeach()
