/* Broadcasts through a hub. The root writes the data once and all ranks read it at the same time. */
#include "coll/hub/hub.h"
#include "coll/hub/paths.h"

static bool is_free(hwm_hub *hub, uint64_t number)
{
    if (number <= hub->read_by_all + HWM_BULLETINS) return true;
    uint64_t least = UINT64_MAX;
    for (int rank = 0; rank < hub->size; rank++) {
        uint64_t read = atomic_load_explicit(&hub->bulletins_read[rank].value, memory_order_acquire);
        if (read < least) least = read;
    }
    hub->read_by_all = least;
    return number <= least + HWM_BULLETINS;
}

/* A root that is a whole ring ahead of some rank does not wait for it, but announces that messages will follow. */
static int post_bulletin(hwm_hub *hub, hwm_bulletin *slot, uint64_t number, hwm_span data)
{
    bool fits = is_free(hub, number);
    if (fits) {
        slot->bytes = hwm_span_bytes(data);
        hwm_pack(data, 0, slot->data, slot->bytes);
        atomic_store_explicit(&slot->holds, number, memory_order_relaxed);
    }
    atomic_store_explicit(&slot->announced, number, memory_order_release);
    hwm_hub_wake_all(hub);
    return fits ? MPI_SUCCESS : HWM_DECLINED;
}

static int read_bulletin(const hwm_hub *hub, hwm_bulletin *slot, uint64_t number, hwm_span data, int root)
{
    HWM_WAIT_FOR(atomic_load_explicit(&slot->announced, memory_order_acquire) >= number,
                 hwm_depend_on_rank(HWM_WAITS_FOR_COLLECTIVE, hub->comm, root, 0));
    if (atomic_load_explicit(&slot->holds, memory_order_relaxed) != number) return HWM_DECLINED;
    int64_t room = hwm_span_bytes(data);
    hwm_unpack(data, 0, slot->data, hwm_min(slot->bytes, room));
    if (slot->bytes <= room) return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_TRUNCATE, "the root sends %lld bytes but this rank has room for %lld",
                    (long long)slot->bytes, (long long)room);
}

static int by_bulletin(hwm_hub *hub, hwm_span data, int root)
{
    uint64_t number = ++hub->broadcasts;
    hwm_bulletin *slot = &hub->bulletins[number % HWM_BULLETINS];
    int error =
        hub->rank == root ? post_bulletin(hub, slot, number, data) : read_bulletin(hub, slot, number, data, root);
    atomic_store_explicit(&hub->bulletins_read[hub->rank].value, number, memory_order_release);
    return error;
}

/* The root writes each piece while the others read the one before. */
static int by_notices(hwm_hub *hub, hwm_span data, int root)
{
    int64_t bytes = hwm_span_bytes(data);
    for (int64_t done = 0; done < bytes; done += HWM_NOTICE_BYTES) {
        int64_t piece = hwm_min(bytes - done, HWM_NOTICE_BYTES);
        if (hub->rank == root) hwm_pack(data, done, hwm_hub_draft(hub), piece);
        int error = hwm_hub_meet(hub, HWM_FOR_BCAST, bytes, 0);
        if (error) return error;
        if (hub->rank != root) hwm_unpack(data, done, hwm_hub_notice(hub, root), piece);
    }
    return MPI_SUCCESS;
}

int hwm_hub_bcast(const hwm_collective *call)
{
    hwm_span data = call->receive.first;
    int64_t bytes = hwm_span_bytes(data);
    if (bytes <= HWM_BULLETIN_BYTES && call->comm->hub) return by_bulletin(call->comm->hub, data, call->root);
    /* With one reader a message is quicker: it streams without meetings, and may be copied only once. */
    hwm_hub *hub = bytes > HWM_SMALL_ROOTED && call->comm->size > 2 ? hwm_hub_of(call->comm) : NULL;
    return hub ? by_notices(hub, data, call->root) : HWM_DECLINED;
}
