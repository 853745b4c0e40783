set(here ${CMAKE_CURRENT_LIST_DIR})
add_executable(test_structs ${here}/test_structs.c)
target_link_libraries(test_structs PRIVATE test_support phorus)
add_mode(releases.structs RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_structs>)

set(arguments ${PROJECT_BINARY_DIR} ${retina} ${MPIEXEC_EXECUTABLE})
add_mode(releases.stored_work RANKS 1 SET PHORUS_DEVICE=cpu RUN ${here}/test_stored_work.sh ${arguments})
add_mode(releases.stored_catalog.sqlite RANKS 1 SET PHORUS_DEVICE=cpu PHORUS_TEST_MONGODB=
         RUN ${here}/test_stored_catalog.sh ${arguments})
if(TARGET phorus_mongodb)
  add_executable(load_mongodb ${here}/load_mongodb.c)
  target_link_libraries(load_mongodb PRIVATE PkgConfig::MONGOC)
  add_mode(releases.stored_catalog.mongodb RANKS 1 SET PHORUS_DEVICE=cpu
           RUN ${PROJECT_SOURCE_DIR}/scripts/with-mongodb ${here}/test_stored_catalog.sh ${arguments})
endif()
