add_executable(test_structs ${CMAKE_CURRENT_LIST_DIR}/test_structs.c)
target_link_libraries(test_structs PRIVATE test_support phorus)
add_mode(releases.structs RANKS 1 SET PHORUS_DEVICE=cpu RUN $<TARGET_FILE:test_structs>)
