/* gcc's OpenMP, through the calls that it makes to its run-time library. */
#include "hooks.h"

#include <string.h>

int omp_get_thread_num(void);
int omp_get_num_threads(void);
unsigned __real_GOMP_sections_next(void);

typedef void outlined(void *data);

/* Sections. The library hands them to whichever thread asks first, often all to one. While the job is checked they are
 * dealt out in turn instead, which OpenMP allows as well, so that what could run side by side does. */

static _Thread_local struct sections {
    unsigned next, count; /* from 1; `count` is 0 where the library hands them out */
} sections;

static void deal_sections(unsigned count, bool more_in_library)
{
    while (more_in_library) more_in_library = __real_GOMP_sections_next();
    sections = (struct sections){omp_get_thread_num() + 1, count};
}

static unsigned next_section(void)
{
    unsigned section = sections.next;
    sections.next += omp_get_num_threads();
    if (section > sections.count) sections.count = section = 0;
    return section;
}

WRAP(GOMP_sections_start, unsigned, (unsigned count))
{
    unsigned first = __real_GOMP_sections_start(count);
    if (!hwm_hooks_checker) return first;
    deal_sections(count, first);
    return next_section();
}

WRAP(GOMP_sections_next, unsigned, (void))
{
    return sections.count ? next_section() : __real_GOMP_sections_next();
}

/* Parallel regions. */

typedef struct region {
    outlined *body;
    void *data;
    unsigned sections; /* of a combined construct */
    bool has_team;
} region;

static void run_region(void *context)
{
    const region *self = context;
    struct sections outer = sections;
    sections.count = 0;
    if (self->has_team) hwm_hooks_checker->enter(omp_get_thread_num());
    if (self->sections && hwm_hooks_checker) deal_sections(self->sections, true);
    self->body(self->data);
    sections = outer;
}

#define LIST(...) __VA_ARGS__

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations. */

#define WRAP_REGION(name, section_count, parameters, arguments)                                    \
    WRAP(name, void, (outlined * body, void *data, unsigned threads, LIST parameters))             \
    {                                                                                              \
        region self = {body, data, section_count, hwm_hooks_checker && hwm_hooks_checker->fork()}; \
        __real_##name(run_region, &self, threads, LIST arguments);                                 \
        if (self.has_team) hwm_hooks_checker->join();                                              \
    }

#define WRAP_RUNTIME_LOOP(name) \
    WRAP_REGION(name, 0, (long start, long end, long step, unsigned flags), (start, end, step, flags))
#define WRAP_LOOP(name)                                                                 \
    WRAP_REGION(name, 0, (long start, long end, long step, long chunk, unsigned flags), \
                (start, end, step, chunk, flags))

#define WRAP_BARRIER(name)                   \
    WRAP(name, void, (void))                 \
    {                                        \
        hwm_hook_event(HWM_BARRIER_REACHED); \
        __real_##name();                     \
        hwm_hook_event(HWM_BARRIER_PASSED);  \
    }

/* For constructs whose order the checker does not follow. */
#define WRAP_UNKNOWN(name, type, parameters, arguments) \
    WRAP(name, type, parameters)                        \
    {                                                   \
        hwm_hook_event(HWM_UNKNOWN_ORDER);              \
        return __real_##name arguments;                 \
    }

#define WRAP_TASKLOOP(name)                                                                                        \
    WRAP_UNKNOWN(name, void,                                                                                       \
                 (outlined * body, void *data, void *copy, long bytes, long alignment, unsigned flags, long tasks, \
                  int priority, long start, long end, long step),                                                  \
                 (body, data, copy, bytes, alignment, flags, tasks, priority, start, end, step))

/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_REGION(GOMP_parallel, 0, (unsigned flags), (flags))
WRAP_REGION(GOMP_parallel_sections, count, (unsigned count, unsigned flags), (count, flags))
WRAP_LOOP(GOMP_parallel_loop_static)
WRAP_LOOP(GOMP_parallel_loop_dynamic)
WRAP_LOOP(GOMP_parallel_loop_guided)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_runtime)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

WRAP_BARRIER(GOMP_barrier)
WRAP_BARRIER(GOMP_loop_end)
WRAP_BARRIER(GOMP_sections_end)

WRAP_UNKNOWN(GOMP_barrier_cancel, bool, (void), ())
WRAP_UNKNOWN(GOMP_loop_end_cancel, bool, (void), ())
WRAP_UNKNOWN(GOMP_parallel_reductions, unsigned, (outlined * body, void *data, unsigned threads, unsigned flags),
             (body, data, threads, flags))
WRAP_UNKNOWN(GOMP_workshare_task_reduction_unregister, void, (bool cancelled), (cancelled))
WRAP_UNKNOWN(GOMP_doacross_post, void, (void *counts), (counts))
WRAP_UNKNOWN(GOMP_doacross_ull_post, void, (void *counts), (counts))
WRAP_TASKLOOP(GOMP_taskloop)
WRAP_TASKLOOP(GOMP_taskloop_ull)

WRAP(GOMP_sections_end_cancel, bool, (void))
{
    sections.count = 0;
    hwm_hook_event(HWM_UNKNOWN_ORDER);
    return __real_GOMP_sections_end_cancel();
}

/* Locks. */

WRAP_VOID(GOMP_critical_start, HWM_LOCK_TAKEN, (void), ())
WRAP_VOID(GOMP_critical_name_start, HWM_LOCK_TAKEN, (void *lock), (lock))
WRAP_VOID(GOMP_atomic_start, HWM_LOCK_TAKEN, (void), ())
WRAP_VOID(GOMP_ordered_start, HWM_LOCK_TAKEN, (void), ())
WRAP_LOCK(GOMP_single_copy_start, void *, (void), ())
WRAP_VOID(GOMP_single_copy_end, HWM_LOCK_TAKEN, (void *data), (data))

/* Tasks. Each gets a header before its data, which says what to run. */

typedef void copier(void *to, void *from);

typedef struct task {
    outlined *body;
    copier *copy; /* may be NULL */
    void *data;
    size_t bytes, offset;
    bool depends;
} task;

static void copy_task(void *to, void *from)
{
    const task *self = from;
    *(task *)to = *self;
    if (self->copy)
        self->copy((char *)to + self->offset, self->data);
    else if (self->bytes)
        memcpy((char *)to + self->offset, self->data, self->bytes);
    hwm_hook_event(HWM_TASK_CREATED);
}

static void run_task(void *context)
{
    const task *self = context;
    hwm_hook_event(HWM_TASK_BEGUN);
    if (self->depends) hwm_hook_event(HWM_TASKS_AWAITED);
    self->body((char *)context + self->offset);
    hwm_hook_event(HWM_TASK_ENDED);
}

/* The library writes a detached task's event to the start of its data, so that must stay in place. */
WRAP(GOMP_task, void,
     (outlined * body, void *data, copier *copy, long bytes, long alignment, bool deferred, unsigned flags,
      void **dependences, int priority, void *event))
{
    enum { DEPENDS = 1 << 3, DETACHED = 1 << 13 };
    if (!hwm_hooks_checker || flags & DETACHED) {
        hwm_hook_event(HWM_UNKNOWN_ORDER);
        __real_GOMP_task(body, data, copy, bytes, alignment, deferred, flags, dependences, priority, event);
        return;
    }
    if (alignment < (long)_Alignof(task)) alignment = _Alignof(task);
    task self = {body, copy, data, bytes, (sizeof self + alignment - 1) / alignment * alignment, flags & DEPENDS};
    __real_GOMP_task(run_task, &self, copy_task, self.offset + bytes, alignment, deferred, flags, dependences, priority,
                     event);
}

WRAP_VOID(GOMP_taskwait, HWM_TASKS_AWAITED, (void), ())
WRAP_VOID(GOMP_taskwait_depend, HWM_TASKS_AWAITED, (void *dependences), (dependences))
WRAP_VOID(GOMP_taskgroup_end, HWM_TASKS_AWAITED, (void), ())
