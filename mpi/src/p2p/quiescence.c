#include "p2p/quiescence.h"

#include "boot/boot.h"
#include "transport/shared.h"
#include "util/timer_thread.h"

#include <stdio.h>

/* The shared state word has the round in its high half, and these in its low half. */
enum { VOTES = 0xffffff, ACTIVE = 1 << 24, RECORDING = 1 << 25 };

/* What this rank's threads have done in a round. */
typedef struct round_state {
    uint32_t round;
    int waits;
    bool changed, voted;
    bool complete;     /* at the vote, every thread that could end a wait was in one */
    uint64_t activity; /* at the vote */
} round_state;

_Atomic int hwm_open_generalised_requests;
uint64_t hwm_activity_count, hwm_abstentions;

static const hwm_quiescence_handlers *handlers;
static bool concurrent;
static round_state current, previous;
static hwm_dependencies dependencies;
static _Thread_local uint64_t state_before_poll;
static _Thread_local uint32_t asked_round;

void hwm_quiescence_start(const hwm_quiescence_handlers *new_handlers, bool threads_are_concurrent)
{
    handlers = new_handlers;
    concurrent = threads_are_concurrent;
}

void hwm_depend_on(hwm_dependency dependency)
{
    if (dependencies.count < HWM_MAX_DEPENDENCIES) dependencies.kept[dependencies.count] = dependency;
    dependencies.count++;
}

void hwm_depend_on_rank(hwm_dependency_kind kind, hwm_comm *comm, int rank, int tag)
{
    hwm_depend_on((hwm_dependency){.kind = kind, .envelope = {.comm = comm, .rank = rank, .tag = tag}});
}

void hwm_depend_on_request(const hwm_request *request)
{
    if (!request || request->done) return;
    if (request->type->explain) request->type->explain(request);
    const hwm_transfer *transfer = &request->transfer;
    if (transfer->stage != HWM_STAGE_POSTED && transfer->stage != HWM_STAGE_RTS_SENT) return;
    hwm_context channel = transfer->envelope.context - transfer->envelope.comm->context;
    hwm_dependency_kind kind = channel != HWM_CHANNEL_USER           ? HWM_WAITS_FOR_COLLECTIVE
                               : transfer->stage == HWM_STAGE_POSTED ? HWM_WAITS_FOR_RECEIVE
                                                                     : HWM_WAITS_FOR_SEND;
    hwm_depend_on((hwm_dependency){kind, transfer->envelope, .bytes = hwm_span_bytes(transfer->data),
                                   .synchronous = transfer->mode == HWM_SEND_SYNCHRONOUS});
}

void hwm_depend_on_requests(int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) hwm_depend_on_request(hwm_object_find(handles[i], HWM_KIND_REQUEST));
}

/* A wait with no stated dependency, as for a buffer to drain, depends on the sends and receives that the library has
 * adopted. */
static void depend_on_adopted_transfers(void)
{
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++) {
        const hwm_object *object = hwm_handles.objects[index];
        if (object && object->kind == HWM_KIND_REQUEST && ((const hwm_request *)object)->abandoned)
            hwm_depend_on_request((const hwm_request *)object);
    }
}

/* How many threads have to be in waits for this rank to be blocked; 0 if that cannot be told. */
static int threads_required(void)
{
    if (!concurrent && !hwm_open_generalised_requests) return 1;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return 0;
    int threads = 0;
    for (char line[256]; fgets(line, sizeof line, status) && sscanf(line, "Threads: %d", &threads) != 1;) continue;
    fclose(status);
    return threads ? threads - hwm_internal_threads : 0;
}

/* Rounds count from 2, so that a new wait's 0 equals neither the current round nor the previous one. */
static uint32_t round_of(uint64_t state)
{
    return (uint32_t)(state >> 32) + 2;
}

void hwm_quiescence_read_round(void)
{
    if (handlers) state_before_poll = atomic_load(&hwm_shared_globals()->quiescence);
}

static void cast_vote(bool idle)
{
    _Atomic uint64_t *state = &hwm_shared_globals()->quiescence;
    if (!idle) atomic_fetch_or(state, ACTIVE);
    uint64_t word = atomic_fetch_add(state, 1) + 1;
    if ((int)(word & VOTES) < hwm_this_job.size) return;
    if ((word & (ACTIVE | RECORDING)) == RECORDING) handlers->report();
    atomic_store(state, ((word >> 32) + 1) << 32 | (word & (ACTIVE | RECORDING) ? 0 : RECORDING));
}

bool hwm_quiescence_vote(uint32_t *counted_round)
{
    uint32_t round = round_of(state_before_poll);
    hwm_abstentions += !handlers;
    if (!handlers || round != round_of(atomic_load(&hwm_shared_globals()->quiescence))) return false;
    if (current.round != round) {
        previous = current;
        current = (round_state){.round = round};
    }
    if (current.voted) return false;
    if (*counted_round != round) {
        bool same_wait = *counted_round == round - 1;
        if (same_wait && state_before_poll & RECORDING) {
            if (asked_round != round) {
                asked_round = round;
                dependencies.count = 0;
                return true;
            }
            if (dependencies.count == 0) depend_on_adopted_transfers();
            handlers->record_wait(current.waits, &dependencies);
        }
        *counted_round = round;
        current.changed |= !same_wait;
        current.waits++;
    }
    int threads = threads_required();
    hwm_abstentions = threads <= 0 || current.waits < threads ? hwm_abstentions + 1 : 0;
    if (hwm_abstentions) return false;
    current.voted = true;
    current.complete = current.waits == threads;
    current.activity = hwm_activity_count;
    cast_vote(!current.changed && previous.complete && current.waits == previous.waits &&
              current.activity == previous.activity);
    return false;
}
