#include "transport/node.h"

#include "boot/boot.h"
#include "transport/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB };

/* The start of the file. */
typedef struct segment_header {
    _Atomic uint64_t region_bytes; /* ever reserved; offsets are not reused, so a new region is always zeroed */
    hwm_node_globals globals;
} segment_header;

_Static_assert(sizeof(segment_header) <= sizeof(hwm_control_block), "the control blocks start after that much");

hwm_node_layout hwm_node;

static size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static size_t whole_pages(size_t bytes)
{
    return round_up(bytes ? bytes : 1, (size_t)sysconf(_SC_PAGESIZE));
}

/* The largest power of two within `budget / ranks`, but from `least` to `most`. */
static uint32_t share(size_t budget, size_t ranks, uint32_t least, uint32_t most)
{
    while (most > least && most * ranks > budget) most /= 2;
    return most;
}

/* Rings and copy buffers shrink as the number of ranks grows: with all pairs communicating, 256 ranks use 2 MiB
 * each. */
static hwm_node_layout plan_layout(size_t ranks)
{
    hwm_node_layout plan = {
        .control_blocks = sizeof(hwm_control_block),
        .control_block_bytes =
            round_up(offsetof(hwm_control_block, senders) + ranks * sizeof(int32_t), sizeof(hwm_control_block)),
        .copy_buffer_count = ranks < HWM_MAX_COPY_BUFFERS ? ranks : HWM_MAX_COPY_BUFFERS,
        .copy_buffer_bytes = share(4 * (size_t)MIB, ranks, 32 * KIB, MIB),
        .ring_bytes = share(MIB, ranks, 4 * KIB, 32 * KIB),
        .tile = ranks < 16 ? ranks : 16,
    };
    plan.slot_count = plan.ring_bytes / 2 / sizeof(hwm_ring_slot);
    plan.tiles_across = round_up(ranks, plan.tile) / plan.tile;
    size_t side = plan.tiles_across * plan.tile;
    plan.copy_buffers = whole_pages(plan.control_blocks + ranks * plan.control_block_bytes);
    plan.bounce_buffers = plan.copy_buffers + ranks * plan.copy_buffer_count * plan.copy_buffer_bytes;
    plan.rings = plan.bounce_buffers + ranks * plan.copy_buffer_count * HWM_BOUNCE_SET_BYTES;
    plan.bytes = whole_pages(plan.rings + side * side * plan.ring_bytes);
    return plan;
}

/* Unlike ftruncate this never shortens the file, so ranks may race to do it. */
static bool extend_file(uint64_t bytes)
{
    /* The limit on file sizes applies to this file too, and going past it would kill the process with SIGXFSZ. */
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    if (bytes > limit.rlim_max) {
        errno = EFBIG;
        return false;
    }
    bool lifted = bytes > limit.rlim_cur && !setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, limit.rlim_max});
    int failed;
    do failed = fallocate(hwm_this_job.memory, 0, (off_t)bytes - 1, 1);
    while (failed && errno == EINTR);
    if (lifted) setrlimit(RLIMIT_FSIZE, &limit);
    return !failed;
}

void hwm_node_open(void)
{
    hwm_node = plan_layout(hwm_this_job.node_size);
    hwm_node.shared_paths = hwm_setting("HALOWAVE_MPI_SHARED_PATHS", 1, 1);
    if (!extend_file(hwm_node.bytes) || !(hwm_node.base = hwm_shared_map(0, hwm_node.bytes, NULL)))
        hwm_die("cannot map %zu KiB of shared memory for %d ranks: %s. Check ulimit -v and ulimit -f",
                hwm_node.bytes / KIB, hwm_this_job.node_size, strerror(errno));
    /* A core dump would otherwise touch, and so allocate, the ring of every pair. */
    madvise(hwm_node.base, hwm_node.bytes, MADV_DONTDUMP);
}

void hwm_node_close(void)
{
    munmap(hwm_node.base, hwm_node.bytes);
    hwm_node.base = NULL;
}

char *hwm_node_copy_buffer(int rank, uint32_t buffer)
{
    return hwm_node.base + hwm_node.copy_buffers +
           ((size_t)rank * hwm_node.copy_buffer_count + buffer) * hwm_node.copy_buffer_bytes;
}

char *hwm_node_bounce_set(int rank, uint32_t set)
{
    return hwm_node.base + hwm_node.bounce_buffers +
           ((size_t)rank * hwm_node.copy_buffer_count + set) * HWM_BOUNCE_SET_BYTES;
}

/* A rank uses one row and one column of the matrix of rings. Storing it in square tiles keeps both within a few pages
 * of page table; by rows, the tables of a large job would take half as much memory as its rings. */
hwm_ring *hwm_node_ring(int writer, int reader)
{
    size_t side = hwm_node.tile;
    size_t tile = reader / side * hwm_node.tiles_across + writer / side;
    size_t index = (tile * side + reader % side) * side + writer % side;
    return (hwm_ring *)(hwm_node.base + hwm_node.rings + index * hwm_node.ring_bytes);
}

hwm_node_globals *hwm_shared_globals(void)
{
    return &((segment_header *)hwm_node.base)->globals;
}

bool hwm_shares_memory(int world_rank)
{
    return world_rank == hwm_this_job.rank || (hwm_node.shared_paths && hwm_boot_node_rank(world_rank) >= 0);
}

bool hwm_oversubscribed(void)
{
    return hwm_this_job.cores < hwm_this_job.node_size;
}

hwm_shared_key hwm_shared_create(size_t bytes)
{
    if (bytes >> 47) { /* beyond any address space; repeated, it would run the offsets out */
        errno = ENOMEM;
        return 0;
    }
    bytes = whole_pages(bytes);
    segment_header *start = (segment_header *)hwm_node.base;
    hwm_shared_key key = hwm_node.bytes + atomic_fetch_add(&start->region_bytes, bytes);
    return extend_file(key + bytes) ? key : 0;
}

void *hwm_shared_map(hwm_shared_key key, size_t bytes, void *address)
{
    int flags = MAP_SHARED | (address ? MAP_FIXED : 0);
    void *memory = mmap(address, whole_pages(bytes), PROT_READ | PROT_WRITE, flags, hwm_this_job.memory, (off_t)key);
    return memory == MAP_FAILED ? NULL : memory;
}

void hwm_shared_destroy(hwm_shared_key key, size_t bytes)
{
    fallocate(hwm_this_job.memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)key, (off_t)whole_pages(bytes));
}

void hwm_wake(int world_rank)
{
    int rank = hwm_boot_node_rank(world_rank);
    if (rank >= 0) hwm_doorbell_ring(&hwm_node_control_block(rank)->doorbell, HWM_DOORBELL_DATA);
}
