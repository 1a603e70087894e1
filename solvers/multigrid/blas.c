#include "multigrid/blas.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

blas_routines blas;

hw_status blas_load(void)
{
    const struct {
        const char *name;
        void *slot;
    } routines[] = {{"cblas_ddot", &blas.dot},
                    {"cblas_daxpy", &blas.axpy},
                    {"cblas_dscal", &blas.scal},
                    {"dpotrs_", &blas.potrs},
                    {"dpttrs_", &blas.pttrs}};
    /* The OpenMP build shares our threads. Any other would start a pool of its own, as large as the node. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void *library = dlopen(HALOWAVE_OPENBLAS, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++) {
        void *routine = library ? dlsym(library, routines[i].name) : NULL;
        if (!routine) return hw_error_set(HW_ERR_FAILED, "implicit and steady schemes need OpenBLAS: %s.", dlerror());
        memcpy(routines[i].slot, &routine, sizeof routine);
    }
    return HW_OK;
}
