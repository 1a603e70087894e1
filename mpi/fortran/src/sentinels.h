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
void *hwm_buffer(void *buffer);
int *hwm_weights(int *weights);
MPI_Status *hwm_status(MPI_Status *status);

#endif
