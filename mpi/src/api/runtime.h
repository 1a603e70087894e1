/* The runtime is what MPI_Init and every session share: the job, messaging and the observers. The first of them starts
 * it, and it cannot start twice. So once any rank has opened a session, it lasts until the processes exit. */
#ifndef HWM_API_RUNTIME_H
#define HWM_API_RUNTIME_H

#include "api/call.h"

/** Add a user that needs `thread_level`. Fails the call if the runtime has stopped. Returns whether it is valid. */
bool hwm_runtime_open(hwm_call *call, int thread_level);

/** Remove a user. With `keep`, the runtime stays for later sessions; without, all ranks stop it now, together. */
void hwm_runtime_close(const hwm_call *call, int thread_level, bool keep);

/** Whether this process has ever opened a session. */
extern bool hwm_sessions_used;

#endif
