# Registers programs with CTest. A test that cannot run prints the reason and exits with 77.
enable_testing()

# Tests that call the launcher themselves need Open MPI's leave to run as root and on more ranks than cores.
if(HALOWAVE_MPI STREQUAL "system")
    set(HALOWAVE_LAUNCHER_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none)
endif()

# These start first, so that no core is idle at the end. CTest orders the rest by their times, once it has run them.
set(HALOWAVE_LONG_TESTS slurm_submit slurm_mpi slurm_endings slurm_mpiexec slurm_fabric slurm_open_files
    solver_thin_layers solver_signals solver_flows solver_damage solver_history solver_plot solver_restart)

# halowave_add_test(NAME COMMAND...)
function(halowave_add_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    # Most tests run more threads than there are cores, where spinning only steals time.
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
        ENVIRONMENT "OMP_WAIT_POLICY=passive;HALOWAVE_BUILD=${CMAKE_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${HALOWAVE_LAUNCHER_ENVIRONMENT}
        HALOWAVE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache
        LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.supp:print_suppressions=0)
    # Inside an allocation the bundled mpiexec would spread a test over its nodes.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION SLURM_JOB_ID=unset:)
    if(HALOWAVE_SANITIZE)
        # ASan prints the stack at UBSan's trap, which is SIGILL on x86-64 and SIGTRAP on AArch64.
        # Its check of C++'s one-definition rule would take a fifth of each short run.
        # It misreads a loaded library's thread-local block that lands 16 bytes into a page, and then crashes at exit.
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
            ASAN_OPTIONS=handle_sigill=1:handle_sigtrap=1:detect_odr_violation=0:intercept_tls_get_addr=0)
    endif()
    if(name IN_LIST HALOWAVE_LONG_TESTS)
        set_tests_properties(${name} PROPERTIES COST 1000 TIMEOUT 600)
    endif()
endfunction()

# halowave_skip_test(NAME REASON): stands for tests that this build cannot have, so that their absence shows.
function(halowave_skip_test name reason)
    halowave_add_test(${name} sh -c "echo \"$0\" && exit 77" "${reason}")
endfunction()

# halowave_add_program(NAME SOURCES file... [LIBRARIES target...] [RANKS count...] [ARGUMENTS word...])
#
# Builds a test or an example, which stays in its own build folder instead of bin/. It runs under mpiexec once for
# each count in RANKS; a count of 0 runs it without a launcher. Without RANKS it is only built.
function(halowave_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RANKS;ARGUMENTS")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} m)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    foreach(ranks IN LISTS arg_RANKS)
        if(ranks EQUAL 0)
            halowave_add_test(${name} $<TARGET_FILE:${name}> ${arg_ARGUMENTS})
        else()
            halowave_add_test(${name}.n${ranks}
                ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} -n ${ranks} $<TARGET_FILE:${name}> ${arg_ARGUMENTS})
        endif()
    endforeach()
endfunction()

# halowave_add_pytests(PREFIX): one CTest test for each test_*.py of the current folder.
function(halowave_add_pytests prefix)
    file(GLOB files CONFIGURE_DEPENDS test_*.py)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM stem)
        string(REGEX REPLACE "^test_" "${prefix}_" name ${stem})
        halowave_add_test(${name} ${CMAKE_COMMAND} -E env HALOWAVE_TEST_MPIEXEC=${MPIEXEC_EXECUTABLE}
            HALOWAVE_TEST_SANITIZE=${HALOWAVE_SANITIZE} ${HALOWAVE_PYTHON} -m pytest -q ${file})
    endforeach()
endfunction()
