# A relocatable prefix, and a Debian package of it. The bundled MPI's own part is in mpi/Install.cmake.
include(CMakePackageConfigHelpers)
set(config ${PROJECT_SOURCE_DIR}/config)
set(generated ${PROJECT_BINARY_DIR}/package)

# The bundled MPI's folder comes first, because lib/ may hold another libmpi_abi.so.1.
# One path serves the build and the install: CMake pads a path that it will rewrite with empty entries, and those make
# the loader search the working directory.
set_target_properties(halowave PROPERTIES INSTALL_RPATH "$ORIGIN/halowave/mpi/lib;$ORIGIN")
set_target_properties(halowave_program PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/halowave/mpi/lib;$ORIGIN/../lib")
set_target_properties(halowave halowave_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

# Builds what is installed, without the examples.
add_custom_target(installed)
add_dependencies(installed halowave_program)
if(TARGET halowave_mpifort)
    add_dependencies(installed halowave_mpifort)
endif()

install(TARGETS halowave EXPORT halowave LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS halowave_program RUNTIME DESTINATION bin)
install(DIRECTORY framework/include/ DESTINATION include)
install(DIRECTORY runs DESTINATION share/halowave USE_SOURCE_PERMISSIONS PATTERN quickstart EXCLUDE)
install(FILES config/site.ini DESTINATION share/halowave)
install(DIRECTORY framework/examples DESTINATION share/halowave PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/halowave PATTERN man EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/halowave)
install(FILES LICENSE DESTINATION share/doc/halowave RENAME copyright)
install(FILES docs/man/halowave.1 DESTINATION share/man/man1)

install(EXPORT halowave NAMESPACE halowave:: FILE halowaveTargets.cmake DESTINATION lib/cmake/halowave)
configure_file(${config}/cmake/halowaveConfig.cmake.in ${generated}/halowaveConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/halowaveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/halowaveConfig.cmake ${generated}/halowaveConfigVersion.cmake DESTINATION lib/cmake/halowave)

set(pkg_config_files halowave)
if(HALOWAVE_MPI STREQUAL "bundled")
    set(pkg_config_requires halowave-mpi)
    # lib/ may hold another libmpi_abi.so.1, and what Requires adds comes after it.
    set(pkg_config_mpi_first [[-L${prefix}/lib/halowave/mpi/lib -Wl,-rpath,${prefix}/lib/halowave/mpi/lib ]])
    install(DIRECTORY mpi/examples/ DESTINATION share/halowave/mpi-examples PATTERN CMakeLists.txt EXCLUDE)
    list(APPEND pkg_config_files halowave-mpi)
    if(NOT HALOWAVE_NO_FORTRAN)
        list(APPEND pkg_config_files halowave-mpifort)
    endif()
    install(FILES docs/man/halowave-mpicc.1 docs/man/halowave-mpicxx.1 docs/man/halowave-mpifort.1
        docs/man/halowave-mpiexec.1 DESTINATION share/man/man1)
endif()
foreach(name IN LISTS pkg_config_files)
    configure_file(${config}/pkg-config/${name}.pc.in ${generated}/${name}.pc @ONLY)
    install(FILES ${generated}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The halowave authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Diffusion solvers, wavefront pipelines and task farms, a C library for your\nown kernels, and an MPI that shadows no other.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded on demand does not show among the linked libraries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, libdw1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, gfortran, libfabric1, libpmi2-0, libpmix2, slurm-client")
include(CPack)
