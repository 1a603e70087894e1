#include "rma/window.h"

#include "boot/boot.h"
#include "coll/coll.h"
#include "coll/construct.h"
#include "object/errhandler.h"
#include "rma/origin_side.h"
#include "rma/ranges.h"
#include "rma/server.h"
#include "transport/cma.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* With their defaults. None restricts what this implementation guarantees. */
static const struct {
    const char *key, *value;
} known_hints[] = {
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"mpi_accumulate_granularity", "0"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
    {"alloc_shared_noncontig", "false"},
};

/* What the ranks exchange when they create a window. */
typedef struct {
    hwm_window_part part;
    hwm_shared_key locks_key; /* only rank 0's is used */
    bool may_pad;
    int error;
} window_info;

void hwm_win_set_hints(hwm_win *window, const hwm_info *hints)
{
    for (size_t i = 0; i < sizeof known_hints / sizeof *known_hints; i++) {
        const char *key = known_hints[i].key, *value = hwm_info_get(hints, key);
        if (value || !hwm_info_get(window->hints, key))
            hwm_info_set(window->hints, key, value ? value : known_hints[i].value);
    }
}

static size_t locks_bytes(const hwm_win *window)
{
    return window->comm->size * sizeof(hwm_window_locks);
}

/* MPI_Win_allocate_shared has no other route, so it ignores HALOWAVE_MPI_SHARED_PATHS. */
static bool is_on_one_node(const hwm_win *window)
{
    const hwm_group *group = window->comm->group;
    for (int rank = 0; rank < group->size; rank++) {
        int world_rank = group->world_ranks[rank];
        if (window->flavor == MPI_WIN_FLAVOR_SHARED ? hwm_boot_node_rank(world_rank) < 0
                                                    : !hwm_shares_memory(world_rank))
            return false;
    }
    return true;
}

static window_info describe_own_part(hwm_win *window, MPI_Aint disp_unit, const hwm_info *hints, bool one_node)
{
    window_info mine;
    memset(&mine, 0, sizeof mine); /* the padding is sent too */
    if (window->flavor == MPI_WIN_FLAVOR_ALLOCATE) {
        mine.error = hwm_memory_allocate(window->size, hints, false, &window->allocation);
        window->base = window->allocation;
    }
    mine.part =
        (hwm_window_part){.address = window->base, .size = window->size, .disp_unit = disp_unit, .pid = getpid()};
    mine.may_pad = hwm_info_is_true(hints, "alloc_shared_noncontig");
    if (!one_node) return mine;
    if (window->size) mine.part.location = hwm_memory_locate(window->base, window->size);
    if (window->comm->rank == 0 && window->comm->size > 1) {
        mine.locks_key = hwm_shared_create(locks_bytes(window));
        if (!mine.locks_key) mine.error = hwm_fail(MPI_ERR_NO_MEM, "there is no shared memory for the window's locks");
    }
    return mine;
}

static int failure_on(const hwm_win *window, int rank, int error)
{
    return rank == window->comm->rank ? error : hwm_fail(error, "rank %d could not allocate the window", rank);
}

/* Rank 0 allocates one block for all parts. If every rank allows it, each part starts on a page of its own. */
static int lay_out_shared(hwm_win *window, const window_info *infos, const hwm_info *hints)
{
    int count = window->comm->size;
    size_t unit = sysconf(_SC_PAGESIZE), total = 0;
    for (int rank = 0; rank < count; rank++)
        if (!infos[rank].may_pad) unit = 1;
    for (int rank = 0; rank < count; rank++)
        if (__builtin_add_overflow(total, (infos[rank].part.size + unit - 1) / unit * unit, &total)) total = SIZE_MAX;
    window_info block = {.part.size = total ? total : 1};
    if (window->comm->rank == 0) {
        block.error = hwm_memory_allocate(total, hints, true, &window->allocation);
        block.part.location = hwm_memory_locate(window->allocation, total);
    }
    hwm_bcast(window->comm, &block, sizeof block, 0);
    if (block.error) return failure_on(window, 0, block.error);
    window->whole = block.part;
    char *next = window->allocation ? window->allocation : hwm_memory_map(block.part.location, block.part.size);
    if (!next) hwm_die("cannot map a shared window of %zu bytes", total);
    window->whole.address = next;
    for (int rank = 0; rank < count; rank++) {
        /* Only where parts are adjacent does an empty one have a meaningful address. */
        window->targets[rank].mapped = unit == 1 || infos[rank].part.size ? next : NULL;
        next += (infos[rank].part.size + unit - 1) / unit * unit;
    }
    window->base = window->targets[window->comm->rank].mapped;
    return MPI_SUCCESS;
}

static bool needs_packets(const hwm_win *window)
{
    if (window->comm->size == 1) return false;
    if (!window->locks_key || window->flavor == MPI_WIN_FLAVOR_DYNAMIC) return true;
    for (int rank = 0; rank < window->comm->size; rank++) {
        const hwm_target *target = &window->targets[rank];
        if (window->flavor != MPI_WIN_FLAVOR_SHARED && target->part.size && !target->part.location.key) return true;
    }
    return false;
}

/* Each rank tries its neighbour, so that every rank is tried both as origin and as target. */
static bool all_can_use_cma(const hwm_win *window)
{
    const hwm_group *group = window->comm->group;
    int works = hwm_cma_reaches(group->world_ranks[(group->rank + 1) % group->size]);
    hwm_allreduce(window->comm, &works, 1, MPI_INT, HWM_MIN);
    return works;
}

static void open_routes(hwm_win *window, const window_info *infos)
{
    window->locks_key = infos[0].locks_key;
    window->locks = window->locks_key ? hwm_shared_map(window->locks_key, locks_bytes(window), NULL)
                                      : aligned_alloc(HWM_CACHE_LINE, sizeof *window->locks);
    if (!window->locks) hwm_die("there is no memory for a window's locks");
    if (!window->locks_key) memset(window->locks, 0, sizeof *window->locks);
    window->targets[window->comm->rank].mapped = window->base;
    if (!needs_packets(window)) return;
    window->uses_cma = window->locks_key && all_can_use_cma(window);
    window->needs_progress_thread = !window->uses_cma;
    hwm_origin_side_start(window);
    hwm_server_start(window);
}

static int exchange_parts(hwm_win *window, MPI_Aint disp_unit, const hwm_info *hints)
{
    int count = window->comm->size;
    bool one_node = is_on_one_node(window);
    if (window->flavor == MPI_WIN_FLAVOR_SHARED && !one_node)
        return hwm_fail(MPI_ERR_RMA_SHARED, "the ranks are not all on one node; split with MPI_COMM_TYPE_SHARED first");
    window_info mine = describe_own_part(window, disp_unit, hints, one_node),
                *infos = hwm_allocate(count, sizeof *infos);
    if (one_node && count > 1) hwm_cma_enable();
    hwm_allgather(window->comm, &mine, sizeof mine, infos);
    int error = mine.error;
    for (int rank = 0; rank < count; rank++) {
        window->targets[rank].part = infos[rank].part;
        if (!error && infos[rank].error) error = failure_on(window, rank, infos[rank].error);
    }
    if (!error && window->flavor == MPI_WIN_FLAVOR_SHARED) error = lay_out_shared(window, infos, hints);
    if (!error) open_routes(window, infos);
    free(infos);
    return error;
}

static void unmap_parts(hwm_win *window)
{
    if (window->whole.address && !window->allocation)
        hwm_memory_unmap(window->whole.location, window->whole.size, window->whole.address);
    for (int rank = 0; rank < window->comm->size; rank++) {
        const hwm_target *target = &window->targets[rank];
        if (rank != window->comm->rank && target->mapped && target->part.location.key)
            hwm_memory_unmap(target->part.location, target->part.size, target->mapped);
    }
}

static void destroy(hwm_win *window)
{
    if (window->origin_side) {
        hwm_server_stop(window);
        hwm_origin_side_stop(window);
    }
    unmap_parts(window);
    if (window->locks_key) {
        munmap(window->locks, locks_bytes(window));
        if (window->comm->rank == 0) hwm_shared_destroy(window->locks_key, locks_bytes(window));
    } else {
        free(window->locks);
    }
    if (window->allocation) hwm_memory_free(window->allocation);
    hwm_ranges_free(&window->attached);
    hwm_object_retire(&window->object);
    hwm_errhandler_release(window->errhandler);
    hwm_info_destroy(window->hints);
    hwm_comm_release(window->comm);
    free(window->access.partners);
    free(window->exposure.partners);
    free(window->targets);
    free(window);
}

int hwm_win_create(hwm_comm *comm, int flavor, void *base, MPI_Aint size, MPI_Aint disp_unit, const hwm_info *hints,
                   hwm_win **window)
{
    hwm_comm *own;
    int error = hwm_comm_duplicate(comm, &own);
    if (error) return error;
    hwm_win *made = hwm_allocate(1, sizeof *made);
    *made = (hwm_win){.comm = own,
                      .targets = hwm_allocate(own->size, sizeof *made->targets),
                      .base = base,
                      .size = size,
                      .disp_unit = (int)disp_unit,
                      .flavor = flavor,
                      .model = MPI_WIN_UNIFIED,
                      .errhandler = hwm_errhandler_retain(&hwm_errors_are_fatal),
                      .hints = hwm_info_copy(NULL)};
    hwm_object_retire(&made->hints->object);
    hwm_win_set_hints(made, hints);
    error = exchange_parts(made, disp_unit, hints);
    if (error) {
        destroy(made);
        return error;
    }
    hwm_object_publish(&made->object, HWM_KIND_WIN);
    *window = made;
    return MPI_SUCCESS;
}

void hwm_win_free(hwm_win *window)
{
    if (window->origin_side) hwm_origin_side_flush(window, HWM_ALL_TARGETS, true);
    hwm_barrier(window->comm);
    destroy(window);
}

char *hwm_win_map(hwm_win *window, int rank)
{
    hwm_target *target = &window->targets[rank];
    if (target->mapped || !target->part.location.key) return target->mapped;
    target->mapped = hwm_memory_map(target->part.location, target->part.size);
    if (!target->mapped) hwm_die("cannot map the %zd bytes of rank %d's window", target->part.size, rank);
    return target->mapped;
}

bool hwm_win_has_attached(const hwm_win *window, const hwm_span *span)
{
    if (window->flavor != MPI_WIN_FLAVOR_DYNAMIC) return true;
    hwm_true_bounds bounds = hwm_datatype_true_bounds(span->type, span->count);
    uintptr_t low = (uintptr_t)span->base + bounds.low, high = (uintptr_t)span->base + bounds.high;
    if (hwm_span_is_contiguous(*span)) return hwm_ranges_first_gap(&window->attached, low, high) >= high;
    return hwm_ranges_find(&window->attached, low) && hwm_ranges_find(&window->attached, high - 1);
}
