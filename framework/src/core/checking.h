/* What remains to be checked of a kernel's accesses, after the compiler's proofs of halowave/kernel_facts.h. */
#ifndef HWI_CHECKING_H
#define HWI_CHECKING_H

#include <halowave/kernel_facts.h>
#include <stdbool.h>

typedef enum {
    HWI_CHECK_NOTHING,
    HWI_CHECK_STEPS, /* all points of a step or sweep make the same accesses, so one of each is checked before the run
                      */
    HWI_CHECK_POINTS
} hwi_checking;

static inline hwi_checking hwi_checking_for(const char *const may[HWK_FACTS], bool proved)
{
    return proved ? HWI_CHECK_NOTHING : may[HWK_MAY_VARY] ? HWI_CHECK_POINTS : HWI_CHECK_STEPS;
}

#endif
