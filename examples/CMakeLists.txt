foreach(name lines_conv2d lines_convrot)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE phorus::phorus)
endforeach()
