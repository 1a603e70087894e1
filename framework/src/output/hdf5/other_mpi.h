/* A parallel HDF5 calls MPI as it starts, with the handles of the MPI that it was built on. Those end a program that
 * runs on another. */
#ifndef HWI_OUTPUT_HDF5_OTHER_MPI_H
#define HWI_OUTPUT_HDF5_OTHER_MPI_H

#include <stdbool.h>

/** Whether the loaded HDF5 library depends on another MPI than this process calls. If so, the paths of both libraries
 *  are set. Local, and starts neither HDF5 nor MPI. The build runs it too, in config/cmake/Hdf5.cmake. */
bool hwi_h5_has_other_mpi(const char **hdf5_path, const char **mpi_path);

#endif
