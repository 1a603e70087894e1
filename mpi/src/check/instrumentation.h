/* The checker's side of the hooks that mpicc --check adds. */
#ifndef HWM_CHECK_INSTRUMENTATION_H
#define HWM_CHECK_INSTRUMENTATION_H

/** Check and record the loads and stores that all threads have made so far. */
void hwm_instrumentation_flush(void);

/** Hooks may connect at any time, but are heeded only between these two. */
void hwm_instrumentation_start(void);
void hwm_instrumentation_stop(void);

#endif
