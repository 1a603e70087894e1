# The plain names go into a folder of their own, so that an installation never shadows a site's MPI.
set(home lib/halowave/mpi)
set(programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

set_target_properties(mpi_abi PROPERTIES EXPORT_NAME mpi)
target_link_options(mpi_abi INTERFACE $<INSTALL_INTERFACE:LINKER:--enable-new-dtags>) # as mpicc does
install(TARGETS mpi_abi mpiexec EXPORT halowave
    INCLUDES DESTINATION ${home}/include
    LIBRARY DESTINATION ${home}/lib COMPONENT mpi
    RUNTIME DESTINATION ${home}/bin COMPONENT mpi)
install(DIRECTORY include DESTINATION ${home} COMPONENT mpi)
install(PROGRAMS ${programs}/mpicc ${programs}/mpicxx ${programs}/mpic++ ${programs}/mpirun
    ${programs}/mpifort ${programs}/mpif90 ${programs}/mpif77
    DESTINATION ${home}/bin COMPONENT mpi)

if(NOT HALOWAVE_NO_FORTRAN)
    set_target_properties(halowave_mpifort PROPERTIES EXPORT_NAME mpifort)
    install(TARGETS halowave_mpifort EXPORT halowave LIBRARY DESTINATION ${home}/lib COMPONENT mpi)
    install(DIRECTORY ${CMAKE_BINARY_DIR}/include DESTINATION ${home} COMPONENT mpi
        FILES_MATCHING PATTERN mpif* PATTERN *.mod)
endif()

foreach(name IN ITEMS mpicc mpicxx mpifort mpiexec)
    set(link ${CMAKE_CURRENT_BINARY_DIR}/halowave-${name})
    file(CREATE_LINK ../${home}/bin/${name} ${link} SYMBOLIC)
    install(FILES ${link} DESTINATION bin COMPONENT mpi)
endforeach()
