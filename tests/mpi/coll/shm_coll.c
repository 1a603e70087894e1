/* The shared-memory collectives, with threads for ranks. Their buffers are plain memory, so ThreadSanitizer reports any
 * byte that the flags fail to order. The lower layers that need a job are replaced here. */
#include "coll/shm/shm_coll.h"

#include "coll/shm/paths.h"
#include "p2p/progress.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_RANKS = 3, MAX_COUNT = 9001, STEPS = 151, KEY = 1 };

static void *region;

bool hwm_wait_step(hwm_waiter *waiter)
{
    (void)waiter;
    sched_yield();
    return false;
}

void hwm_depend_on_rank(hwm_dependency_kind kind, hwm_comm *comm, int rank, int tag)
{
    (void)kind, (void)comm, (void)rank, (void)tag;
}

void hwm_wake(int world_rank)
{
    (void)world_rank;
}

bool hwm_shares_memory(int world_rank)
{
    return world_rank >= 0;
}

hwm_shared_key hwm_shared_create(size_t bytes)
{
    return bytes ? KEY : 0;
}

void *hwm_shared_map(hwm_shared_key key, size_t bytes, void *address)
{
    (void)key, (void)address;
    if (!region) region = memset(aligned_alloc(HWM_CACHE_LINE, bytes), 0, bytes);
    return region;
}

void hwm_shared_destroy(hwm_shared_key key, size_t bytes)
{
    (void)key, (void)bytes;
}

/* Creating the region takes two reductions: of the key, and of whether a rank has failed. */
const hwm_collective_kind hwm_allreduce_kind;

int hwm_collective_run_by_messages(const hwm_collective_kind *kind, const hwm_collective *call)
{
    static bool of_key;
    (void)kind;
    of_key = !of_key;
    *(uint64_t *)call->receive.first.base = of_key ? KEY : 0;
    return MPI_SUCCESS;
}

/* The library's own loops are not instrumented. */
static void add(const void *left, const void *right, void *out, size_t count)
{
    for (size_t i = 0; i < count; i++) ((int *)out)[i] = ((const int *)left)[i] + ((const int *)right)[i];
}

static int value(int rank, int step, int index)
{
    return 1000003 * rank + 10007 * step + index;
}

static void require(bool condition, const char *what, int step)
{
    if (condition) return;
    fprintf(stderr, "%s is wrong in step %d\n", what, step);
    abort();
}

static void require_sums(const hwm_comm *comm, const int *sums, int first, int count, int step)
{
    for (int i = 0; i < count; i++)
        require(sums[i] == comm->size * value(0, step, first + i) + value(comm->size * (comm->size - 1) / 2, 0, 0),
                "a sum", step);
}

static void require_blocks(const hwm_comm *comm, const int *blocks, int first, int count, int step)
{
    for (int i = 0; i < count * comm->size; i++)
        require(blocks[i] == value(i / count, step, first + i % count), "a block", step);
}

/* More in a row than there are slots, so that the root reuses them, or declines while a reader lags. */
static void broadcast(hwm_collective call, int count, int step)
{
    int *data = (int *)call.receive.first.base;
    for (int repeat = 0; repeat < (count < 250 ? 2 * HWM_BCAST_SLOTS + 1 : 1); repeat++) {
        for (int i = 0; i < count; i++) data[i] = value(call.comm->rank, step, i + repeat);
        if (hwm_shm_coll_bcast(&call) == HWM_DECLINED) continue;
        for (int i = 0; i < count; i++) require(data[i] == value(call.root, step, i + repeat), "a broadcast", step);
    }
}

/* The kinds of call are shuffled, since they share the buffers. */
static void *run_rank(void *argument)
{
    static const int counts[] = {1, 3, 211, 1201, MAX_COUNT};
    hwm_comm *comm = argument;
    hwm_datatype *type = hwm_datatype_find(MPI_INT);
    int in[MAX_RANKS * MAX_COUNT], out[MAX_RANKS * MAX_COUNT];
    uint64_t seed = 7;
    for (int step = 0; step < STEPS; step++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        int count = counts[step % 5], own = comm->rank * count;
        for (int i = 0; i < count * comm->size; i++) in[i] = value(comm->rank, step, i);
        hwm_collective call = {.comm = comm,
                               .send = {.first = {(char *)in, count, type}, .step = count},
                               .receive = {.first = {(char *)out, count, type}, .step = count},
                               .reducer = {&hwm_ops[HWM_SUM], type, add},
                               .root = (int)(seed >> 50) % comm->size};
        switch ((seed >> 33) % 6) {
        case 0: broadcast(call, count, step); break;
        case 1:
            call.send.step = 0;
            require(!hwm_shm_coll_allgather(&call), "a status", step);
            require_blocks(comm, out, 0, count, step);
            break;
        case 2:
            call.irregular = step % 2;
            require(!hwm_shm_coll_alltoall(&call), "a status", step);
            require_blocks(comm, out, own, count, step);
            break;
        case 3:
            if (!hwm_shm_coll_reduce(&call) && comm->rank == call.root) require_sums(comm, out, 0, count, step);
            break;
        case 4:
            require(!hwm_shm_coll_allreduce(&call), "a status", step);
            require_sums(comm, out, 0, count, step);
            break;
        default:
            require(!hwm_shm_coll_reduce_scatter(&call), "a status", step);
            require_sums(comm, out, own, count, step);
        }
    }
    return NULL;
}

int main(void)
{
    hwm_comms_start(0, MAX_RANKS);
    for (int size = 2; size <= MAX_RANKS; size++) {
        hwm_comm comms[MAX_RANKS];
        pthread_t threads[MAX_RANKS];
        for (int rank = 0; rank < size; rank++) {
            comms[rank] = (hwm_comm){.rank = rank, .size = size, .group = hwm_world.group};
            while (!hwm_shm_coll_of(&comms[rank])) continue;
        }
        for (int rank = 0; rank < size; rank++)
            require(!pthread_create(&threads[rank], NULL, run_rank, &comms[rank]), "a thread", 0);
        for (int rank = 0; rank < size; rank++) pthread_join(threads[rank], NULL);
        for (int rank = 0; rank < size; rank++) free(comms[rank].shm);
        free(region);
        region = NULL;
    }
    hwm_comms_stop();
    return 0;
}
