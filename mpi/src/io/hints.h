/* The hints of a file, and what follows from them for collective buffering. All ranks use those of rank 0. */
#ifndef HWM_IO_HINTS_H
#define HWM_IO_HINTS_H

#include "io/descriptor.h"
#include "object/group.h"
#include "object/info.h"

typedef enum hwm_choice { HWM_AUTOMATIC, HWM_ALWAYS, HWM_NEVER } hwm_choice;

/** What the program asked for. Zero leaves the choice to the library. */
typedef struct hwm_file_hints {
    int64_t buffer_bytes, aggregators, stripe_bytes;
    hwm_choice buffering, locking;
} hwm_file_hints;

/** What is in force. */
typedef struct hwm_file_settings {
    hwm_file_hints asked;
    int nodes;
    int aggregator_count;
    int64_t alignment;    /* of the aggregators' file domains: whole pages */
    int64_t buffer_bytes; /* of an aggregator: whole pages, and whole stripes unless it is less than one */
    bool locks;           /* every access locks its pages */
} hwm_file_settings;

/** Take over the hints that `info` has. As the standard asks, values that make no sense are ignored. */
void hwm_settings_apply(hwm_file_settings *settings, const hwm_info *info, const hwm_descriptor *file,
                        const hwm_group *group);

void hwm_settings_describe(const hwm_file_settings *settings, hwm_info *info);

/** The mode of a new file, before the umask. */
int hwm_hinted_permissions(const hwm_info *info);

/** `count` ranks in ascending order, spread evenly over the nodes. Free the result. */
int *hwm_choose_aggregators(const hwm_group *group, int count);

#endif
