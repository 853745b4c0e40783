add_executable(cluster_acts ${CMAKE_CURRENT_LIST_DIR}/acts.c)
target_link_libraries(cluster_acts PRIVATE phorus phorus_core m)
add_executable(cluster_acts_mock ${CMAKE_CURRENT_LIST_DIR}/acts.c mock_device.c)
target_link_libraries(cluster_acts_mock PRIVATE ${parts} m)
target_link_options(cluster_acts_mock PRIVATE LINKER:--wrap=cpu_open)
add_executable(test_pack ${CMAKE_CURRENT_LIST_DIR}/test_pack.c ${PROJECT_SOURCE_DIR}/src/comm/pack.c)
target_link_libraries(test_pack PRIVATE test_support phorus phorus_core)
add_mode(cluster.pack RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_pack>)

set(arguments ${PROJECT_BINARY_DIR} ${retina} ${MPIEXEC_EXECUTABLE})
foreach(name failures reports file_systems)
  add_mode(cluster.${name} RANKS 1 RUN ${CMAKE_CURRENT_LIST_DIR}/test_${name}.sh ${arguments})
endforeach()
foreach(device mock gpu)
  add_mode(cluster.transports.${device} RANKS 1 RUN ${CMAKE_CURRENT_LIST_DIR}/test_transports.sh ${arguments} ${device})
endforeach()
foreach(name links silence)
  add_mode(cluster.grid.${name} RANKS 1
           RUN ${PROJECT_SOURCE_DIR}/scripts/grid ${CMAKE_CURRENT_LIST_DIR}/test_grid.sh ${arguments} ${name})
endforeach()

# Every operation must give the same bits when its rows are passed on between hosts and clusters.
set_property(TEST agreement.cpu.ranks7.threads2.lazy1 APPEND PROPERTY ENVIRONMENT PHORUS_TEST_HOSTS=abcdbad
                  "PHORUS_CLUSTERS=a,c\;b\;d")
