#include "check/collective_match.h"

#include "check/buffering.h"
#include "object/op.h"
#include "p2p/p2p.h"
#include "p2p/pool.h"
#include "p2p/progress.h"
#include "p2p/quiescence.h"

#include <limits.h>
#include <stdlib.h>

/* The leader's state for one collective call. Its own group's members come first, and it is the first of those. */
typedef struct comparison {
    hwm_task task;
    hwm_comm *comm;
    int tag, count, arrived;
    bool answers;  /* the call is blocking */
    bool differ;   /* the ranks are in different functions */
    bool released; /* from its hold */
    struct member {
        hwm_call_record *record;
        hwm_request *arrival;
    } members[];
} comparison;

static size_t record_bytes(int width)
{
    return sizeof(hwm_call_record) + 2 * (size_t)width * sizeof(hwm_signature);
}

hwm_call_record *hwm_call_record_create(int width)
{
    hwm_call_record *record = hwm_allocate(1, record_bytes(width));
    record->site = hwm_rank_site_here();
    record->root = record->op = HWM_UNSTATED;
    record->width = width;
    return record;
}

/* The forms with large counts, and with hints, match the plain ones. */
static size_t stem_length(const char *name)
{
    const char *hints = strstr(name, "_with_info");
    size_t length = strlen(name);
    return hints ? (size_t)(hints - name) : strcmp(name + length - 2, "_c") == 0 ? length - 2 : length;
}

static const char *op_name(int op)
{
    return op < HWM_USER_OP    ? hwm_ops[op].name
           : op == HWM_USER_OP ? "a non-commutative user's one"
                               : "a commutative user's one";
}

/* With other amounts of data, the ranks would disagree on their messages. */
static void stop_unless_equally_long(hwm_signature first, hwm_signature second)
{
    if (first.bytes != second.bytes) hwm_report_stop(HWM_FINDING_COLLECTIVE);
}

static hwm_finding_kind kind_of_mismatch(hwm_signature first, hwm_signature second)
{
    return first.bytes == second.bytes ? HWM_FINDING_SIGNATURE : HWM_FINDING_COLLECTIVE;
}

/* Returns whether both are the same function. */
static bool compare_calls(const hwm_comm *comm, const hwm_call_record *ours, const hwm_call_record *theirs)
{
    const char *name = hwm_rank_site_name(ours->site), *other = hwm_rank_site_name(theirs->site);
    if (stem_length(name) != stem_length(other) || strncmp(name, other, stem_length(name)) != 0) {
        HWM_REPORT_FATAL(HWM_FINDING_COLLECTIVE, ours->site, theirs->site,
                         "collectives differ in order: at this point on %s comes %s",
                         *comm->name ? comm->name : "the communicator", hwm_rank_site_text(theirs->site).text);
        return false;
    }
    if (ours->assertions != theirs->assertions)
        HWM_REPORT_FATAL(
            HWM_FINDING_ASSERTION, ours->site, theirs->site, "%s must be asserted by all ranks or none, but %s differs",
            (ours->assertions ^ theirs->assertions) & MPI_MODE_NOPRECEDE ? "MPI_MODE_NOPRECEDE" : "MPI_MODE_NOSUCCEED",
            hwm_rank_site_text(theirs->site).text);
    return true;
}

static void compare_arguments(const comparison *all)
{
    const hwm_call_record *rooted = NULL, *combining = NULL;
    for (int i = 0; i < all->count; i++) {
        const hwm_call_record *record = all->members[i].record;
        if (!rooted && record->root != HWM_UNSTATED) rooted = record;
        if (!combining && record->op != HWM_UNSTATED) combining = record;
        if (record->root != HWM_UNSTATED && record->root != rooted->root)
            HWM_REPORT_FATAL(HWM_FINDING_COLLECTIVE, rooted->site, record->site,
                             "the root is rank %d of MPI_COMM_WORLD, but in %s it is rank %d", rooted->root,
                             hwm_rank_site_text(record->site).text, record->root);
        if (record->op != HWM_UNSTATED && record->op != combining->op)
            HWM_REPORT(HWM_FINDING_COLLECTIVE, combining->site, record->site, "the operation is %s, but in %s it is %s",
                       op_name(combining->op), hwm_rank_site_text(record->site).text, op_name(record->op));
    }
}

static void compare_operands(const hwm_call_record *ours, const hwm_call_record *theirs)
{
    for (int block = 0; block < ours->width; block++) {
        hwm_signature first = ours->signatures[block], second = theirs->signatures[block];
        if (hwm_signatures_match(first, second)) continue;
        HWM_REPORT(kind_of_mismatch(first, second), ours->site, theirs->site, "it reduces %s, but %s reduces %s",
                   hwm_signature_text(first).text, hwm_rank_site_text(theirs->site).text,
                   hwm_signature_text(second).text);
        stop_unless_equally_long(first, second);
    }
}

/* `peer` is a member's index; records are indexed by the rank in that peer's own group. */
static hwm_signature signature_for(const comparison *all, int member, int peer, bool received)
{
    const hwm_call_record *record = all->members[member].record;
    int rank = peer < all->comm->size ? peer : peer - all->comm->size;
    return record->signatures[(received ? record->width : 0) + (record->width > 1 ? rank : 0)];
}

static void compare_messages(const comparison *all, int sender)
{
    int own = all->comm->size;
    for (int receiver = 0; receiver < all->count; receiver++) {
        const hwm_call_record *record = all->members[receiver].record;
        if (!record->receives || (all->comm->is_inter && (sender < own) == (receiver < own))) continue;
        hwm_signature sent = signature_for(all, sender, receiver, false),
                      wanted = signature_for(all, receiver, sender, true);
        if (hwm_signatures_match(sent, wanted)) continue;
        hwm_rank_site from = all->members[sender].record->site;
        HWM_REPORT(kind_of_mismatch(sent, wanted), record->site, from, "it expects %s from rank %d, but %s sends it %s",
                   hwm_signature_text(wanted).text, from.rank, hwm_rank_site_text(from).text,
                   hwm_signature_text(sent).text);
        stop_unless_equally_long(sent, wanted);
    }
}

static void compare_data(const comparison *all)
{
    const hwm_call_record *first = NULL;
    for (int i = 0; i < all->count; i++) {
        const hwm_call_record *record = all->members[i].record;
        if (!record->sends) continue;
        if (!first) first = record;
        if (record->reduces)
            compare_operands(first, record);
        else
            compare_messages(all, i);
    }
}

/* Returns whether all records have arrived. The record of a different collective may be truncated, but its name is
 * compared first. */
static bool gather(comparison *all)
{
    for (; all->arrived < all->count; all->arrived++) {
        const struct member *next = &all->members[all->arrived];
        if (!next->arrival->done) return false;
        hwm_request_release(next->arrival);
        all->differ |= !compare_calls(all->comm, all->members[0].record, next->record);
    }
    return true;
}

static hwm_envelope envelope_of(hwm_comm *comm, int member, int tag)
{
    if (member >= comm->size) return hwm_envelope_on(comm, HWM_CHANNEL_CHECK, member - comm->size, tag);
    return hwm_envelope_on(comm->is_inter ? comm->local : comm, HWM_CHANNEL_CHECK, member, tag);
}

static void conclude(comparison *all)
{
    if (!all->differ) {
        compare_arguments(all);
        compare_data(all);
    }
    if (all->released) hwm_report_early_collective(all->members[0].record->site);
    hwm_span nothing = hwm_span_of_bytes(NULL, 0);
    for (int i = 1; all->answers && i < all->count; i++) {
        hwm_envelope to = envelope_of(all->comm, i, all->tag);
        hwm_request_release(hwm_isend(&nothing, &to));
    }
    for (int i = 0; i < all->count; i++) free(all->members[i].record);
    hwm_comm_release(all->comm);
    free(all);
}

static void gather_later(comparison *all)
{
    if (gather(all))
        conclude(all);
    else
        hwm_task_await_request(&all->task, all->members[all->arrived].arrival);
}

static bool resume_gathering(hwm_task *task)
{
    hwm_task_remove(task);
    gather_later(HWM_CONTAINER(task, comparison, task));
    return true;
}

/* How a call waits for the other ranks. */
typedef struct waiting {
    bool waits;
    hwm_hold hold;
} waiting;

static void depend_on(waiting *wait, const hwm_request *request)
{
    hwm_depend_on_hold(&wait->hold);
    hwm_depend_on_request(request);
}

static void lead(hwm_comm *comm, hwm_call_mode mode, waiting *wait, hwm_call_record *record, int tag)
{
    int count = comm->size + (comm->is_inter ? comm->peers->size : 0);
    int widest = comm->size > comm->peers->size ? comm->size : comm->peers->size;
    size_t capacity = record_bytes(record->width > 1 || comm->is_inter ? widest : 1);
    comparison *all = hwm_allocate(1, sizeof *all + count * sizeof *all->members);
    *all = (comparison){.task.advance = resume_gathering,
                        .comm = comm,
                        .tag = tag,
                        .count = count,
                        .arrived = 1,
                        .answers = mode == HWM_BLOCKING};
    hwm_comm_retain(comm);
    all->members[0].record = record;
    for (int i = 1; i < count; i++) {
        hwm_span space = hwm_span_of_bytes(all->members[i].record = hwm_allocate(1, capacity), capacity);
        hwm_envelope from = envelope_of(comm, i, tag);
        all->members[i].arrival = hwm_irecv(&space, &from);
    }
    HWM_WAIT_FOR(!wait->waits || gather(all) || wait->hold.released,
                 depend_on(wait, all->members[all->arrived].arrival));
    all->released = wait->hold.proven;
    gather_later(all);
}

static int end_late_answer(hwm_request *answer)
{
    hwm_report_early_collective(*(hwm_rank_site *)answer->state);
    free(answer->state);
    return MPI_SUCCESS;
}

static void await_answer(waiting *wait, const hwm_envelope *leader)
{
    static const hwm_request_type late = {.destroy = end_late_answer};
    hwm_span nothing = hwm_span_of_bytes(NULL, 0);
    hwm_request *answer = hwm_irecv(&nothing, leader);
    HWM_WAIT_FOR(!wait->waits || answer->done || wait->hold.released, depend_on(wait, answer));
    if (!wait->hold.proven) {
        hwm_request_release(answer);
        return;
    }
    hwm_rank_site *site = hwm_allocate(1, sizeof *site);
    *site = hwm_rank_site_here();
    hwm_request_adopt(answer, &late, site);
}

void hwm_match_collective(hwm_comm *comm, hwm_call_mode mode, bool may_return_early, hwm_call_record *record)
{
    int tag = (int)(comm->checked_calls++ & INT_MAX);
    waiting wait = {.waits = mode == HWM_BLOCKING && (!may_return_early || hwm_is_held_at(record->site.caller)),
                    .hold = {.kind = HWM_HOLD_COLLECTIVE, .site = record->site}};
    if (wait.waits && may_return_early) hwm_hold_begin(&wait.hold);
    bool led_here = comm->group->world_ranks[0] <= comm->peers->world_ranks[0];
    if (led_here && comm->rank == 0) {
        lead(comm, mode, &wait, record, tag);
    } else {
        hwm_envelope leader = envelope_of(comm, led_here ? 0 : comm->size, tag);
        hwm_span bytes = hwm_span_of_bytes(record, (int64_t)record_bytes(record->width));
        hwm_request_release_with(hwm_isend(&bytes, &leader), record);
        if (mode == HWM_BLOCKING) await_answer(&wait, &leader);
    }
    hwm_hold_end(&wait.hold);
}
