/* halowave's MPI, for C and C++.
 *
 * The types and values are those of the MPI 5.0 standard ABI, so a program compiled with this header also runs on any
 * other libmpi_abi.so.1. Every MPI_ function has a PMPI_ twin for profilers; a name that ends in _c takes large counts.
 * docs/mpi-support.md lists the functions that only return MPI_ERR_UNSUPPORTED_OPERATION. */
#ifndef HWM_ABI_MPI_H
#define HWM_ABI_MPI_H

#define MPI_VERSION 5
#define MPI_SUBVERSION 0
#define MPI_ABI_VERSION 1
#define MPI_ABI_SUBVERSION 0

/* Tells this header from another MPI's. It says nothing about the library that is loaded at run time. */
#define HALOWAVE_MPI 1

#include "mpi_abi/attributes.h"
#include "mpi_abi/collectives.h"
#include "mpi_abi/communicators.h"
#include "mpi_abi/datatypes.h"
#include "mpi_abi/environment.h"
#include "mpi_abi/errors.h"
#include "mpi_abi/files.h"
#include "mpi_abi/fortran.h"
#include "mpi_abi/one_sided.h"
#include "mpi_abi/point_to_point.h"
#include "mpi_abi/reductions.h"
#include "mpi_abi/tools.h"
#include "mpi_abi/topologies.h"

#endif
