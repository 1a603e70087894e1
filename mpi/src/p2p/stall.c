#include "p2p/stall.h"

#include "boot/boot.h"
#include "transport/shared.h"
#include "util/timer_thread.h"

#include <stdio.h>

/* The census has the round in its high half, and these in its low half. */
enum { ANSWERS = 0xffffff, STIRRED = 1 << 24, TESTIFYING = 1 << 25 };

/* What this rank's threads have done in a round. */
typedef struct tally {
    uint32_t round;
    int waits;
    bool changed, answered;
    bool complete;  /* at the answer, the waits were all the threads that matter */
    uint64_t stirs; /* at the answer */
} tally;

_Atomic int hwm_open_generalised_requests;
uint64_t hwm_stirs;

static const hwm_stall_handlers *handlers;
static bool concurrent;
static tally current, previous;
static hwm_wants wants;
static _Thread_local uint64_t census_before_look;
static _Thread_local uint32_t asked_in;

void hwm_stall_watch(const hwm_stall_handlers *new_handlers, bool threads_are_concurrent)
{
    handlers = new_handlers;
    concurrent = threads_are_concurrent;
}

static void add(hwm_want want)
{
    if (wants.count < HWM_MAX_WANTS) wants.kept[wants.count] = want;
    wants.count++;
}

void hwm_want_rank(hwm_want_kind kind, hwm_comm *comm, int rank, int tag)
{
    add((hwm_want){.kind = kind, .envelope = {.comm = comm, .rank = rank, .tag = tag}});
}

void hwm_want_request(const hwm_request *request)
{
    if (!request || request->done) return;
    if (request->type->explain) request->type->explain(request);
    const hwm_transfer *transfer = &request->transfer;
    if (transfer->stage != HWM_STAGE_POSTED && transfer->stage != HWM_STAGE_OFFERED) return;
    hwm_context channel = transfer->envelope.context - transfer->envelope.comm->context;
    hwm_want_kind kind = channel != HWM_CHANNEL_USER           ? HWM_WANT_COLLECTIVE
                         : transfer->stage == HWM_STAGE_POSTED ? HWM_WANT_RECEIVE
                                                               : HWM_WANT_SEND;
    add((hwm_want){kind, transfer->envelope, request});
}

void hwm_want_requests(int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) hwm_want_request(hwm_object_find(handles[i], HWM_KIND_REQUEST));
}

/* A wait that names nothing, as for a buffer to drain, is for some of the transfers that the library has adopted. */
static void want_adopted_transfers(void)
{
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++) {
        const hwm_object *object = hwm_handles.objects[index];
        if (object && object->kind == HWM_KIND_REQUEST && ((const hwm_request *)object)->abandoned)
            hwm_want_request((const hwm_request *)object);
    }
}

/* How many threads have to be in waits for this rank to be blocked; 0 if that cannot be told. */
static int threads_that_matter(void)
{
    if (!concurrent && !hwm_open_generalised_requests) return 1;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return 0;
    int threads = 0;
    for (char line[256]; fgets(line, sizeof line, status) && sscanf(line, "Threads: %d", &threads) != 1;) continue;
    fclose(status);
    return threads ? threads - hwm_internal_threads : 0;
}

/* From 2, so that the 0 of a new wait is neither a round nor the one before. */
static uint32_t round_of(uint64_t census)
{
    return (uint32_t)(census >> 32) + 2;
}

void hwm_stall_read_round(void)
{
    if (handlers) census_before_look = atomic_load(&hwm_shared_globals()->census);
}

static void give_answer(bool still)
{
    _Atomic uint64_t *census = &hwm_shared_globals()->census;
    if (!still) atomic_fetch_or(census, STIRRED);
    uint64_t word = atomic_fetch_add(census, 1) + 1;
    if ((int)(word & ANSWERS) < hwm_this_job.size) return;
    if ((word & (STIRRED | TESTIFYING)) == TESTIFYING) handlers->report();
    atomic_store(census, ((word >> 32) + 1) << 32 | (word & STIRRED ? 0 : TESTIFYING));
}

bool hwm_stall_answer(uint32_t *counted_in)
{
    uint32_t round = round_of(census_before_look);
    if (!handlers || round != round_of(atomic_load(&hwm_shared_globals()->census))) return false;
    if (current.round != round) {
        previous = current;
        current = (tally){.round = round};
    }
    if (current.answered) return false;
    if (*counted_in != round) {
        bool same_wait = *counted_in == round - 1;
        if (same_wait && census_before_look & TESTIFYING) {
            if (asked_in != round) {
                asked_in = round;
                wants.count = 0;
                return true;
            }
            if (wants.count == 0) want_adopted_transfers();
            handlers->testify(current.waits, &wants);
        }
        *counted_in = round;
        current.changed |= !same_wait;
        current.waits++;
    }
    int threads = threads_that_matter();
    if (threads <= 0 || current.waits < threads) return false;
    current.answered = true;
    current.complete = current.waits == threads;
    current.stirs = hwm_stirs;
    give_answer(!current.changed && previous.complete && current.waits == previous.waits &&
                current.stirs == previous.stirs);
    return false;
}
