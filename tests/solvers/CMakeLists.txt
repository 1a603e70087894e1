halowave_add_pytests(solver)

halowave_add_program(escape_counts SOURCES escape_counts.c ${PROJECT_SOURCE_DIR}/solvers/mandelbrot/escape.c
    LIBRARIES halowave PkgConfig::CMOCKA RANKS 0)
target_include_directories(escape_counts PRIVATE ${PROJECT_SOURCE_DIR}/solvers)
halowave_add_program(report SOURCES report.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 0)
halowave_add_program(thinning SOURCES thinning.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 0)
halowave_add_program(spread SOURCES spread.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 0)
halowave_add_program(halo_trials SOURCES halo_trials.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 2)
halowave_add_program(eigenvalues SOURCES eigenvalues.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 0)
halowave_add_program(run_file_patterns SOURCES run_file_patterns.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 0)
halowave_add_program(table_files SOURCES table_files.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 0)
halowave_add_program(open_ended_history SOURCES open_ended_history.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 1 2)
halowave_add_program(receiver_lines SOURCES receiver_lines.c LIBRARIES solvers PkgConfig::CMOCKA RANKS 1 2)

# Preloaded into the program by test_durability.py.
add_library(disk_calls MODULE disk_calls.c)
set_target_properties(disk_calls PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} C_VISIBILITY_PRESET default)
