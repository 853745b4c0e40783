foreach(name time_lines time_planning)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE phorus::phorus)
endforeach()
