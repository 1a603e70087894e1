#include "io/shared_pointer.h"

#include "coll/coll.h"
#include "coll/collective.h"
#include "io/messages.h"

#include <sys/mman.h>

static void await_question(hwm_shared_pointer *pointer)
{
    hwm_task_await_message(&pointer->task, hwm_file_envelope(pointer->comm, 0, HWM_TAG_POINTER_STEP).context);
}

static bool serve(hwm_task *task)
{
    hwm_shared_pointer *pointer = HWM_CONTAINER(task, hwm_shared_pointer, task);
    hwm_envelope anyone = hwm_file_envelope(pointer->comm, MPI_ANY_SOURCE, HWM_TAG_POINTER_STEP);
    hwm_span step = hwm_span_of_bytes(&pointer->step, sizeof pointer->step);
    if (!pointer->question && hwm_iprobe(&anyone, &(hwm_outcome){0})) pointer->question = hwm_irecv(&step, &anyone);
    if (!pointer->question) {
        hwm_task_remove(task);
        await_question(pointer);
    }
    if (!pointer->question || !pointer->question->done || !hwm_retire(&pointer->answer)) return false;
    pointer->value = atomic_fetch_add(pointer->counter, pointer->step);
    pointer->answer = hwm_file_isend(pointer->comm, hwm_span_of_bytes(&pointer->value, sizeof pointer->value),
                                     pointer->question->outcome.source, HWM_TAG_POINTER_VALUE);
    return hwm_retire(&pointer->question);
}

static void map_counter(hwm_shared_pointer *pointer)
{
    pointer->counter = hwm_shared_map(pointer->key, sizeof *pointer->counter, NULL);
    if (!pointer->counter) hwm_die("cannot map a file's shared pointer");
}

static void keep_counter(hwm_shared_pointer *pointer, int64_t start)
{
    pointer->counter = &pointer->own;
    if (pointer->comm->size > 1) pointer->key = hwm_shared_create(sizeof *pointer->counter);
    if (pointer->key) map_counter(pointer);
    hwm_shared_pointer_set(pointer, start);
    pointer->task.advance = serve;
    await_question(pointer);
}

int64_t hwm_shared_pointer_create(hwm_shared_pointer *pointer, hwm_comm *comm, int64_t start)
{
    *pointer = (hwm_shared_pointer){.comm = comm};
    if (comm->rank == 0) keep_counter(pointer, start);
    uint64_t facts[] = {pointer->key, start};
    hwm_bcast(comm, facts, sizeof facts, 0);
    if (comm->rank != 0 && hwm_shares_memory(comm->group->world_ranks[0])) {
        pointer->key = facts[0];
        if (pointer->key) map_counter(pointer);
    }
    return (int64_t)facts[1];
}

void hwm_shared_pointer_destroy(hwm_shared_pointer *pointer)
{
    if (pointer->comm->rank == 0) hwm_task_remove(&pointer->task);
    if (pointer->answer) hwm_request_finish(pointer->answer, NULL);
    if (!pointer->key) return;
    munmap((void *)pointer->counter, sizeof *pointer->counter);
    if (pointer->comm->rank == 0) hwm_shared_destroy(pointer->key, sizeof *pointer->counter);
}

/* Both messages start under the lock, so the answers to several threads arrive in the order of their receives. */
int64_t hwm_shared_pointer_add(hwm_shared_pointer *pointer, int64_t step)
{
    if (pointer->counter) return atomic_fetch_add(pointer->counter, step);
    int64_t value = 0;
    hwm_request *answer =
        hwm_file_irecv(pointer->comm, hwm_span_of_bytes(&value, sizeof value), 0, HWM_TAG_POINTER_VALUE);
    hwm_request_finish(hwm_file_isend(pointer->comm, hwm_span_of_bytes(&step, sizeof step), 0, HWM_TAG_POINTER_STEP),
                       NULL);
    hwm_request_finish(answer, NULL);
    return value;
}

/* Once the last rank has its sum, all have entered the call, and so have finished their earlier accesses. */
int64_t hwm_shared_pointer_add_in_order(hwm_shared_pointer *pointer, int64_t step)
{
    hwm_comm *comm = pointer->comm;
    uint64_t through = step, start = 0;
    hwm_span sum = {(char *)&through, 1, hwm_datatype_find(MPI_UINT64_T)};
    hwm_collective scan = {.comm = comm, .send.first = sum, .receive.first = sum, .in_place = true};
    hwm_reducer_init(&scan.reducer, &hwm_ops[HWM_SUM], sum.type);
    hwm_collective_run(&hwm_scan_kind, &scan);
    if (comm->rank == comm->size - 1) start = hwm_shared_pointer_add(pointer, (int64_t)through);
    hwm_bcast(comm, &start, sizeof start, comm->size - 1);
    return (int64_t)(start + through - step);
}
