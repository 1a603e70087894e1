/* OpenMP's lock routines, with either compiler. The names that end in an underscore are Fortran's. */
#include "hooks.h"

WRAP_VOID(omp_set_lock, HWM_LOCK_TAKEN, (void *lock), (lock))
WRAP_VOID(omp_set_lock_, HWM_LOCK_TAKEN, (void *lock), (lock))
WRAP_VOID(omp_set_nest_lock, HWM_LOCK_TAKEN, (void *lock), (lock))
WRAP_VOID(omp_set_nest_lock_, HWM_LOCK_TAKEN, (void *lock), (lock))
WRAP_LOCK(omp_test_lock, int, (void *lock), (lock))
WRAP_LOCK(omp_test_lock_, int, (void *lock), (lock))
WRAP_LOCK(omp_test_nest_lock, int, (void *lock), (lock))
WRAP_LOCK(omp_test_nest_lock_, int, (void *lock), (lock))
