/* Work that goes on in the background, such as a non-blocking collective. */
#ifndef HWM_P2P_TASK_H
#define HWM_P2P_TASK_H

#include "p2p/request.h"

/** Embed it in the work's state. */
typedef struct hwm_task {
    hwm_link link;
    /** Do what can be done without blocking, and return whether that was anything. It may start sends and receives,
     *  add tasks, and remove and free its own task, but no other. Never re-entered. */
    bool (*advance)(struct hwm_task *task);
    bool awaits_message;
} hwm_task;

/** A task that has been added is advanced at every poll, until it is removed. */
void hwm_task_add(hwm_task *task);
void hwm_task_remove(hwm_task *task);

/** Add the task later, at no cost until then: when a request that is not done completes, or when a message of that
 *  context next arrives unexpected. Only in the second case may the task be removed meanwhile. */
void hwm_task_await_request(hwm_task *task, hwm_request *request);
void hwm_task_await_message(hwm_task *task, hwm_context context);

/* For the rest of p2p/. */

extern HWM_HIDDEN hwm_link hwm_runnable_tasks;
bool hwm_tasks_advance(void);
void hwm_tasks_notice_message(hwm_context context);
void hwm_tasks_stop(void);

#endif
