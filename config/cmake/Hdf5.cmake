# Finds HDF5, and prefers a serial one. A parallel one calls its own MPI as it starts, so it is accepted only if that
# is the MPI of this build.
include(CheckSymbolExists)

# FindHDF5 takes the first that it meets, such as a loaded module's. So if a parallel one comes before a serial one,
# HDF5_ROOT is set to the latter's prefix.
function(halowave_prefer_serial_hdf5)
    cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST from_environment)
    cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST from_path)
    list(TRANSFORM from_path REPLACE "/s?bin/?$" "")
    foreach(prefix IN ITEMS $ENV{HDF5_ROOT} ${CMAKE_PREFIX_PATH} $ENV{HDF5_DIR} ${from_environment} ${from_path}
            ${CMAKE_SYSTEM_PREFIX_PATH})
        file(GLOB headers ${prefix}/include/H5pubconf*.h ${prefix}/include/hdf5/serial/H5pubconf.h)
        set(definitions "")
        foreach(header IN LISTS headers)
            file(STRINGS ${header} lines REGEX "^#define H5_HAVE_PARALLEL ")
            list(APPEND definitions ${lines})
        endforeach()
        if(definitions)
            set(parallel ${prefix})
        elseif(headers)
            if(DEFINED parallel)
                message(STATUS "Using the serial HDF5 in ${prefix} instead of the parallel one in ${parallel}")
                set(HDF5_ROOT ${prefix} PARENT_SCOPE)
            endif()
            return()
        endif()
    endforeach()
endfunction()

# Sets `result` to whether HDF5 depends on no other MPI than the site's one that this build uses.
function(halowave_hdf5_shares_mpi result)
    set(${result} FALSE PARENT_SCOPE)
    if(NOT HALOWAVE_MPI STREQUAL "system" OR CMAKE_CROSSCOMPILING)
        return()
    endif()
    set(probe ${CMAKE_BINARY_DIR}/CMakeFiles/hdf5_mpi.c)
    file(WRITE ${probe} [[
        #include "output/hdf5/other_mpi.c"
        int main(void) { const char *hdf5, *mpi; return hwi_h5_has_other_mpi(&hdf5, &mpi); }]])
    try_run(status compiled ${CMAKE_BINARY_DIR} ${probe} LINK_LIBRARIES MPI::MPI_C hdf5::hdf5 ${CMAKE_DL_LIBS}
        COMPILE_DEFINITIONS -D_GNU_SOURCE -fPIC CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/framework/src)
    if(compiled AND status STREQUAL "0")
        set(${result} TRUE PARENT_SCOPE)
    endif()
    unset(status CACHE)
    unset(compiled CACHE)
endfunction()

function(halowave_check_hdf5)
    # This sees the headers that the compiler does, which a module's CPATH can make other than those that were found.
    set(CMAKE_REQUIRED_LIBRARIES hdf5::hdf5)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(CMAKE_REQUIRED_QUIET ON)
    unset(HALOWAVE_HDF5_IS_PARALLEL CACHE)
    check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h HALOWAVE_HDF5_IS_PARALLEL)
    unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
    if(NOT HALOWAVE_HDF5_IS_PARALLEL)
        return()
    endif()
    halowave_hdf5_shares_mpi(shares)
    if(shares)
        return()
    endif()
    list(GET HDF5_INCLUDE_DIRS 0 folder)
    # The next attempt must search again.
    get_cmake_property(found CACHE_VARIABLES)
    list(FILTER found INCLUDE REGEX "^(HDF5|hdf5)_")
    foreach(name IN LISTS found)
        unset(${name} CACHE)
    endforeach()
    message(FATAL_ERROR "The HDF5 in ${folder}, or one on CPATH, is a parallel build for another MPI than this build's. "
        "It would end every run at its first write. halowave needs only a serial HDF5 (Debian's libhdf5-dev, "
        "conda-forge's hdf5=*=nompi*). Unload the parallel one's module, or name a serial one with -DHDF5_ROOT=PREFIX. "
        "To keep this one, build on its MPI with -DHALOWAVE_MPI=system.")
endfunction()

if(NOT HDF5_ROOT AND NOT HDF5_DIR)
    halowave_prefer_serial_hdf5()
endif()
find_package(HDF5 1.10.2 REQUIRED COMPONENTS C HL)
halowave_check_hdf5()
