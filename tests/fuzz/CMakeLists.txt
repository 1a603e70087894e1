# Each harness is a test either way: a quick replay of its seeds, or under the preset fuzz a libFuzzer run.
set(HALOWAVE_FUZZ_SECONDS 60 CACHE STRING "How long libFuzzer runs each harness")
add_custom_target(fuzzers)

# add_harness(NAME PATTERN...): its seeds are seeds/NAME/* and the files that match the patterns.
function(add_harness name)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/* ${ARGN})
    if(NOT HALOWAVE_SANITIZE MATCHES fuzzer)
        halowave_add_program(fuzz_${name} SOURCES ${name}.c replay.c LIBRARIES solvers RANKS 0 ARGUMENTS ${seeds})
        return()
    endif()
    set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    file(COPY ${seeds} DESTINATION ${corpus})
    halowave_add_program(fuzz_${name} SOURCES ${name}.c LIBRARIES solvers RANKS 0
        ARGUMENTS -max_total_time=${HALOWAVE_FUZZ_SECONDS} -max_len=2048 -timeout=20 -verbosity=0 -print_final_stats=1
            -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict ${corpus})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
    set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 0)
endfunction()

# No harness reaches the SIMD kernels, and instrumenting them would take most of the build's time.
if(HALOWAVE_SANITIZE MATCHES fuzzer)
    set(kernels wavefront/alignment.c wavefront/differences.c wavefront/numeric.c)
    list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/solvers/)
    set_source_files_properties(${kernels} TARGET_DIRECTORY solvers PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()

add_harness(run_file runs/*.ini)
add_harness(expression)
add_harness(text_stage)
add_harness(fasta runs/sequences/protein-*.fa)
add_harness(submit config/site.ini)
add_harness(duration)
add_harness(captions)
add_harness(identity)
# The library does not export this part.
target_sources(fuzz_identity PRIVATE ${PROJECT_SOURCE_DIR}/framework/src/output/restart/identity.c)
target_include_directories(fuzz_identity PRIVATE ${PROJECT_SOURCE_DIR}/framework/src)
add_harness(npy_header)
target_sources(fuzz_npy_header PRIVATE ${PROJECT_SOURCE_DIR}/framework/src/output/raster/npy_header.c)
target_include_directories(fuzz_npy_header PRIVATE ${PROJECT_SOURCE_DIR}/framework/src)
add_harness(cache_entry)
foreach(part cache_entry module_bytes module_object)
    target_sources(fuzz_cache_entry PRIVATE ${PROJECT_SOURCE_DIR}/framework/src/backend/${part}.c)
endforeach()
target_include_directories(fuzz_cache_entry PRIVATE ${PROJECT_SOURCE_DIR}/framework/src)
target_link_libraries(fuzz_cache_entry PRIVATE ${CMAKE_DL_LIBS})
