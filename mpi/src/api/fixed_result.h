/* Exports an entry point whose result does not depend on its arguments. */
#ifndef HWM_API_FIXED_RESULT_H
#define HWM_API_FIXED_RESULT_H

#include "api/call.h"

/** Define MPI_name and PMPI_name to return `answer`, an expression that may use `site`.
 *
 *  Callers remove their own arguments on every supported platform, so one signature serves all such functions. The
 *  definition takes its symbol from an assembler label, which keeps it apart from the prototype in mpi.h. */
#define HWM_FIXED_RESULT(name, answer)                                                       \
    HWM_VISIBLE int hwm_fixed_result_##name(void) __asm__("PMPI_" #name);                    \
    int hwm_fixed_result_##name(void)                                                        \
    {                                                                                        \
        __attribute__((unused)) hwm_site site = {"MPI_" #name, __builtin_return_address(0)}; \
        return answer;                                                                       \
    }                                                                                        \
    HWM_VISIBLE int hwm_weak_##name(void) __asm__("MPI_" #name) __attribute__((weak, alias("PMPI_" #name)))

#endif
