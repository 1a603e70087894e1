/* The runtime is what MPI_Init and every session share: the job, messaging and the observers. The first of them starts
 * it, and it cannot start twice. So once any rank has opened a session, it lasts until the processes exit. */
#ifndef HWM_API_RUNTIME_H
#define HWM_API_RUNTIME_H

#include "api/call.h"

typedef enum hwm_model { HWM_WORLD_MODEL, HWM_SESSION_MODEL } hwm_model;

/** Add a user that needs `thread_level`. Fails the call if the runtime has stopped. Returns whether it is valid. */
bool hwm_runtime_open(hwm_call *call, hwm_model model, int thread_level);

/** Remove a user. Collective in the world model. */
void hwm_runtime_close(const hwm_call *call, hwm_model model, int thread_level);

#endif
