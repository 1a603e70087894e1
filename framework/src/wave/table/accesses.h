/* Checks that a kernel accesses only the neighbours, planes and data that it has. */
#ifndef HWI_WAVE_ACCESSES_H
#define HWI_WAVE_ACCESSES_H

#include "core/checking.h"

#include <halowave/wave.h>

typedef struct hwi_wave_accesses {
    hwi_checking checking;
    hwk_wave_guard guard;
    char error[512]; /* of the run that left the cells undefined, or empty */
} hwi_wave_accesses;

hwi_wave_accesses hwi_wave_inspect(const hw_wave_desc *desc);

/* Local. Fails once a run has left the cells undefined. */
hw_status hwi_wave_check_defined(const hwi_wave_accesses *accesses);

/* Collective, before a run. Fails where that can be told without computing. */
hw_status hwi_wave_check_sweeps(MPI_Comm comm, const hw_wave_desc *desc, const hwi_wave_accesses *accesses,
                                hw_index first, hw_index sweeps);

/* Collective, after a run. Fails if the guard of any rank was violated. */
hw_status hwi_wave_check_run(MPI_Comm comm, const hw_wave_desc *desc, hwi_wave_accesses *accesses);

#endif
