#include "io/hints.h"

#include "boot/boot.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_HINT = 1 << 30,
    FEWEST_AGGREGATORS = 8,         /* one process does not fill a node's bandwidth */
    LOCAL_BUFFER_BYTES = 1 << 20,   /* stays in the cache between the exchange and the system call */
    NETWORK_BUFFER_BYTES = 1 << 24, /* makes the messages of many ranks long enough for a network */
};

static const char *const choices[] = {[HWM_AUTOMATIC] = "automatic", [HWM_ALWAYS] = "true", [HWM_NEVER] = "false"};

static int64_t number_hint(const hwm_info *info, const char *key, int base, int64_t fallback)
{
    const char *text = hwm_info_get(info, key);
    if (!text) return fallback;
    char *end;
    long long value = strtoll(text, &end, base);
    return *end || value <= 0 ? fallback : hwm_min(value, LARGEST_HINT);
}

static hwm_choice choice_hint(const hwm_info *info, const char *key, hwm_choice fallback)
{
    const char *text = hwm_info_get(info, key);
    for (hwm_choice choice = HWM_AUTOMATIC; text && choice <= HWM_NEVER; choice++)
        if (strcmp(text, choices[choice]) == 0) return choice;
    return fallback;
}

int hwm_hinted_permissions(const hwm_info *info)
{
    int64_t permissions = number_hint(info, "file_perm", 8, 0666);
    return permissions <= 0777 ? (int)permissions : 0666;
}

/* For each rank, how many lower ones are on its node. Free the result. */
static int *ranks_within_nodes(const hwm_group *group)
{
    int *within = hwm_allocate(group->size, sizeof *within), *seen = hwm_allocate(hwm_this_job.size, sizeof *seen);
    for (int rank = 0; rank < group->size; rank++) within[rank] = seen[hwm_boot_node(group->world_ranks[rank])]++;
    free(seen);
    return within;
}

static int count_nodes(const hwm_group *group)
{
    int *within = ranks_within_nodes(group), nodes = 0;
    for (int rank = 0; rank < group->size; rank++) nodes += within[rank] == 0;
    free(within);
    return nodes;
}

/* Each turn takes the next rank of every node that has one left; the last turn may take only some. */
int *hwm_choose_aggregators(const hwm_group *group, int count)
{
    int *within = ranks_within_nodes(group), *offered = hwm_allocate(group->size, sizeof *offered);
    for (int rank = 0; rank < group->size; rank++) offered[within[rank]]++;
    int last_turn = 0, left = count;
    while (left > offered[last_turn]) left -= offered[last_turn++];
    int *chosen = hwm_allocate(count, sizeof *chosen);
    for (int64_t rank = 0, found = 0, passed = 0; rank < group->size; rank++)
        if (within[rank] < last_turn || (within[rank] == last_turn && passed++ * left % offered[last_turn] < left))
            chosen[found++] = (int)rank;
    free(offered);
    free(within);
    return chosen;
}

static int64_t round_up(int64_t bytes, int64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static void derive(hwm_file_settings *settings, const hwm_descriptor *file, int ranks)
{
    const hwm_file_hints *asked = &settings->asked;
    int64_t page = sysconf(_SC_PAGESIZE), nodes = settings->nodes;
    int64_t stripe = round_up(asked->stripe_bytes ? asked->stripe_bytes : hwm_max(file->block_bytes, 1), page);
    int64_t buffer =
        hwm_max(nodes > 1 ? NETWORK_BUFFER_BYTES : LOCAL_BUFFER_BYTES, hwm_min(stripe, NETWORK_BUFFER_BYTES));
    if (asked->buffer_bytes) buffer = round_up(asked->buffer_bytes, page);
    settings->alignment = stripe;
    settings->buffer_bytes = buffer < stripe ? buffer : buffer / stripe * stripe;
    settings->aggregator_count =
        (int)hwm_min(asked->aggregators ? asked->aggregators : round_up(FEWEST_AGGREGATORS, nodes), ranks);
    /* NFS clients cache pages and write them back whole, and only a lock makes them coherent. */
    bool is_cached = file->system == HWM_ON_NFS && file->writable;
    settings->locks = asked->locking == HWM_AUTOMATIC ? is_cached : asked->locking == HWM_ALWAYS;
}

void hwm_settings_apply(hwm_file_settings *settings, const hwm_info *info, const hwm_descriptor *file,
                        const hwm_group *group)
{
    hwm_file_hints *asked = &settings->asked;
    asked->buffer_bytes = number_hint(info, "cb_buffer_size", 10, asked->buffer_bytes);
    asked->aggregators = number_hint(info, "cb_nodes", 10, asked->aggregators);
    asked->stripe_bytes = number_hint(info, "striping_unit", 10, asked->stripe_bytes);
    asked->buffering = choice_hint(info, "collective_buffering", asked->buffering);
    asked->locking = choice_hint(info, "halowave_locking", asked->locking);
    if (!settings->nodes) settings->nodes = count_nodes(group);
    derive(settings, file, group->size);
}

void hwm_settings_describe(const hwm_file_settings *settings, hwm_info *info)
{
    hwm_info_set_number(info, "cb_buffer_size", settings->buffer_bytes);
    hwm_info_set_number(info, "cb_nodes", settings->aggregator_count);
    hwm_info_set_number(info, "striping_unit", settings->alignment);
    hwm_info_set(info, "collective_buffering", choices[settings->asked.buffering]);
    hwm_info_set(info, "halowave_locking", choices[settings->locks ? HWM_ALWAYS : HWM_NEVER]);
}
