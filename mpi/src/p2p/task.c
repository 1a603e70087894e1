#include "p2p/task.h"

#include "p2p/progress.h"
#include "p2p/queue_map.h"

hwm_link hwm_runnable_tasks = {&hwm_runnable_tasks, &hwm_runnable_tasks};

static hwm_queue_map awaiting_messages;

void hwm_task_add(hwm_task *task)
{
    task->awaits_message = false;
    hwm_list_append(&hwm_runnable_tasks, &task->link);
    hwm_wake_local_threads();
}

void hwm_task_remove(hwm_task *task)
{
    if (task->awaits_message)
        hwm_queue_map_remove(&awaiting_messages, &task->link);
    else
        hwm_list_remove(&task->link);
}

void hwm_task_await_request(hwm_task *task, hwm_request *request)
{
    request->waiting_task = task;
}

void hwm_task_await_message(hwm_task *task, hwm_context context)
{
    task->awaits_message = true;
    hwm_queue_map_append(&awaiting_messages, (hwm_match_key){.context = context}, &task->link);
}

void hwm_tasks_notice_message(hwm_context context)
{
    for (hwm_link *link; (link = hwm_queue_map_first(&awaiting_messages, (hwm_match_key){.context = context}));) {
        hwm_task *task = HWM_CONTAINER(link, hwm_task, link);
        hwm_task_remove(task);
        hwm_task_add(task);
    }
}

bool hwm_tasks_advance(void)
{
    static bool advancing;
    if (advancing) return false;
    advancing = true;
    bool any = false;
    for (hwm_link *link = hwm_runnable_tasks.next, *next; link != &hwm_runnable_tasks; link = next) {
        next = link->next;
        hwm_task *task = HWM_CONTAINER(link, hwm_task, link);
        any |= task->advance(task);
    }
    advancing = false;
    return any;
}

void hwm_tasks_stop(void)
{
    hwm_queue_map_clear(&awaiting_messages);
}
