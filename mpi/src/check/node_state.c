#include "check/node_state.h"

#include "boot/boot.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

hwm_node_check_state *hwm_node_checks;
hwm_rank_check_state *hwm_own_checks;

void *hwm_node_region(_Atomic hwm_shared_key *key, size_t bytes)
{
    hwm_shared_key none = 0;
    if (!*key) atomic_compare_exchange_strong(key, &none, hwm_shared_create(bytes));
    void *region = *key ? hwm_shared_map(*key, bytes, NULL) : NULL;
    if (!region) hwm_die("--check cannot map %zu bytes of shared memory: %s", bytes, strerror(errno));
    return region;
}

void hwm_node_checks_start(void)
{
    size_t bytes = sizeof *hwm_node_checks + hwm_this_job.node_size * sizeof *hwm_own_checks;
    hwm_node_checks = hwm_node_region(&hwm_shared_globals()->checker, bytes);
    hwm_own_checks = &hwm_node_checks->ranks[hwm_this_job.node_rank];
    hwm_own_checks->pid = getpid();
}
