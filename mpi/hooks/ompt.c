/* clang's OpenMP, through OMPT, the standard's interface for tools. gcc has no <omp-tools.h>, so the little that is
 * needed of it is declared here, with the values that the standard fixes. */
#include "hooks.h"

typedef union ompt_data {
    uint64_t value;
    void *pointer;
} ompt_data;

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);

typedef struct ompt_tool {
    int (*initialise)(ompt_lookup *lookup, int device, ompt_data *tool);
    void (*finalise)(ompt_data *tool);
    ompt_data data;
} ompt_tool;

enum { SCOPE_BEGIN = 1 };
enum { SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_REDUCTION = 7 };
enum { TASK_INITIAL = 1, TASK_UNTIED = 0x10000000 };
enum { TASK_COMPLETE = 1, TASK_YIELD = 2, TASK_SWITCH = 7 };

static void on_parallel_begin(ompt_data *task, const void *frame, ompt_data *region)
{
    (void)task, (void)frame;
    region->value = hwm_hooks_checker->fork();
}

static void on_parallel_end(const ompt_data *region)
{
    if (region->value) hwm_hooks_checker->join();
}

static void on_implicit_task(int scope, const ompt_data *region, ompt_data *task, unsigned threads, unsigned thread,
                             int flags)
{
    (void)task, (void)threads;
    if (scope == SCOPE_BEGIN && !(flags & TASK_INITIAL) && region && region->value)
        hwm_hooks_checker->enter((int)thread);
}

/* The other kinds are barriers. */
static void on_sync_region(int kind, int scope)
{
    if (kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP) {
        if (scope != SCOPE_BEGIN) hwm_hook_event(HWM_TASKS_AWAITED);
    } else if (kind != SYNC_REDUCTION) {
        hwm_hook_event(scope == SCOPE_BEGIN ? HWM_BARRIER_REACHED : HWM_BARRIER_PASSED);
    }
}

static void on_task_create(ompt_data *parent, const void *frame, ompt_data *task, int flags)
{
    (void)parent, (void)frame, (void)task;
    hwm_hook_event(flags & TASK_UNTIED ? HWM_UNKNOWN_ORDER : HWM_TASK_CREATED);
}

static void on_task_schedule(ompt_data *prior, int status)
{
    (void)prior;
    hwm_hook_event(status == TASK_SWITCH || status == TASK_YIELD ? HWM_TASK_BEGUN
                   : status == TASK_COMPLETE                     ? HWM_TASK_ENDED
                                                                 : HWM_UNKNOWN_ORDER);
}

static void on_lock(void)
{
    hwm_hook_event(HWM_LOCK_TAKEN);
}

static void on_unknown_order(void)
{
    hwm_hook_event(HWM_UNKNOWN_ORDER);
}

/* A handler declares only the leading parameters that it needs. A part of the events would give false reports, so the
 * tool withdraws unless it gets them all. */
static int initialise(ompt_lookup *lookup, int device, ompt_data *tool)
{
    enum { ALWAYS = 5 };
    static const struct {
        int event;
        ompt_function *handler;
    } handlers[] = {
        {3, (ompt_function *)on_parallel_begin},
        {4, (ompt_function *)on_parallel_end},
        {5, (ompt_function *)on_task_create},
        {6, (ompt_function *)on_task_schedule},
        {7, (ompt_function *)on_implicit_task},
        {18, on_unknown_order}, /* dependences */
        {23, (ompt_function *)on_sync_region},
        {27, on_lock},          /* mutex_acquired */
        {29, on_lock},          /* flush */
        {30, on_unknown_order}, /* cancel */
    };
    (void)device, (void)tool;
    int (*set_callback)(int, ompt_function *) = (int (*)(int, ompt_function *))lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++)
        if (!set_callback || set_callback(handlers[i].event, handlers[i].handler) != ALWAYS) return false;
    return true;
}

static void finalise(ompt_data *tool)
{
    (void)tool;
}

__attribute__((visibility("default"))) ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_tool tool = {initialise, finalise, {0}};
    (void)version, (void)runtime;
    return hwm_hooks_checker ? &tool : NULL;
}
