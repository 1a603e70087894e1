# mpif.h, the modules mpi and mpi_f08, and libhalowave_mpifort, which turns their calls into those of the standard ABI.
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generator)
set(include ${CMAKE_BINARY_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ../include/*.h)

# generate(FILE SCRIPT [VARIABLE=VALUE])
function(generate file script)
    set(inputs ${generator}/parameters.txt ${headers})
    add_custom_command(OUTPUT ${file}
        COMMAND ${HALOWAVE_AWK} -f ${generator}/read.awk -f ${generator}/${script} ${ARGN} ${inputs} > ${file}.new
        COMMAND ${CMAKE_COMMAND} -E rename ${file}.new ${file}
        DEPENDS ${generator}/read.awk ${generator}/${script} ${inputs} VERBATIM)
    set(generated ${generated} ${CMAKE_CURRENT_BINARY_DIR}/${file} PARENT_SCOPE)
endfunction()

generate(mpi_bindings.c bindings.awk prefix=MPI_)
generate(pmpi_bindings.c bindings.awk prefix=PMPI_)
generate(hwm_handles.f90 handles.awk)
foreach(module IN ITEMS mpi mpi_f08)
    generate(${module}_interfaces.inc interfaces.awk interface=${module})
endforeach()
foreach(part IN ITEMS integers handles typed_handles)
    generate(${part}.inc constants.awk part=${part})
endforeach()

set(modules ${CMAKE_CURRENT_SOURCE_DIR}/modules)
set(parts ${modules}/common.inc integers.inc handles.inc ${modules}/untyped.inc ${modules}/mpif.inc)
add_custom_command(OUTPUT ${include}/mpif.h COMMAND ${CMAKE_COMMAND} -E cat ${parts} > ${include}/mpif.h
    DEPENDS ${parts} VERBATIM)
configure_file(modules/mpif_needs_4_byte_integers.inc ${include}/mpif_needs_4_byte_integers.inc COPYONLY)

# A target of its own, so that the files exist before the modules are scanned for what they include.
add_custom_target(mpifort_sources DEPENDS ${generated} ${include}/mpif.h)

file(GLOB sources CONFIGURE_DEPENDS src/*.c modules/*.f90)
add_library(halowave_mpifort SHARED ${sources} ${generated})
add_dependencies(halowave_mpifort mpifort_sources)
# The descriptors' header is the Fortran compiler's. Its folder holds others that another C compiler must not see.
configure_file(${HALOWAVE_FORTRAN_BINDING_HEADER} compiler/ISO_Fortran_binding.h COPYONLY)
target_include_directories(halowave_mpifort SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/compiler)
target_include_directories(halowave_mpifort PRIVATE src modules ${CMAKE_CURRENT_BINARY_DIR}
    INTERFACE $<BUILD_INTERFACE:${include}>)
target_compile_options(halowave_mpifort
    PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wno-c-binding-type>
    INTERFACE $<$<COMPILE_LANGUAGE:Fortran>:${HALOWAVE_FORTRAN_OPTION}>)
# These only pass arguments on, and build faster so.
set_source_files_properties(mpi_bindings.c pmpi_bindings.c PROPERTIES COMPILE_OPTIONS -O1)
# Another library may lack a function that the program never calls.
target_link_options(halowave_mpifort PRIVATE -Wl,-z,lazy)
target_link_libraries(halowave_mpifort PUBLIC mpi_abi PRIVATE Threads::Threads)
set_target_properties(halowave_mpifort PROPERTIES SOVERSION 1 Fortran_MODULE_DIRECTORY ${include}
    INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
