#include "coll/schedule.h"

#include "p2p/p2p.h"

#include <limits.h>
#include <stdlib.h>

typedef struct hwm_scratch {
    struct hwm_scratch *next;
    max_align_t memory[];
} hwm_scratch;

void hwm_schedule_init(hwm_schedule *schedule, hwm_comm *comm, const hwm_reducer *reducer)
{
    schedule->comm = schedule->owner = comm;
    schedule->reducer = reducer ? *reducer : (hwm_reducer){0};
    schedule->new_comm = NULL;
    schedule->build_error = MPI_SUCCESS;
    schedule->steps = schedule->inline_steps;
    schedule->length = 0;
    schedule->capacity = HWM_INLINE_STEPS;
    schedule->scratch = NULL;
    hwm_comm_retain(comm);
    if (schedule->reducer.op) schedule->reducer.op->object.references++;
}

static void dispose(hwm_schedule *schedule)
{
    for (hwm_step *step = schedule->steps; step < schedule->steps + schedule->length; step++) {
        if (step->kind == HWM_STEP_COPY) hwm_datatype_release(step->source.type);
        hwm_datatype_release(step->data.type);
    }
    if (schedule->steps != schedule->inline_steps) free(schedule->steps);
    while (schedule->scratch) {
        hwm_scratch *scratch = schedule->scratch;
        schedule->scratch = scratch->next;
        free(scratch);
    }
    if (schedule->reducer.op) hwm_op_release(schedule->reducer.op);
    if (schedule->new_comm) hwm_comm_release(schedule->new_comm);
    hwm_comm_release(schedule->owner);
}

static hwm_step *add(hwm_schedule *schedule, int kind, hwm_span data)
{
    if (schedule->length == schedule->capacity) {
        bool first_time = schedule->steps == schedule->inline_steps;
        schedule->capacity *= 4;
        schedule->steps = hwm_reallocate(first_time ? NULL : schedule->steps, schedule->capacity, sizeof(hwm_step));
        if (first_time) memcpy(schedule->steps, schedule->inline_steps, sizeof schedule->inline_steps);
    }
    hwm_step *step = &schedule->steps[schedule->length++];
    step->kind = kind;
    step->data = data;
    hwm_datatype_retain(data.type);
    return step;
}

static void add_message(hwm_schedule *schedule, int kind, hwm_span data, int peer)
{
    if (peer == MPI_PROC_NULL) return;
    hwm_step *step = add(schedule, kind, data);
    step->comm = schedule->comm;
    step->peer = peer;
}

void hwm_schedule_send(hwm_schedule *schedule, hwm_span data, int peer)
{
    if (hwm_span_bytes(data) > 0) add_message(schedule, HWM_STEP_SEND, data, peer);
}

void hwm_schedule_receive(hwm_schedule *schedule, hwm_span data, int peer)
{
    if (hwm_span_bytes(data) > 0) add_message(schedule, HWM_STEP_RECEIVE, data, peer);
}

void hwm_schedule_signal(hwm_schedule *schedule, int to, int from)
{
    add_message(schedule, HWM_STEP_SEND, hwm_span_of_bytes(NULL, 0), to);
    add_message(schedule, HWM_STEP_RECEIVE, hwm_span_of_bytes(NULL, 0), from);
    hwm_schedule_wait(schedule);
}

void hwm_schedule_wait(hwm_schedule *schedule)
{
    add(schedule, HWM_STEP_WAIT, hwm_span_of_bytes(NULL, 0));
}

void hwm_schedule_copy(hwm_schedule *schedule, hwm_span to, hwm_span from)
{
    if (hwm_span_bytes(from) == 0 || (to.base == from.base && to.type == from.type)) return;
    add(schedule, HWM_STEP_COPY, to)->source = from;
    hwm_datatype_retain(from.type);
}

void hwm_schedule_combine(hwm_schedule *schedule, hwm_span left, hwm_span right, hwm_span out)
{
    hwm_step *step = add(schedule, HWM_STEP_COMBINE, out);
    step->left = left.base;
    step->right = right.base;
}

/* Rounding outwards keeps the items aligned, and covers the padding that a user's function may assign with a struct. */
hwm_span hwm_schedule_scratch(hwm_schedule *schedule, hwm_datatype *type, int64_t count)
{
    hwm_true_bounds reach = hwm_datatype_true_bounds(type, count);
    int64_t low = reach.low & -(int64_t)HWM_CACHE_LINE;
    hwm_scratch *scratch = hwm_reallocate(NULL, 1, sizeof *scratch + (reach.high - low) + HWM_CACHE_LINE);
    scratch->next = schedule->scratch;
    schedule->scratch = scratch;
    return (hwm_span){hwm_displace(scratch->memory, -low), count, type};
}

static void record_error(hwm_schedule *schedule, int error)
{
    if (!schedule->error) schedule->error = error;
}

static void copy(hwm_schedule *schedule, hwm_span to, hwm_span from)
{
    int64_t bytes = hwm_span_bytes(from), capacity = hwm_span_bytes(to);
    if (bytes > capacity)
        record_error(schedule, hwm_fail(MPI_ERR_TRUNCATE, "this rank sends itself %lld bytes but has room for %lld",
                                        (long long)bytes, (long long)capacity));
    hwm_span_copy(to, from, hwm_min(bytes, capacity));
}

/* Retires the messages that are done, and returns whether that was all of them. */
static bool retire_messages(hwm_schedule *schedule)
{
    for (; schedule->unfinished < schedule->next; schedule->unfinished++) {
        hwm_step *step = &schedule->steps[schedule->unfinished];
        if (step->kind != HWM_STEP_SEND && step->kind != HWM_STEP_RECEIVE) continue;
        if (!step->request->done) return false;
        hwm_outcome outcome;
        int error = hwm_request_finish(step->request, &outcome);
        if (HWM_UNLIKELY(outcome.excess)) /* the tag would mean nothing to the user */
            hwm_fail(error, "rank %d sends %lld bytes where this rank's counts leave room for %lld: they must agree",
                     outcome.source, (long long)outcome.bytes + outcome.excess, (long long)outcome.bytes);
        record_error(schedule, error);
    }
    return true;
}

static void start_message(const hwm_schedule *schedule, hwm_step *step)
{
    hwm_envelope envelope = hwm_envelope_on(step->comm, HWM_CHANNEL_COLLECTIVE, step->peer, schedule->tag);
    step->request = (step->kind == HWM_STEP_SEND ? hwm_isend : hwm_irecv)(&step->data, &envelope);
}

/* Goes as far as it can without blocking, and returns whether that was the end. If not, the step `unfinished` is a
 * message in flight. An error stops nothing, so that the other ranks do not hang. */
static bool advance(hwm_schedule *schedule)
{
    for (; schedule->next < schedule->length; schedule->next++) {
        hwm_step *step = &schedule->steps[schedule->next];
        switch (step->kind) {
        case HWM_STEP_SEND:
        case HWM_STEP_RECEIVE: start_message(schedule, step); break;
        case HWM_STEP_COPY: copy(schedule, step->data, step->source); break;
        case HWM_STEP_COMBINE:
            hwm_combine(&schedule->reducer, step->left, step->right, step->data.base, step->data.count);
            break;
        case HWM_STEP_WAIT:
            if (!retire_messages(schedule)) return false;
        }
    }
    return retire_messages(schedule);
}

static void rewind_to_start(hwm_schedule *schedule)
{
    schedule->next = schedule->unfinished = 0;
    schedule->error = schedule->build_error;
}

static hwm_request *awaited(const hwm_schedule *schedule)
{
    return schedule->steps[schedule->unfinished].request;
}

/* Each form counts its own calls. Persistent ones run among any later ones, and programs that other MPIs accept start a
 * non-blocking one before a blocking one on some ranks and after it on others. */
enum { BLOCKING, NONBLOCKING, PERSISTENT };

static void take_tag(hwm_schedule *schedule, unsigned form)
{
    schedule->tag = (int)((4 * schedule->owner->schedules[form]++ + form) & INT_MAX);
}

int hwm_schedule_run(hwm_schedule *schedule)
{
    take_tag(schedule, BLOCKING);
    rewind_to_start(schedule);
    while (!advance(schedule)) HWM_WAIT_FOR(awaited(schedule)->done, hwm_depend_on_request(awaited(schedule)));
    dispose(schedule);
    return schedule->error;
}

static void advance_request(hwm_schedule *schedule)
{
    if (advance(schedule))
        hwm_request_complete(schedule->request, schedule->error);
    else
        hwm_task_await_request(&schedule->task, awaited(schedule));
}

static bool advance_task(hwm_task *task)
{
    hwm_task_remove(task);
    advance_request(HWM_CONTAINER(task, hwm_schedule, task));
    return true;
}

static int start_request(hwm_request *request)
{
    rewind_to_start(request->state);
    advance_request(request->state);
    return MPI_SUCCESS;
}

static int destroy_request(hwm_request *request)
{
    dispose(request->state);
    free(request->state);
    return MPI_SUCCESS;
}

static void explain_request(const hwm_request *request)
{
    hwm_depend_on_request(awaited(request->state));
}

hwm_request *hwm_schedule_request(hwm_schedule *schedule, bool persistent)
{
    static const hwm_request_type type = {
        .start = start_request, .destroy = destroy_request, .explain = explain_request};
    take_tag(schedule, persistent ? PERSISTENT : NONBLOCKING);
    schedule->task.advance = advance_task;
    schedule->request =
        (persistent ? hwm_request_create_persistent : hwm_request_create)(&type, schedule->owner, schedule);
    if (!persistent) start_request(schedule->request);
    return schedule->request;
}
