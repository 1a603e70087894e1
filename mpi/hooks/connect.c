/* Finding the checker, in a way that any library with the standard ABI tolerates. */
#include "hooks.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static const _Atomic uint32_t unwatched;

const hwm_checker *hwm_hooks_checker;
const _Atomic uint32_t *hwm_hooks_watched = &unwatched;
uintptr_t hwm_hooks_granule_mask;

/* Other libraries may refuse MPI_Pcontrol before MPI_Init. */
static bool is_bundled_mpi(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    return PMPI_Get_library_version(version, &length) == MPI_SUCCESS &&
           strncmp(version, "halowave ", strlen("halowave ")) == 0;
}

/* Each file that was compiled with the hooks calls it, before any of its constructors. */
void __tsan_init(void)
{
    if (hwm_hooks_checker) return;
    if (getenv("HALOWAVE_MPI_CHECK") && is_bundled_mpi()) PMPI_Pcontrol(HWM_PCONTROL_CHECKER, &hwm_hooks_checker);
    if (!hwm_hooks_checker) return;
    hwm_hooks_watched = hwm_hooks_checker->watched;
    hwm_hooks_granule_mask = HWM_GRANULES - 1;
}
