/* The C functions that MPI calls in the place of a program's Fortran ones. */
#ifndef HWM_FORTRAN_CALLBACKS_H
#define HWM_FORTRAN_CALLBACKS_H

#include "base.h"

/* Reductions and error handlers have no extra state, so each procedure needs a C function of its own. */

/** Calls `procedure`, given the arguments of the C callback. An error handler uses two of them. */
typedef void hwm_adapter(hwm_procedure *procedure, void *first, void *second, void *third, void *fourth);

hwm_adapter hwm_MPI_User_function, hwm_MPI_Comm_errhandler_function, hwm_MPI_Win_errhandler_function,
    hwm_MPI_File_errhandler_function, hwm_MPI_Session_errhandler_function;
#define hwm_MPI_User_function_c hwm_MPI_User_function

/** The function that passes `procedure` and its own arguments to `adapter`. Sets `*error` if none is left. */
hwm_procedure *hwm_trampoline(int *error, const char *call, hwm_procedure *procedure, hwm_adapter *adapter);

/* Generalised requests. The callback that frees a request frees its state. */

void *hwm_grequest_state(hwm_procedure *query, hwm_procedure *release, hwm_procedure *cancel, MPI_Aint *extra_state);
MPI_Grequest_query_function hwm_MPI_Grequest_query_function;
MPI_Grequest_free_function hwm_MPI_Grequest_free_function;
MPI_Grequest_cancel_function hwm_MPI_Grequest_cancel_function;

/* Data representations, which are never freed. */

void *hwm_datarep_state(hwm_procedure *read, hwm_procedure *write, hwm_procedure *extent, MPI_Aint extra_state);
MPI_Datarep_conversion_function hwm_read_conversion_fn, hwm_write_conversion_fn;
MPI_Datarep_conversion_function_c hwm_read_conversion_fn_c, hwm_write_conversion_fn_c;
MPI_Datarep_extent_function hwm_MPI_Datarep_extent_function;

/** False for MPI_CONVERSION_FN_NULL. */
bool hwm_is_conversion(hwm_procedure *procedure);

#endif
