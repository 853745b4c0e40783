# Debian packages, by cpack. The GPU module has its own, so that phorus itself needs nothing of NVIDIA's.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
set(CPACK_PACKAGE_CONTACT "The phorus project" CACHE STRING "The maintainer of the packages, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "image processing on SIMD cores, CUDA GPUs and MPI clusters")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_COMPONENTS_ALL phorus) # without the copy of OpenBLAS, since the distribution keeps its own up to date
set(CPACK_DEBIAN_PHORUS_PACKAGE_NAME phorus)
set(CPACK_DEBIAN_PHORUS_DESCRIPTION "The library, its headers and CMake files, and the phorus tool.")
set(CPACK_DEBIAN_PHORUS_PACKAGE_SHLIBDEPS ON)
file(CONFIGURE OUTPUT debian/shlibs CONTENT "libphorus 0 phorus (>= ${PROJECT_VERSION})\n")
file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PHORUS_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs ${PROJECT_BINARY_DIR}/debian/triggers)

# dpkg-shlibdeps cannot see what is loaded or started on demand.
set(CPACK_DEBIAN_PHORUS_PACKAGE_DEPENDS "libopenblas0-openmp | libopenblas0-pthread | libopenblas0-serial")
if(MPI_C_LIBRARIES MATCHES mpich)
  set(CPACK_DEBIAN_PHORUS_PACKAGE_RECOMMENDS mpich)
else()
  set(CPACK_DEBIAN_PHORUS_PACKAGE_RECOMMENDS openmpi-bin)
endif()
set(CPACK_DEBIAN_PHORUS_PACKAGE_SUGGESTS "phorus-cuda, gcc, libc6-dev, cmake, pkg-config")

# On a cluster, CUDA is often installed without dpkg.
if(TARGET phorus_gpu)
  set(major ${CUDAToolkit_VERSION_MAJOR})
  set(release ${major}-${CUDAToolkit_VERSION_MINOR})
  list(APPEND CPACK_COMPONENTS_ALL phorus_cuda)
  set(CPACK_DEBIAN_PHORUS_CUDA_PACKAGE_NAME phorus-cuda)
  set(CPACK_DEBIAN_PHORUS_CUDA_DESCRIPTION
      "The GPU module. It is used if NVIDIA's driver and CUDA ${major}'s NVRTC are there. Linear algebra also needs cuBLAS, and links between GPUs NCCL.")
  set(CPACK_DEBIAN_PHORUS_CUDA_PACKAGE_DEPENDS "phorus (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_PHORUS_CUDA_PACKAGE_SUGGESTS
      "libcuda1, libnvrtc${major} | cuda-nvrtc-${release}, libcublas${major} | libcublas-${release}, libnccl2")
endif()

include(CPack)
