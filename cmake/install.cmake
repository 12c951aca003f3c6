# Installs the library with a CMake package and a pkg-config file. Both still work if the prefix is moved.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/steep)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(steep-info PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS steep EXPORT steep-targets)
install(TARGETS steep-info)
install(DIRECTORY include/ TYPE INCLUDE PATTERN mpi.hpp EXCLUDE)
if(TARGET steep_mpi)
  install(TARGETS steep_mpi EXPORT steep-mpi-targets)
  install(FILES include/steep/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/steep)
  install(EXPORT steep-mpi-targets NAMESPACE steep:: DESTINATION ${package_dir})
endif()
install(EXPORT steep-targets NAMESPACE steep:: DESTINATION ${package_dir})

configure_package_config_file(cmake/steep-config.cmake.in steep-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(steep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/steep-config.cmake ${PROJECT_BINARY_DIR}/steep-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
list(JOIN STEEP_BLAS_LIBRARIES " " pc_private)
set(pc_public "")
if(NOT BUILD_SHARED_LIBS)
  # A static library needs its dependencies in every link, with or without --static.
  set(pc_public "${pc_private}")
  set(pc_private "")
endif()
configure_file(cmake/steep.pc.in steep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/steep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
