#include "check/agreement.h"

#include "object/op.h"
#include "p2p/p2p.h"
#include "p2p/pool.h"
#include "p2p/progress.h"
#include "p2p/quiescence.h"
#include "util/clock.h"

#include <limits.h>
#include <stdlib.h>

/* The leader's view of one call. Its own group's members come first, and it is the first of those. */
typedef struct meeting {
    hwm_task task;
    hwm_comm *comm;
    int count, arrived;
    struct member {
        hwm_call_note *note;
        hwm_request *arrival;
    } members[];
} meeting;

static _Thread_local int64_t meeting_time;

int64_t hwm_take_meeting_time(void)
{
    int64_t time = meeting_time;
    meeting_time = 0;
    return time;
}

static size_t note_bytes(int width)
{
    return sizeof(hwm_call_note) + 2 * (size_t)width * sizeof(hwm_signature);
}

hwm_call_note *hwm_call_note_create(int width)
{
    hwm_call_note *note = hwm_allocate(1, note_bytes(width));
    note->mark = hwm_mark_here();
    note->root = note->op = HWM_UNSTATED;
    note->width = width;
    return note;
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

static void compare_calls(const hwm_comm *comm, const hwm_call_note *ours, const hwm_call_note *theirs)
{
    const char *name = hwm_mark_name(ours->mark), *other = hwm_mark_name(theirs->mark);
    if (stem_length(name) != stem_length(other) || strncmp(name, other, stem_length(name)) != 0)
        hwm_report_error(ours->mark, "collectives differ in order: at this point on %s comes %s",
                         *comm->name ? comm->name : "the communicator", hwm_mark_text(theirs->mark).text);
    if (ours->assertions != theirs->assertions)
        hwm_report_error(ours->mark, "%s must be asserted by all ranks or none, but %s differs",
                         (ours->assertions ^ theirs->assertions) & MPI_MODE_NOPRECEDE ? "MPI_MODE_NOPRECEDE"
                                                                                      : "MPI_MODE_NOSUCCEED",
                         hwm_mark_text(theirs->mark).text);
}

static void compare_arguments(const meeting *all)
{
    const hwm_call_note *rooted = NULL, *combining = NULL;
    for (int i = 0; i < all->count; i++) {
        const hwm_call_note *note = all->members[i].note;
        if (!rooted && note->root != HWM_UNSTATED) rooted = note;
        if (!combining && note->op != HWM_UNSTATED) combining = note;
        if (note->root != HWM_UNSTATED && note->root != rooted->root)
            hwm_report_error(rooted->mark, "the root is rank %d of MPI_COMM_WORLD, but in %s it is rank %d",
                             rooted->root, hwm_mark_text(note->mark).text, note->root);
        if (note->op != HWM_UNSTATED && note->op != combining->op)
            hwm_report_error(combining->mark, "the operation is %s, but in %s it is %s", op_name(combining->op),
                             hwm_mark_text(note->mark).text, op_name(note->op));
    }
}

static void compare_operands(const hwm_call_note *ours, const hwm_call_note *theirs)
{
    for (int block = 0; block < ours->width; block++)
        if (!hwm_signatures_match(ours->signatures[block], theirs->signatures[block]))
            hwm_report_error(ours->mark, "it reduces %s, but %s reduces %s",
                             hwm_signature_text(ours->signatures[block]).text, hwm_mark_text(theirs->mark).text,
                             hwm_signature_text(theirs->signatures[block]).text);
}

/* What `member` calls `peer` is its rank in its own group. */
static hwm_signature signature_for(const meeting *all, int member, int peer, bool received)
{
    const hwm_call_note *note = all->members[member].note;
    int rank = peer < all->comm->size ? peer : peer - all->comm->size;
    return note->signatures[(received ? note->width : 0) + (note->width > 1 ? rank : 0)];
}

static void compare_messages(const meeting *all, int sender)
{
    int own = all->comm->size;
    for (int receiver = 0; receiver < all->count; receiver++) {
        const hwm_call_note *note = all->members[receiver].note;
        if (!note->receives || (all->comm->is_inter && (sender < own) == (receiver < own))) continue;
        hwm_signature sent = signature_for(all, sender, receiver, false),
                      wanted = signature_for(all, receiver, sender, true);
        if (!hwm_signatures_match(sent, wanted))
            hwm_report_error(note->mark, "it expects %s from rank %d, but %s sends it %s",
                             hwm_signature_text(wanted).text, all->members[sender].note->mark.rank,
                             hwm_mark_text(all->members[sender].note->mark).text, hwm_signature_text(sent).text);
    }
}

static void compare_data(const meeting *all)
{
    const hwm_call_note *first = NULL;
    for (int i = 0; i < all->count; i++) {
        const hwm_call_note *note = all->members[i].note;
        if (!note->sends) continue;
        if (!first) first = note;
        if (note->reduces)
            compare_operands(first, note);
        else
            compare_messages(all, i);
    }
}

/* Returns whether all notes are in. Another call's note may be cut short, but is refused by its name. */
static bool gather(meeting *all)
{
    for (; all->arrived < all->count; all->arrived++) {
        const struct member *next = &all->members[all->arrived];
        if (!next->arrival->done) return false;
        hwm_request_release(next->arrival);
        compare_calls(all->comm, all->members[0].note, next->note);
    }
    return true;
}

static void conclude(meeting *all)
{
    compare_arguments(all);
    compare_data(all);
    for (int i = 0; i < all->count; i++) free(all->members[i].note);
    hwm_comm_release(all->comm);
    free(all);
}

static bool advance(hwm_task *task)
{
    meeting *all = HWM_CONTAINER(task, meeting, task);
    if (!gather(all)) return false;
    hwm_task_remove(task);
    conclude(all);
    return true;
}

static hwm_envelope envelope_of(hwm_comm *comm, int member, int tag)
{
    if (member >= comm->size) return hwm_envelope_on(comm, HWM_CHANNEL_CHECK, member - comm->size, tag);
    return hwm_envelope_on(comm->is_inter ? comm->local : comm, HWM_CHANNEL_CHECK, member, tag);
}

static int free_state(hwm_request *send)
{
    free(send->state);
    return MPI_SUCCESS;
}

void hwm_send_and_free(void *memory, size_t bytes, const hwm_envelope *to)
{
    static const hwm_request_type freeing = {.destroy = free_state};
    hwm_span data = hwm_span_of_bytes(memory, bytes);
    hwm_request_adopt(hwm_isend(&data, to), &freeing, memory);
}

static void lead(hwm_comm *comm, hwm_manner manner, hwm_call_note *note, int tag)
{
    int count = comm->size + (comm->is_inter ? comm->peers->size : 0);
    int widest = comm->size > comm->peers->size ? comm->size : comm->peers->size;
    size_t room = note_bytes(note->width > 1 || comm->is_inter ? widest : 1);
    meeting *all = hwm_allocate(1, sizeof *all + count * sizeof *all->members);
    *all = (meeting){.task.advance = advance, .comm = comm, .count = count, .arrived = 1};
    hwm_comm_retain(comm);
    all->members[0].note = note;
    for (int i = 1; i < count; i++) {
        hwm_span space = hwm_span_of_bytes(all->members[i].note = hwm_allocate(1, room), room);
        hwm_envelope from = envelope_of(comm, i, tag);
        all->members[i].arrival = hwm_irecv(&space, &from);
    }
    if (manner != HWM_BLOCKING) {
        hwm_task_add(&all->task);
        return;
    }
    HWM_WAIT_FOR(gather(all), hwm_depend_on_request(all->members[all->arrived].arrival));
    conclude(all);
    meeting_time = hwm_nanoseconds();
    hwm_span answer = hwm_span_of_bytes(&meeting_time, sizeof meeting_time);
    for (int i = 1; i < count; i++) {
        hwm_envelope to = envelope_of(comm, i, tag);
        hwm_send(&answer, &to, HWM_SEND_STANDARD);
    }
}

void hwm_agree(hwm_comm *comm, hwm_manner manner, hwm_call_note *note)
{
    int tag = (int)(comm->checked_calls++ & INT_MAX);
    bool led_here = comm->group->world_ranks[0] <= comm->peers->world_ranks[0];
    if (led_here && comm->rank == 0) {
        lead(comm, manner, note, tag);
        return;
    }
    hwm_envelope leader = envelope_of(comm, led_here ? 0 : comm->size, tag);
    hwm_send_and_free(note, note_bytes(note->width), &leader);
    hwm_span answer = hwm_span_of_bytes(&meeting_time, sizeof meeting_time);
    if (manner == HWM_BLOCKING) hwm_recv(&answer, &leader, NULL);
}
