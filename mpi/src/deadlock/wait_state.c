/* Recording a blocked rank's wait state. */
#include "deadlock/wait_state.h"

#include "boot/boot.h"
#include "observe/observer.h"
#include "p2p/match.h"
#include "p2p/partitioned.h"
#include "rma/window.h"
#include "util/text.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

hwm_site hwm_exit_site;

bool hwm_is_finalizing(const char *call)
{
    return strcmp(call, "MPI_Finalize") == 0 || strcmp(call, HWM_EXIT_CALL) == 0;
}

static void name_entry_point(hwm_blocked_call *call, const void *address)
{
    Dl_info frame;
    const char *name = dladdr((const char *)address - 1, &frame) && frame.dli_sname ? frame.dli_sname : "";
    if ((name = strstr(name, "MPI_"))) hwm_put_text(call->name, sizeof call->name, name);
}

/* Calls record nothing as they begin, so this reads the stack: the last frame of this library is the entry point. */
static hwm_blocked_call this_call(void)
{
    hwm_site observed = hwm_exit_site.caller ? hwm_exit_site : hwm_observed_site();
    const void *caller = observed.caller ? observed.caller : hwm_site_outside(__builtin_return_address(0));
    hwm_blocked_call call = {.name = "an MPI call", .caller = caller};
    Dl_info file;
    if (dladdr(caller, &file)) call.offset = (uintptr_t)caller - (uintptr_t)file.dli_fbase;
    if (observed.caller) hwm_put_text(call.name, sizeof call.name, observed.name);
    void *frames[32];
    for (int i = 1, count = observed.caller ? 0 : backtrace(frames, sizeof frames / sizeof *frames); i < count; i++) {
        if (!hwm_site_is_inside(frames[i - 1]) || hwm_site_is_inside(frames[i])) continue;
        name_entry_point(&call, frames[i - 1]);
        break;
    }
    return call;
}

static const void *object_at(uint32_t index, hwm_kind kind)
{
    const hwm_object *object = hwm_handles.objects[index];
    return object && object->kind == kind ? object : NULL;
}

/* NULL unless the program has a handle to it. */
static const hwm_comm *comm_with_context(hwm_context context)
{
    for (uint32_t index = 0; index < hwm_handles.length; index++) {
        const hwm_comm *comm = object_at(index, HWM_KIND_COMM);
        if (comm && comm->context == context) return comm;
    }
    return NULL;
}

static const hwm_win *window_on(const hwm_comm *comm)
{
    for (uint32_t index = 0; index < hwm_handles.length; index++) {
        const hwm_win *window = object_at(index, HWM_KIND_WIN);
        if (window && window->comm == comm) return window;
    }
    return NULL;
}

static hwm_wait_envelope envelope_of(const hwm_comm *comm, int rank, int tag, int64_t bytes)
{
    hwm_wait_envelope envelope = {.peer = HWM_NO_RANK, .local_peer = rank, .tag = tag, .bytes = bytes};
    if (!comm) return envelope;
    if (rank >= 0) envelope.peer = comm->peers->world_ranks[rank];
    envelope.context = comm->context;
    const hwm_win *window = window_on(comm);
    const char *name = window ? window->name : comm == &hwm_world && !comm->object.handle ? "the job" : comm->name;
    if (*name)
        hwm_put_text(envelope.comm, sizeof envelope.comm, name);
    else
        snprintf(envelope.comm, sizeof envelope.comm, "an unnamed %s of size %d", window ? "window" : "communicator",
                 comm->size);
    return envelope;
}

static hwm_mismatch mismatch_of(const hwm_wait_envelope *wanted, const hwm_message *message)
{
    bool source = wanted->peer != HWM_NO_RANK && wanted->peer != message->peer - hwm_protocol.peers;
    bool comm = wanted->context != message->header.context;
    bool tag = wanted->tag != MPI_ANY_TAG && wanted->tag != message->header.tag;
    if (!source && !tag && message->header.context == wanted->context + HWM_CHANNEL_PARTITIONED)
        return HWM_PARTITIONED_SEND;
    if (source + comm + tag != 1) return HWM_NO_MISMATCH;
    return tag ? HWM_OTHER_TAG : comm ? HWM_OTHER_COMM : HWM_OTHER_SOURCE;
}

/* The oldest message with the most informative kind of mismatch. */
static void find_near_miss(hwm_wait_edge *edge)
{
    for (hwm_link *link = hwm_queues.unexpected.next; link != &hwm_queues.unexpected; link = link->next) {
        const hwm_message *message = HWM_CONTAINER(link, hwm_message, in_all);
        const hwm_header *header = &message->header;
        hwm_mismatch mismatch = mismatch_of(&edge->envelope, message);
        hwm_context context = mismatch == HWM_PARTITIONED_SEND ? edge->envelope.context : header->context;
        const hwm_comm *comm = mismatch > edge->mismatch ? comm_with_context(context) : NULL;
        if (!comm) continue;
        edge->mismatch = mismatch;
        edge->unmatched = envelope_of(comm, header->source, header->tag, header->amount);
    }
}

static hwm_wait_edge edge_of(const hwm_dependency *dependency, const hwm_blocked_call *call)
{
    const hwm_envelope *awaited = &dependency->envelope;
    hwm_wait_edge edge = {
        .kind = dependency->kind,
        .envelope = envelope_of(awaited->comm, awaited->rank, awaited->tag, dependency->bytes),
        .synchronous = dependency->synchronous,
        .partitioned = dependency->partitioned,
        .partitions = dependency->partitions,
        .unready = dependency->unready,
    };
    if (edge.kind == HWM_WAITS_FOR_RECEIVE || edge.kind == HWM_WAITS_FOR_PROBE) find_near_miss(&edge);
    if (edge.kind == HWM_WAITS_FOR_COLLECTIVE && hwm_is_finalizing(call->name)) edge.kind = HWM_WAITS_FOR_FINALIZE;
    return edge;
}

static void note_if_unready(hwm_wait_state *own, const hwm_request *request)
{
    if (!request || request->done || hwm_partition_count(request, true) < 0) return;
    hwm_dependency send = hwm_partitioned_send_state(request);
    if (send.unready < send.partitions) own->unready_send = edge_of(&send, own->calls);
}

static void list_locks(hwm_wait_state *own, const hwm_win *window)
{
    for (int rank = 0; window->locked && rank < window->comm->size; rank++) {
        if (window->targets[rank].access < HWM_ACCESS_SHARED) continue;
        hwm_held_lock *latest = own->lock_count ? &own->locks[own->lock_count - 1] : NULL;
        if (latest && latest->window == window->comm->context && latest->last == rank - 1)
            latest->last = rank;
        else if (own->lock_count < HWM_MAX_LOCKS)
            own->locks[own->lock_count++] = (hwm_held_lock){window->comm->context, rank, rank};
    }
}

void hwm_wait_state_record(hwm_wait_state *own, int call, const hwm_dependencies *dependencies)
{
    if (call == 0) {
        *own = (hwm_wait_state){.pid = getpid(), .application = hwm_this_job.application};
        for (uint32_t index = 0; index < hwm_handles.length; index++) {
            if (object_at(index, HWM_KIND_WIN)) list_locks(own, object_at(index, HWM_KIND_WIN));
            note_if_unready(own, object_at(index, HWM_KIND_REQUEST));
        }
    }
    if (own->call_count == HWM_MAX_CALLS) return;
    hwm_blocked_call *blocked = &own->calls[own->call_count];
    *blocked = this_call();
    blocked->omitted = dependencies->count;
    for (int i = 0; i < dependencies->count && i < HWM_MAX_DEPENDENCIES && own->edge_count < HWM_MAX_EDGES; i++) {
        hwm_wait_edge *edge = &own->edges[own->edge_count++];
        *edge = edge_of(&dependencies->kept[i], blocked);
        edge->call = own->call_count;
        blocked->omitted--;
    }
    own->call_count++;
}
