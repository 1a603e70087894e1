/* The memory whose loads and stores the hooks report: pending buffers and windows. */
#ifndef HWM_CHECK_WATCH_H
#define HWM_CHECK_WATCH_H

#include "check/hooks.h"
#include "check/runs.h"

/** See check/hooks.h. */
extern HWM_HIDDEN _Atomic uint32_t hwm_watched[HWM_GRANULES];

/** Whether hooks have connected. Only then is anything watched. */
extern HWM_HIDDEN atomic_bool hwm_instrumented;

/** Start watching with a `change` of 1, and stop with -1. Needs the checker's lock. */
void hwm_watch(hwm_run run, int change);

bool hwm_is_watched(hwm_run run);

#endif
