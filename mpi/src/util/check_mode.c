#include "util/check_mode.h"

#include <stdlib.h>

bool hwm_checking, hwm_cross_rank_checks;
static unsigned skipped;

bool hwm_check_is_enabled(void)
{
    if (!hwm_setting("HALOWAVE_MPI_CHECK", 0, 1)) return false;
    const char *names = getenv("HALOWAVE_MPI_CHECK_SKIP");
    hwm_kind_list list = hwm_kind_list_parse(names ? names : "");
    if (*list.error) hwm_die("HALOWAVE_MPI_CHECK_SKIP: %s", list.error);
    skipped = list.kinds;
    return true;
}

bool hwm_looks_for(hwm_finding_kind kind)
{
    return !(skipped >> kind & 1);
}
