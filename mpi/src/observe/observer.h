/* Observers see every MPI call begin and end. While there is one, calls take the branch that threaded ones do, and hold
 * the library's lock; so an unobserved call pays for no extra test. */
#ifndef HWM_OBSERVE_OBSERVER_H
#define HWM_OBSERVE_OBSERVER_H

#include "observe/site.h"
#include "util/list.h"
#include "util/lock.h"

/** Either function may be NULL. `depth` is 0 unless a callback, run by another MPI call, made this one. */
typedef struct hwm_observer {
    void (*enter)(const hwm_site *site, int depth);
    void (*leave)(const hwm_site *site, int depth, int error);
    bool ignores_callers; /* which can take microseconds to find. If all observers do, sites have none */
    struct hwm_observer *next;
} hwm_observer;

extern HWM_HIDDEN bool hwm_observed;

/** Call it in MPI_Init, which is itself not observed. The observer stays for good, and so also sees MPI_Finalize end
 *  and the few calls that are allowed afterwards. */
void hwm_observe(hwm_observer *observer);

/** The innermost observed call that this thread is in; outside any, a site with no caller. */
hwm_site hwm_observed_site(void);

/** Take the lock and tell the observers; tell them and give it up. For api/call.h. */
void hwm_locked_call_begin(hwm_site site);
void hwm_locked_call_end(int error);

#endif
