/* Handles that the program never freed. */
#include "check/parts.h"
#include "coll/coll.h"

#include <stdlib.h>

enum { MAX_SITES = 8 };

/* By the handle's index. */
static hwm_rank_site *origins;
static uint32_t capacity;

static void remember(uint32_t index)
{
    if (index >= capacity) {
        origins = hwm_reallocate(origins, 2 * (size_t)index, sizeof *origins);
        while (capacity < 2 * index) origins[capacity++] = (hwm_rank_site){0};
    }
    origins[index] = hwm_rank_site_here();
}

void hwm_leaks_start(void)
{
    hwm_on_publish = remember;
}

/* Info objects and error handlers may be freed after MPI_Finalize. */
static const char *const nouns[HWM_KINDS] = {
    [HWM_KIND_COMM] = "communicator", [HWM_KIND_GROUP] = "group", [HWM_KIND_DATATYPE] = "datatype",
    [HWM_KIND_OP] = "operation",      [HWM_KIND_WIN] = "window",  [HWM_KIND_REQUEST] = "persistent request",
};

/* Where a leaked handle was made; NULL if it is not one. */
static const hwm_rank_site *origin_of_leak(uint32_t index)
{
    const hwm_object *object = hwm_handles.objects[index];
    if (!object || !nouns[object->kind]) return NULL;
    if (object->kind == HWM_KIND_REQUEST) return hwm_request_origin(index);
    const hwm_datatype *type = hwm_datatype_find(object->handle);
    if (type && (type->predefined || type->user_references == 0)) return NULL;
    return index < capacity && origins[index].caller ? &origins[index] : NULL;
}

typedef struct leak {
    hwm_rank_site origin;
    const char *noun;
    int count;
} leak;

static int collect(leak leaks[MAX_SITES])
{
    int sites = 0;
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++) {
        const hwm_rank_site *origin = origin_of_leak(index);
        if (!origin) continue;
        int site = 0;
        while (site < sites && leaks[site].origin.caller != origin->caller) site++;
        if (site == MAX_SITES) continue;
        if (site == sites) leaks[sites++] = (leak){*origin, nouns[hwm_handles.objects[index]->kind], 0};
        leaks[site].count++;
    }
    return sites;
}

/* Ranks usually leak the same handles, so only the lowest rank with a leak reports. */
void hwm_leaks_report(void)
{
    leak leaks[MAX_SITES];
    int sites = collect(leaks), reporter = sites ? hwm_world.rank : hwm_world.size;
    hwm_allreduce(&hwm_world, &reporter, 1, MPI_INT, HWM_MIN);
    for (int site = 0; reporter == hwm_world.rank && site < sites; site++)
        hwm_report_warning(leaks[site].origin, "%d %s%s made here %s never freed", leaks[site].count, leaks[site].noun,
                           leaks[site].count > 1 ? "s" : "", leaks[site].count > 1 ? "were" : "was");
    hwm_on_publish = NULL;
    free(origins);
}
