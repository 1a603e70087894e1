/* The one lock that guards all of the library's state. It is recursive, because users' callbacks may call MPI, and it
 * is taken only once several threads may be inside the library. */
#ifndef HWM_UTIL_LOCK_H
#define HWM_UTIL_LOCK_H

#include "util/base.h"

/** Whether entry points take the lock. */
extern HWM_HIDDEN bool hwm_threaded;

/** Add or remove a reason to take it. The caller holds the lock, or is the only thread in the library. */
void hwm_threaded_count(int change);

void hwm_lock(void);
void hwm_unlock(void);

/** Whether this thread holds it. */
bool hwm_lock_is_held(void);

/** Give the lock up however deeply it is held, and take it again to the same depth. Only waiting does this. */
int hwm_lock_suspend(void);
void hwm_lock_resume(int held);

#endif
