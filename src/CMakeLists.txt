include_directories(${PROJECT_SOURCE_DIR}/include)

foreach(name avx2 avx512)
  if(NOT name IN_LIST PHORUS_SIMD_SETS)
    string(TOUPPER ${name} name)
    add_compile_definitions(PH_WITHOUT_${name})
  endif()
endforeach()

# A folder is one object library, so that only it sees the headers of the library that it owns.
function(add_folder name)
  if(name MATCHES "^(apps|jobs)$")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/${name}/.*(kernels|module|program)/[^/]*$") # these are built apart
  else()
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  endif()
  add_library(phorus_${name} OBJECT ${sources})
  target_link_libraries(phorus_${name} PRIVATE ${ARGN})
  if(NOT name STREQUAL "apps") # applications get the public headers alone
    target_include_directories(phorus_${name} PRIVATE .)
  endif()
endfunction()

# An archive: the tool and the GPU module take the few parts that they use.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(phorus_core STATIC ${core_sources})
target_include_directories(phorus_core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(phorus_core PRIVATE PkgConfig::JANSSON m)

add_folder(comm MPI::MPI_C)
add_folder(io PkgConfig::GDAL Threads::Threads ${CMAKE_DL_LIBS})
# Only for writing. GDAL reads HDF4 through the same two libraries, so they add nothing to a program's start.
find_path(HDF4_INCLUDE_DIR mfhdf.h PATH_SUFFIXES hdf)
find_library(HDF4_ARRAYS_LIBRARY NAMES mfhdfalt mfhdf)
find_library(HDF4_BASE_LIBRARY NAMES dfalt df)
if(HDF4_INCLUDE_DIR AND HDF4_ARRAYS_LIBRARY AND HDF4_BASE_LIBRARY)
  set_source_files_properties(io/hdf4_file.c PROPERTIES COMPILE_DEFINITIONS HAVE_HDF4
                              COMPILE_OPTIONS -isystem${HDF4_INCLUDE_DIR})
  target_link_libraries(phorus_io PRIVATE ${HDF4_ARRAYS_LIBRARY} ${HDF4_BASE_LIBRARY})
else()
  message(STATUS "phorus: building without HDF4, so granules can be read but not simulated")
endif()
add_folder(cpu OpenMP::OpenMP_C)
# Packing pairs of indices into vectors stalls the loop that dispatches rows.
target_compile_options(phorus_cpu PRIVATE -fno-tree-slp-vectorize)
add_folder(linalg OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
add_folder(lazy ${CMAKE_DL_LIBS})
add_folder(api Threads::Threads)
add_folder(jobs PkgConfig::SQLITE Threads::Threads ${CMAKE_DL_LIBS})
file(GLOB report_parts CONFIGURE_DEPENDS jobs/report/*.html jobs/report/*.js)
set_source_files_properties(jobs/report/report.c PROPERTIES OBJECT_DEPENDS "${report_parts}"
                            COMPILE_DEFINITIONS REPORT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/jobs/report")
add_folder(apps)
include(apps/aod/kernels.cmake)
include(apps/hyperspectral/kernels.cmake)
include(apps/modis/kernels.cmake)

add_library(phorus SHARED)
add_library(phorus::phorus ALIAS phorus)
target_link_libraries(phorus PRIVATE phorus_apps phorus_jobs phorus_api phorus_lazy phorus_linalg phorus_cpu phorus_io phorus_comm phorus_core)
target_include_directories(phorus PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(phorus PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(phorus PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GLOB simd_sources CONFIGURE_DEPENDS cpu/simd/*.c cpu/routines/*.c linalg/simd/*.c)
function(add_primitives name level)
  add_library(phorus_${name} OBJECT ${simd_sources})
  target_link_libraries(phorus_${name} PRIVATE sleef)
  target_include_directories(phorus_${name} PRIVATE .)
  target_compile_definitions(phorus_${name} PRIVATE PRIMITIVES=primitives_${name} PRIMITIVES_NAME="${name}"
                                                    SIMD_LEVEL=${level})
  target_compile_options(phorus_${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-math-errno -fno-trapping-math ${ARGN})
  # Without this, GCC reorders the FFT until it spills registers.
  target_compile_options(phorus_${name} PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-tree-ter>)
  target_link_libraries(phorus PRIVATE phorus_${name})
endfunction()

add_primitives(portable 0)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Only one set has compile commands, or clang-tidy would go through each file three times.
  if(avx2 IN_LIST PHORUS_SIMD_SETS)
    add_primitives(avx2 1 -mavx2 -mfma -mtune=haswell)
    set_target_properties(phorus_portable PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  if(avx512 IN_LIST PHORUS_SIMD_SETS)
    add_primitives(avx512 2 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mtune=skylake-avx512
                   -mprefer-vector-width=512)
    set_target_properties(phorus_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endif()

if(CUDAToolkit_FOUND AND PHORUS_CUDA)
  message(STATUS "phorus: building the GPU module with CUDA ${CUDAToolkit_VERSION}")
  # What needs no driver is apart, so that tests can compile kernels on a host without a GPU.
  file(GLOB emitters CONFIGURE_DEPENDS gpu/emit*.c)
  add_library(phorus_gpu_compiler STATIC ${emitters} gpu/compile.c gpu/disk_cache.c)
  target_link_libraries(phorus_gpu_compiler PUBLIC phorus_core ${CUDA_nvrtc_LIBRARY})
  target_include_directories(phorus_gpu_compiler SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  include(${PROJECT_SOURCE_DIR}/cmake/embed_device_files.cmake)
  list_device_files(${CMAKE_CURRENT_BINARY_DIR}/generated/device_files.def embedded)
  target_include_directories(phorus_gpu_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
  set_source_files_properties(gpu/compile.c PROPERTIES OBJECT_DEPENDS "${embedded}")

  add_library(phorus_gpu MODULE gpu/gpu.c gpu/device.c gpu/library.c gpu/cublas_algebra.c)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME PATH_SUFFIXES include)
  if(NCCL_INCLUDE_DIR)
    target_sources(phorus_gpu PRIVATE gpu/nccl_links.c)
    target_compile_definitions(phorus_gpu PRIVATE HAVE_NCCL)
    target_include_directories(phorus_gpu SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  else()
    message(STATUS "phorus: building without NCCL, so GPUs exchange rows through MPI")
  endif()
  # By name: with its path, CMake would put the folder of the driver's stub on the run path.
  get_filename_component(driver_folder ${CUDA_cuda_driver_LIBRARY} DIRECTORY)
  target_link_libraries(phorus_gpu PRIVATE -L${driver_folder} cuda phorus_gpu_compiler ${CMAKE_DL_LIBS})
  set_target_properties(phorus_gpu PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  target_compile_definitions(phorus_lazy PRIVATE GPU_MODULE="libphorus_gpu.so")
  add_dependencies(phorus phorus_gpu)
else()
  message(STATUS "phorus: building without the GPU module")
endif()

# The parent of each task. It lies beside the library, and links none of it, so as to start fast and stay small.
file(GLOB keeper_sources CONFIGURE_DEPENDS jobs/run/program/*.c)
add_executable(phorus_keeper ${keeper_sources} jobs/run/order.c jobs/state/aside.c jobs/state/logs.c jobs/state/note.c
                             jobs/state/outcome.c jobs/state/stamps.c jobs/state/system.c)
target_link_libraries(phorus_keeper PRIVATE phorus_core)
target_link_options(phorus_keeper PRIVATE LINKER:--as-needed)
set_target_properties(phorus_keeper PROPERTIES OUTPUT_NAME phorus-keeper)
add_dependencies(phorus phorus_keeper)

if(PHORUS_MONGODB AND MONGOC_FOUND)
  add_library(phorus_mongodb MODULE jobs/catalog/module/documents.c jobs/catalog/module/mongo_store.c)
  target_link_libraries(phorus_mongodb PRIVATE phorus_core PkgConfig::MONGOC Threads::Threads m)
  set_source_files_properties(jobs/catalog/catalog.c PROPERTIES
                              COMPILE_DEFINITIONS MONGODB_MODULE="libphorus_mongodb.so")
  add_dependencies(phorus phorus_mongodb)
else()
  message(STATUS "phorus: building without the MongoDB module")
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(phorus_cli ${cli_sources})
target_link_libraries(phorus_cli PRIVATE phorus phorus_core Threads::Threads)
set_target_properties(phorus_cli PROPERTIES OUTPUT_NAME phorus)
