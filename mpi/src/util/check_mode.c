#include "util/check_mode.h"

bool hwm_checking, hwm_cross_rank_checks;

bool hwm_check_is_enabled(void)
{
    return hwm_setting("HALOWAVE_MPI_CHECK", 0, 1);
}
