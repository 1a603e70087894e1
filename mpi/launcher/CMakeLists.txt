add_executable(mpiexec
    binding.c common.c input.c lines.c main.c options.c output.c placement.c rank.c srun.c start.c supervise.c
    ../src/boot/foreign.c ../src/boot/job_table.c ../src/boot/step.c ../src/util/check_kinds.c)
target_include_directories(mpiexec PRIVATE ../src)
target_compile_definitions(mpiexec PRIVATE HALOWAVE_VERSION="${PROJECT_VERSION}")
target_compile_options(mpiexec PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(mpiexec PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_custom_command(TARGET mpiexec POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink mpiexec $<TARGET_FILE_DIR:mpiexec>/mpirun VERBATIM)
