/* Broadcasts through shared memory. The root writes the data once and all ranks read it at the same time. */
#include "coll/shm/paths.h"
#include "coll/shm/shm_coll.h"

static bool is_free(hwm_shm_coll *shm, uint64_t number)
{
    if (number <= shm->read_by_all + HWM_BCAST_SLOTS) return true;
    uint64_t least = UINT64_MAX;
    for (int rank = 0; rank < shm->size; rank++) {
        uint64_t read = atomic_load_explicit(&shm->bcasts_read[rank].value, memory_order_acquire);
        if (read < least) least = read;
    }
    shm->read_by_all = least;
    return number <= least + HWM_BCAST_SLOTS;
}

/* A root that is a whole ring ahead of some rank does not wait for it, but announces that messages will follow. */
static int write_slot(hwm_shm_coll *shm, hwm_bcast_slot *slot, uint64_t number, hwm_span data)
{
    bool fits = is_free(shm, number);
    if (fits) {
        slot->bytes = hwm_span_bytes(data);
        hwm_pack(data, 0, slot->data, slot->bytes);
        atomic_store_explicit(&slot->holds, number, memory_order_relaxed);
    }
    atomic_store_explicit(&slot->announced, number, memory_order_release);
    hwm_shm_coll_wake_all(shm);
    return fits ? MPI_SUCCESS : HWM_DECLINED;
}

static int read_slot(const hwm_shm_coll *shm, hwm_bcast_slot *slot, uint64_t number, hwm_span data, int root)
{
    HWM_WAIT_FOR(atomic_load_explicit(&slot->announced, memory_order_acquire) >= number,
                 hwm_depend_on_rank(HWM_WAITS_FOR_COLLECTIVE, shm->comm, root, 0));
    if (atomic_load_explicit(&slot->holds, memory_order_relaxed) != number) return HWM_DECLINED;
    int64_t capacity = hwm_span_bytes(data);
    hwm_unpack(data, 0, slot->data, hwm_min(slot->bytes, capacity));
    if (slot->bytes <= capacity) return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_TRUNCATE, "the root sends %lld bytes but this rank has room for %lld",
                    (long long)slot->bytes, (long long)capacity);
}

static int by_slot(hwm_shm_coll *shm, hwm_span data, int root)
{
    uint64_t number = ++shm->broadcasts;
    hwm_bcast_slot *slot = &shm->bcast_slots[number % HWM_BCAST_SLOTS];
    int error = shm->rank == root ? write_slot(shm, slot, number, data) : read_slot(shm, slot, number, data, root);
    atomic_store_explicit(&shm->bcasts_read[shm->rank].value, number, memory_order_release);
    return error;
}

/* The root writes each piece while the others read the one before. */
static int by_public_buffers(hwm_shm_coll *shm, hwm_span data, int root)
{
    int64_t bytes = hwm_span_bytes(data);
    for (int64_t done = 0; done < bytes; done += HWM_PUBLIC_BUFFER_BYTES) {
        int64_t piece = hwm_min(bytes - done, HWM_PUBLIC_BUFFER_BYTES);
        if (shm->rank == root) hwm_pack(data, done, hwm_shm_coll_own_buffer(shm), piece);
        int error = hwm_shm_coll_sync(shm, HWM_SHM_BCAST, bytes, 0);
        if (error) return error;
        if (shm->rank != root) hwm_unpack(data, done, hwm_shm_coll_peer_buffer(shm, root), piece);
    }
    return MPI_SUCCESS;
}

int hwm_shm_coll_bcast(const hwm_collective *call)
{
    hwm_span data = call->receive.first;
    int64_t bytes = hwm_span_bytes(data);
    if (bytes <= HWM_BCAST_SLOT_BYTES && call->comm->shm) return by_slot(call->comm->shm, data, call->root);
    /* With one reader a message is quicker: it streams without barriers, and may be copied only once. */
    hwm_shm_coll *shm = bytes > HWM_SMALL_ROOTED && call->comm->size > 2 ? hwm_shm_coll_of(call->comm) : NULL;
    return shm ? by_public_buffers(shm, data, call->root) : HWM_DECLINED;
}
