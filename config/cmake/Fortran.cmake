# Looks for what the bundled MPI's Fortran bindings need. If something is missing, HALOWAVE_NO_FORTRAN says what.
include(CheckLanguage)
include(CheckSourceCompiles)

set(HALOWAVE_NO_FORTRAN "")

macro(halowave_find_fortran)
    # CMake would take this machine's compiler for a cross build.
    if(NOT CMAKE_CROSSCOMPILING)
        check_language(Fortran)
    endif()
    find_program(HALOWAVE_AWK NAMES mawk gawk awk)
    if(NOT CMAKE_Fortran_COMPILER)
        set(HALOWAVE_NO_FORTRAN "no Fortran compiler was found")
        unset(CMAKE_Fortran_COMPILER CACHE) # so that one that is installed later is found
    elseif(NOT HALOWAVE_AWK)
        set(HALOWAVE_NO_FORTRAN "awk was not found")
    else()
        enable_language(Fortran)
        halowave_check_fortran_compiler()
    endif()
endmacro()

function(halowave_check_fortran_compiler)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    check_source_compiles(Fortran [[
        interface
            subroutine by_descriptor(buffer) bind(C)
                type(*), asynchronous, target :: buffer(..)
            end subroutine
            subroutine by_address(buffer)
                type(*) :: buffer(*)
                !GCC$ ATTRIBUTES NO_ARG_CHECK :: buffer
                !DEC$ ATTRIBUTES NO_ARG_CHECK :: buffer
                !DIR$ IGNORE_TKR buffer
            end subroutine
        end interface
        integer, parameter :: default_sizes = 1 / merge(1, 0, storage_size(0) == 32 .and. storage_size(0d0) == 64)
        contains
        subroutine unused()
            call by_descriptor(1)
            call by_address(1)
        end subroutine
        end]] HALOWAVE_FORTRAN_WORKS SRC_EXT f90)
    cmake_path(GET CMAKE_Fortran_COMPILER PARENT_PATH folder)
    find_file(HALOWAVE_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
        HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES} ${folder}/..
        PATH_SUFFIXES include include/flang)
    if(NOT HALOWAVE_FORTRAN_WORKS OR NOT HALOWAVE_FORTRAN_BINDING_HEADER)
        set(HALOWAVE_NO_FORTRAN "the Fortran compiler lacks C descriptors, or widens default kinds" PARENT_SCOPE)
    endif()
    # Without this, a program that includes mpif.h cannot pass buffers of two types to one routine.
    if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
        set(HALOWAVE_FORTRAN_OPTION -fallow-argument-mismatch PARENT_SCOPE)
    endif()
endfunction()

if(NOT HALOWAVE_FORTRAN)
    set(HALOWAVE_NO_FORTRAN "HALOWAVE_FORTRAN is off")
elseif(HALOWAVE_SANITIZE AND NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(HALOWAVE_NO_FORTRAN "only the sanitisers of gcc can be linked with Fortran")
else()
    halowave_find_fortran()
endif()
if(HALOWAVE_NO_FORTRAN)
    message(STATUS "The bundled MPI is built without Fortran: ${HALOWAVE_NO_FORTRAN}")
endif()
