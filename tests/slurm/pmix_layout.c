/* The MPI's own declarations of PMIx's structures and constants are those of the installed header. */
#include "boot/pmix_abi.h"

#include <pmix_common.h>
#include <string.h>

#define SAME_SIZE(type) _Static_assert(sizeof(hwm_pmix_##type) == sizeof(pmix_##type##_t), #type)
#define SAME_PLACE(type, member) \
    _Static_assert(offsetof(hwm_pmix_##type, member) == offsetof(pmix_##type##_t, member), #member)
#define SAME_VALUE(name) _Static_assert(HWM_##name == (name), #name)

SAME_SIZE(proc);
SAME_PLACE(proc, rank);
SAME_SIZE(value);
SAME_PLACE(value, data.bo.bytes);
SAME_PLACE(value, data.bo.size);
SAME_SIZE(info);
SAME_PLACE(info, flags);
SAME_PLACE(info, value);
SAME_VALUE(PMIX_SUCCESS);
SAME_VALUE(PMIX_BOOL);
SAME_VALUE(PMIX_BYTE_OBJECT);
SAME_VALUE(PMIX_GLOBAL);
SAME_VALUE(PMIX_RANK_WILDCARD);

int main(void)
{
    return strcmp(HWM_PMIX_JOB_SIZE, PMIX_JOB_SIZE) != 0 || strcmp(HWM_PMIX_COLLECT_DATA, PMIX_COLLECT_DATA) != 0;
}
