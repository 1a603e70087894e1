#include "program/inspect/history.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char group[] = "history/";

hw_status history_find(const stored_file *file, stored_history *history)
{
    const stored_dataset *time = stored_find(file, "history/time");
    *history = (stored_history){0};
    if (!time || !time->numeric || time->length != 1 || time->in_time) return HW_OK;
    history->time = time;
    const stored_box whole = stored_whole(time);
    double *times = allocate(STORED_BLOCK, sizeof *times), latest = -INFINITY;
    hw_status status = HW_OK;
    for (stored_box block = {0}; stored_next_block(time, &whole, &block) && block.start[0] == history->samples;) {
        status = stored_read(time, &block, H5T_NATIVE_DOUBLE, times);
        if (status != HW_OK) break;
        for (hw_index offset = 0; offset < block.count[0]; offset++, history->samples++) {
            if (!isfinite(times[offset]) || times[offset] <= latest) break;
            latest = times[offset];
        }
    }
    free(times);
    return status;
}

bool history_holds(const stored_history *history, const stored_dataset *dataset)
{
    return history->time && strncmp(dataset->name, group, strlen(group)) == 0 && dataset->numeric &&
           dataset->length >= 1 && dataset->shape[0] == history->time->shape[0];
}

stored_box history_box(const stored_history *history, const stored_dataset *dataset)
{
    stored_box box = stored_whole(dataset);
    box.count[0] = history->samples;
    return box;
}

const char *history_probe_name(const stored_file *file, const stored_dataset *dataset)
{
    const char *name = dataset->name + strlen(group);
    return strcmp(name, "time_") == 0 && !stored_find(file, "probes/time_") ? "time" : name;
}
