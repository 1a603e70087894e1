#include "output/hdf5/other_mpi.h"

#include <dlfcn.h>
#include <hdf5.h>
#include <mpi.h>

bool hwi_h5_has_other_mpi(const char **hdf5_path, const char **mpi_path)
{
    Dl_info hdf5, ours, theirs;
    if (!dladdr((void *)H5Eget_auto2, &hdf5) || !dladdr((void *)PMPI_Initialized, &ours)) return false;
    void *library = dlopen(hdf5.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return false;
    /* This searches only that library and those that it needs. */
    const void *function = dlsym(library, "PMPI_Initialized");
    dlclose(library);
    if (!function || !dladdr(function, &theirs) || theirs.dli_fbase == ours.dli_fbase) return false;
    *hdf5_path = hdf5.dli_fname;
    *mpi_path = theirs.dli_fname;
    return true;
}
