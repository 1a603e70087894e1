/* Handles that the program never freed. */
#include "check/parts.h"
#include "coll/coll.h"

#include <stdlib.h>

enum { MAX_PLACES = 8 };

/* By the handle's index. */
static hwm_mark *origins;
static uint32_t capacity;

static void remember(uint32_t index)
{
    if (index >= capacity) {
        origins = hwm_reallocate(origins, 2 * (size_t)index, sizeof *origins);
        while (capacity < 2 * index) origins[capacity++] = (hwm_mark){0};
    }
    origins[index] = hwm_mark_here();
}

void hwm_leaks_start(void)
{
    hwm_on_publish = remember;
}

/* Info objects and error handlers may be freed after MPI_Finalize. */
static const char *const nouns[HWM_KIND_MESSAGE + 1] = {
    [HWM_KIND_COMM] = "communicator", [HWM_KIND_GROUP] = "group", [HWM_KIND_DATATYPE] = "datatype",
    [HWM_KIND_OP] = "operation",      [HWM_KIND_WIN] = "window",  [HWM_KIND_REQUEST] = "persistent request",
};

/* Where a leaked handle was made; NULL if it is not one. */
static const hwm_mark *origin_of_leak(uint32_t index)
{
    const hwm_object *object = hwm_handles.objects[index];
    if (!object || !nouns[object->kind]) return NULL;
    if (object->kind == HWM_KIND_REQUEST) return hwm_request_origin(index);
    const hwm_datatype *type = hwm_datatype_find(object->handle);
    if (type && (type->predefined || type->user_references == 0)) return NULL;
    return index < capacity && origins[index].caller ? &origins[index] : NULL;
}

typedef struct leak {
    hwm_mark origin;
    const char *noun;
    int count;
} leak;

static int collect(leak leaks[MAX_PLACES])
{
    int places = 0;
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++) {
        const hwm_mark *origin = origin_of_leak(index);
        if (!origin) continue;
        int place = 0;
        while (place < places && leaks[place].origin.caller != origin->caller) place++;
        if (place == MAX_PLACES) continue;
        if (place == places) leaks[places++] = (leak){*origin, nouns[hwm_handles.objects[index]->kind], 0};
        leaks[place].count++;
    }
    return places;
}

/* Ranks mostly leak alike, so only the first one that does speaks. */
void hwm_leaks_report(void)
{
    leak leaks[MAX_PLACES];
    int places = collect(leaks), reporter = places ? hwm_world.rank : hwm_world.size;
    hwm_allreduce(&hwm_world, &reporter, 1, MPI_INT, HWM_MIN);
    for (int place = 0; reporter == hwm_world.rank && place < places; place++)
        hwm_report_warning(leaks[place].origin, "%d %s%s made here %s never freed", leaks[place].count,
                           leaks[place].noun, leaks[place].count > 1 ? "s" : "",
                           leaks[place].count > 1 ? "were" : "was");
    hwm_on_publish = NULL;
    free(origins);
}
