/* Process sets: the named groups from which sessions start. They are numbered from 0. */
#ifndef HWM_OBJECT_PROCESS_SET_H
#define HWM_OBJECT_PROCESS_SET_H

#include "object/group.h"

enum { HWM_PROCESS_SETS = 3 };

const char *hwm_process_set_name(int set);

/** The set of that name in any letter case, or -1. */
int hwm_process_set_find(const char *name);

/** The lowest world rank in the set, as this process sees it. */
int hwm_process_set_first(int set);

/** A new group with one reference. */
hwm_group *hwm_process_set_group(int set);

#endif
