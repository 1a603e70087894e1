/* MPI_IN_PLACE and its kin. In Fortran they are variables in the common blocks of ../modules/, known by address. */
#ifndef HWM_FORTRAN_SENTINELS_H
#define HWM_FORTRAN_SENTINELS_H

#include "base.h"

extern HWM_VISIBLE struct hwm_sentinels {
    int bottom, in_place, buffer_automatic, unweighted, weights_empty, errcodes_ignore;
} hwm_sentinels_;

extern HWM_VISIBLE struct hwm_no_arguments {
    char argv_null, argvs_null;
} hwm_no_arguments_;

/* Each gives what C calls its argument. */

void *hwm_sentinel_buffer(void *buffer);
int *hwm_weights(int *weights);

static inline void *hwm_buffer(void *buffer)
{
    return (uintptr_t)buffer - (uintptr_t)&hwm_sentinels_ < sizeof hwm_sentinels_ ? hwm_sentinel_buffer(buffer)
                                                                                  : buffer;
}

/* Programs mix the two up, which C allows. */
static inline MPI_Status *hwm_status(MPI_Status *status)
{
    return status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE ? MPI_STATUS_IGNORE : status;
}

#endif
