# The wrappers find include/ and lib/ beside their own folder, in the build tree as in an installation.
set(headers_folder ${CMAKE_CURRENT_SOURCE_DIR}/../include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${headers_folder} ${headers_folder}/*.h)
foreach(header IN LISTS headers)
    configure_file(${headers_folder}/${header} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../include/${header} COPYONLY)
endforeach()

# A program must be linked with the sanitizers that the library was built with.
if(HALOWAVE_SANITIZE)
    set(sanitizer -fsanitize=${HALOWAVE_SANITIZE})
endif()

set(executable OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

function(add_wrapper name language variable compiler)
    set(override "\${${variable}-}")
    configure_file(wrapper.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY FILE_PERMISSIONS ${executable})
endfunction()

# The C++ compiler is the one of the C compiler's family: gcc-12 gives g++-12.
cmake_path(GET CMAKE_C_COMPILER FILENAME c_name)
cmake_path(GET CMAKE_C_COMPILER PARENT_PATH compiler_folder)
string(REGEX REPLACE "gcc" "g++" cxx_name ${c_name})
string(REGEX REPLACE "clang" "clang++" cxx_name ${cxx_name})
set(cxx_compiler ${compiler_folder}/${cxx_name})
if(cxx_name STREQUAL c_name)
    set(cxx_compiler c++)
endif()

add_wrapper(mpicc C HALOWAVE_MPI_CC ${CMAKE_C_COMPILER})
add_wrapper(mpicxx C++ HALOWAVE_MPI_CXX ${cxx_compiler})
file(CREATE_LINK mpicxx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpic++ SYMBOLIC)

if(HALOWAVE_NO_FORTRAN)
    configure_file(no_fortran.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpifort @ONLY FILE_PERMISSIONS ${executable})
else()
    set(language_option ${HALOWAVE_FORTRAN_OPTION})
    set(language_library halowave_mpifort)
    add_wrapper(mpifort Fortran HALOWAVE_MPI_FC ${CMAKE_Fortran_COMPILER})
endif()
file(CREATE_LINK mpifort ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpif90 SYMBOLIC)
file(CREATE_LINK mpifort ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpif77 SYMBOLIC)
