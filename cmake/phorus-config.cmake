include(${CMAKE_CURRENT_LIST_DIR}/phorus-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/phorus-add-kernel.cmake)
