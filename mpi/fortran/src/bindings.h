/* All that the generated bindings use. This library calls only functions of the standard ABI, and for its own needs
 * only their PMPI_ forms, so that a profiler sees just the program's calls. */
#ifndef HWM_FORTRAN_BINDINGS_H
#define HWM_FORTRAN_BINDINGS_H

#include "attributes.h"
#include "callbacks.h"
#include "compiler.h"
#include "handle_arrays.h"
#include "sections.h"
#include "sentinels.h"
#include "strings_to_c.h"

#include <limits.h>

/* The calls that C does not have. The first only has to be hidden from the Fortran compiler. */

static inline void PMPI_F_sync_reg(void *buf)
{
    (void)buf;
}

static inline int PMPI_Sizeof(const CFI_cdesc_t *x, int *size)
{
    *size = (int)x->elem_len;
    return MPI_SUCCESS;
}

#define MPI_F_sync_reg PMPI_F_sync_reg
#define MPI_Sizeof PMPI_Sizeof

/* MPICH 5.0 has these only without _c, so they serve only for the counts that need them. */
#define BY_COUNT(call, buf, partitions, count, ...)                             \
    ((count) == (int)(count) ? call(buf, partitions, (int)(count), __VA_ARGS__) \
                             : call##_c(buf, partitions, count, __VA_ARGS__))
#define MPI_Psend_init_c(...) BY_COUNT(MPI_Psend_init, __VA_ARGS__)
#define MPI_Precv_init_c(...) BY_COUNT(MPI_Precv_init, __VA_ARGS__)
#define PMPI_Psend_init_c(...) BY_COUNT(PMPI_Psend_init, __VA_ARGS__)
#define PMPI_Precv_init_c(...) BY_COUNT(PMPI_Precv_init, __VA_ARGS__)

#endif
