# A user's own project, built against an installation. EXAMPLES is that installation's share/halowave/examples.
cmake_minimum_required(VERSION 3.21)
project(outside C Fortran)
find_package(halowave 0.1 REQUIRED)
add_executable(heat ${EXAMPLES}/heat.c)
target_link_libraries(heat PRIVATE halowave::halowave)

find_package(MPI 5.0 REQUIRED COMPONENTS Fortran)
add_executable(halo ../../../mpi/examples/halo.f90)
target_link_libraries(halo PRIVATE MPI::MPI_Fortran)

enable_testing()
add_test(NAME heat COMMAND ${HALOWAVE_MPIEXEC} -n 2 $<TARGET_FILE:heat>)
add_test(NAME halo COMMAND ${HALOWAVE_MPIEXEC} -n 2 $<TARGET_FILE:halo>)
