# Flags and output folders common to every target.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

# LD_LIBRARY_PATH can put a site's libmpi_abi.so.1 first only if the search paths are a RUNPATH, which conda's compilers
# and LDFLAGS turn off. A path in LDFLAGS may hold another such library, and so must follow our own. Both therefore go
# at the end of the linker's command.
function(halowave_order_search_paths)
    set(last -Wl,--enable-new-dtags)
    set(pattern "-Wl,-rpath(,|=| +-Wl,)[^ ]+")
    foreach(flags IN ITEMS CMAKE_EXE_LINKER_FLAGS CMAKE_SHARED_LINKER_FLAGS)
        string(REGEX MATCHALL ${pattern} paths "${${flags}}")
        list(APPEND last ${paths})
        string(REGEX REPLACE ${pattern} "" others "${${flags}}")
        set(${flags} "${others}" PARENT_SCOPE)
    endforeach()
    list(REMOVE_DUPLICATES last)
    list(JOIN last " " last)
    foreach(language IN ITEMS C CXX Fortran)
        set(CMAKE_${language}_STANDARD_LIBRARIES "${CMAKE_${language}_STANDARD_LIBRARIES} ${last}" PARENT_SCOPE)
    endforeach()
endfunction()
halowave_order_search_paths()

add_compile_definitions(_GNU_SOURCE)
# Contraction into FMA would make results depend on the instruction set.
set(options -Wall -Wextra -ffp-contract=off $<$<BOOL:${HALOWAVE_WERROR}>:-Werror>)
# Of the Fortran compilers, only gfortran knows them.
add_compile_options("$<$<OR:$<COMPILE_LANGUAGE:C,CXX>,$<COMPILE_LANG_AND_ID:Fortran,GNU>>:${options}>")
unset(options)
if(HALOWAVE_SANITIZE)
    add_compile_options(-fsanitize=${HALOWAVE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${HALOWAVE_SANITIZE})
endif()
