# What mpicc --check adds to a program: an archive of hooks, two files of options and a header.
set(sources atomics.c connect.c libc.c libgomp.c libstdcxx.c loads_and_stores.c omp_locks.c ompt.c)
add_library(mpi_check STATIC ${sources})
target_include_directories(mpi_check PRIVATE ../src ../include)
target_compile_options(mpi_check PRIVATE -O2 -fno-sanitize=all -fno-lto -fno-builtin)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(mpi_check PRIVATE -mcx16)
endif()
set_target_properties(mpi_check PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_dependencies(mpi_abi mpi_check) # whatever can use the wrappers can use --check

# Libraries that the compiler adds after the archive may call the C library's functions, so those are always taken.
set(link_options "-Wl,--undefined=__wrap_memcpy\n")
foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX "^WRAP[A-Z_]*\\(")
    foreach(line IN LISTS lines)
        string(REGEX REPLACE "^[A-Z_]+\\(([A-Za-z0-9_]+).*" "-Wl,--wrap=\\1\n" option "${line}")
        string(APPEND link_options "${option}")
    endforeach()
endforeach()
string(APPEND link_options "-pthread\n") # before glibc 2.34, the wrapped locks are in a library of their own
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})

# gcc links its own run-time library if it sees -fsanitize=thread, so a spec file hands that to the compiler proper.
set(compile_options "-fsanitize=thread --param=tsan-instrument-func-entry-exit=0 --param=tsan-distinguish-volatile=1")
if(HALOWAVE_SANITIZE)
    string(PREPEND compile_options "-fno-sanitize=all ")
endif()

set(folder ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
file(CONFIGURE OUTPUT ${folder}/mpi_check.link CONTENT "${link_options}")
file(CONFIGURE OUTPUT ${folder}/mpi_check.specs CONTENT "*cc1_options:\n+ ${compile_options} -Wno-tsan\n")
configure_file(builtins.h ${folder}/mpi_check.h COPYONLY)
install(FILES $<TARGET_FILE:mpi_check> ${folder}/mpi_check.link ${folder}/mpi_check.specs ${folder}/mpi_check.h
    DESTINATION lib/halowave/mpi/lib COMPONENT mpi)
