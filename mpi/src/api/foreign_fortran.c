/* A build system that is given only this MPI's mpicc may take Fortran from another MPI. Those bindings have that MPI's
 * handles, and would pass them to whichever library the loader finds first. */
#include "util/base.h"

#include <dlfcn.h>
#include <string.h>

__attribute__((constructor)) static void refuse_foreign_fortran(void)
{
    static const char *const foreign[] = {"libmpi_mpifh.", "libmpichfort.", "libmpifort.so"};
    Dl_info bindings;
    void *initialise = dlsym(RTLD_DEFAULT, "pmpi_init_");
    if (!initialise) dlerror(); /* so that the program does not find this failure */
    if (!initialise || !dladdr(initialise, &bindings)) return;
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (strstr(bindings.dli_fname, foreign[i]))
            hwm_die("the program has halowave's MPI for C, but another's for Fortran: %s. Build it with halowave's "
                    "mpifort; CMake finds that with -DMPI_HOME",
                    bindings.dli_fname);
}
