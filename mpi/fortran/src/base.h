/* Memory, errors and linkage. */
#ifndef HWM_FORTRAN_BASE_H
#define HWM_FORTRAN_BASE_H

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

/* Callbacks get a pointer to a wide integer where they declare a default one. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an integer starts with its low bytes");

/** Exports `function` under a second name. */
#define HWM_ALSO_NAMED(function, name) HWM_VISIBLE extern __typeof__(function)(name) __attribute__((alias(#function)))

/** MPI_kind_fromint, with no call for the predefined handles, whose integers the ABI fixes at their own values. */
#define HWM_FROM_INT(kind, handle_type, integer) \
    ((unsigned)(integer) < 4096 ? (handle_type)(intptr_t)(integer) : PMPI_##kind##_fromint(integer))

/** Any procedure of the program's. It is cast to its own type for a call. */
typedef void hwm_procedure(void);

/** Zeroed, and never NULL. A negative count, which MPI will refuse, is taken as 0. */
void *hwm_allocate(MPI_Count count, size_t size);

/** A copy of `size` bytes that lasts for good. Equal bytes give the same copy, so they must include no padding. */
void *hwm_intern(const void *bytes, size_t size);

/** Guards this library's tables. No MPI call is made under it. */
void hwm_lock(void);
void hwm_unlock(void);

/** An error code of the class, whose string is the printf-style message until that class is asked for again. */
__attribute__((format(printf, 2, 3))) int hwm_error_code(int error_class, const char *format, ...);

/** Invokes the error handler of a call that has no communicator, window, file or session. */
void hwm_raise_without_object(int error);

#endif
