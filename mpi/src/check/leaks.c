/* Handles that the program never freed. */
#include "check/parts.h"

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
    [HWM_KIND_FILE] = "file",
};

/* Where a leaked handle was made; NULL if it is not one. An active request is a finding of its own. */
static const hwm_rank_site *origin_of_leak(uint32_t index)
{
    const hwm_object *object = hwm_handles.objects[index];
    if (!object || !nouns[object->kind]) return NULL;
    if (object->kind == HWM_KIND_REQUEST)
        return ((const hwm_request *)object)->active ? NULL : hwm_request_origin(index);
    const hwm_datatype *type = hwm_datatype_find(object->handle);
    if (type && (type->predefined || type->user_references == 0)) return NULL;
    return index < capacity && origins[index].caller ? &origins[index] : NULL;
}

typedef struct leak {
    hwm_rank_site origin;
    hwm_kind kind;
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
        if (site == sites) leaks[sites++] = (leak){*origin, hwm_handles.objects[index]->kind, 0};
        leaks[site].count++;
    }
    return sites;
}

void hwm_leaks_report(void)
{
    leak leaks[MAX_SITES];
    for (const leak *each = leaks, *end = leaks + collect(leaks); each < end; each++)
        HWM_WARN(HWM_FINDING_LEAK, each->origin, "%d %s%s %s here %s never %s", each->count, nouns[each->kind],
                 each->count > 1 ? "s" : "", each->kind == HWM_KIND_FILE ? "opened" : "made",
                 each->count > 1 ? "were" : "was", each->kind == HWM_KIND_FILE ? "closed" : "freed");
    hwm_on_publish = NULL;
    free(origins);
}
