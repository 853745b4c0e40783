set(here ${CMAKE_CURRENT_LIST_DIR})
find_library(LAPACK_LIBRARY NAMES lapack openblas REQUIRED)
add_library(svd_cases OBJECT ${here}/test_svd.c)
target_link_libraries(svd_cases PUBLIC test_support ${LAPACK_LIBRARY})
add_executable(test_svd)
target_link_libraries(test_svd PRIVATE svd_cases phorus)
add_executable(test_svd_mock mock_device.c)
target_link_libraries(test_svd_mock PRIVATE svd_cases ${parts})
target_link_options(test_svd_mock PRIVATE LINKER:--wrap=cpu_open)
add_executable(test_svd_model ${here}/test_model.c)
target_link_libraries(test_svd_model PRIVATE test_support ${parts})

foreach(device cpu gpu)
  add_mode(svd.${device}.ranks1 RANKS 1 SET PHORUS_DEVICE=${device} PHORUS_THREADS=3 RUN $<TARGET_FILE:test_svd>)
endforeach()
add_mode(svd.ranks3 RANKS 3 SET PHORUS_DEVICE=cpu PHORUS_THREADS=1 PHORUS_SIMD=portable PHORUS_MEMORY=1M
         RUN $<TARGET_FILE:test_svd> 3)
add_mode(svd.ranks5 RANKS 5 SET PHORUS_DEVICE=cpu PHORUS_THREADS=1 PHORUS_TEST_HANDOVERS=1
         RUN $<TARGET_FILE:test_svd> 5)
add_mode(svd.gpu.ranks3 RANKS 3 SET PHORUS_DEVICE=gpu RUN $<TARGET_FILE:test_svd> 3)
add_mode(svd.gpu.ranks5 RANKS 5 SET PHORUS_DEVICE=gpu PHORUS_TEST_HANDOVERS=1 RUN $<TARGET_FILE:test_svd> 5)
add_mode(svd.mock_device RANKS 2 SET PHORUS_DEVICE=cpu PHORUS_SIMD=avx2 PHORUS_THREADS=1
         RUN $<TARGET_FILE:test_svd_mock> 2)
add_mode(svd.model RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_svd_model>)
add_mode(svd.commands RANKS 1 SET PHORUS_DEVICE=cpu
         RUN ${here}/test_svd_command.sh ${PROJECT_BINARY_DIR} ${retina} ${MPIEXEC_EXECUTABLE})
