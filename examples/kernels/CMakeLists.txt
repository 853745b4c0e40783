# A project of its own: cmake -S examples/kernels -B mine -DCMAKE_PREFIX_PATH=where/phorus/is/installed
cmake_minimum_required(VERSION 3.20)
project(kernels C)
find_package(phorus REQUIRED)

add_executable(kernels main.c)
target_link_libraries(kernels PRIVATE phorus::phorus)
phorus_add_kernel(kernels bilateral.c CONSTANTS RADIUS=2 HEADERS parameters.h)
phorus_add_kernel(kernels ripple.c)
phorus_add_kernel(kernels hough.c)
