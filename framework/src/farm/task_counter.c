#include "farm/task_counter.h"

#include <time.h>

void hwi_task_counter_init(hwi_task_counter *counter, MPI_Comm comm, int threads, int workers)
{
    *counter = (hwi_task_counter){.comm = comm, .window = MPI_WIN_NULL, .threads = threads, .workers = workers};
    omp_init_lock(&counter->lock);
    if (threads == workers) return;
    void *memory;
    MPI_Win_allocate(2 * sizeof(hw_index), sizeof(hw_index), MPI_INFO_NULL, comm, &memory, &counter->window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, counter->window);
}

void hwi_task_counter_free(hwi_task_counter *counter)
{
    omp_destroy_lock(&counter->lock);
    if (counter->window == MPI_WIN_NULL) return;
    MPI_Win_unlock_all(counter->window);
    MPI_Win_free(&counter->window);
}

static hw_index update_shared(const hwi_task_counter *counter, hw_index value, MPI_Op operation)
{
    hw_index before;
    MPI_Fetch_and_op(&value, &before, MPI_INT64_T, 0, 0, operation, counter->window);
    MPI_Win_flush(0, counter->window);
    return before;
}

void hwi_task_counter_start(hwi_task_counter *counter, hw_index first, hw_index count)
{
    const bool alone = counter->window == MPI_WIN_NULL;
    counter->end = first + count;
    counter->seen = alone ? counter->end : first;
    counter->current = (hwi_task_chunk){first, counter->seen};
    counter->reserve = (hwi_task_chunk){0, 0};
    if (alone) return;
    int rank;
    MPI_Comm_rank(counter->comm, &rank);
    if (rank == 0) update_shared(counter, first, MPI_REPLACE);
    MPI_Barrier(counter->comm);
}

void hwi_task_counter_set_refillable(hwi_task_counter *counter, bool refillable)
{
    omp_set_lock(&counter->lock);
    counter->refillable = refillable && counter->seen < counter->end;
    omp_unset_lock(&counter->lock);
}

/* Chunks shrink with what is left, so that the ranks finish together after few fetches. A rank with several threads
 * holds a chunk in reserve, which the other threads use while thread 0 is inside a task and cannot fetch. */
static void refill(hwi_task_counter *counter)
{
    if (counter->window == MPI_WIN_NULL) return;
    omp_set_lock(&counter->lock);
    const bool used_up = counter->current.next >= counter->current.end,
               no_reserve = counter->reserve.next >= counter->reserve.end;
    const bool wanted = counter->refillable && no_reserve && (used_up || counter->threads > 1);
    omp_unset_lock(&counter->lock);
    if (!wanted) {
        int unused; /* some MPIs serve the counter only from inside a call */
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, counter->comm, &unused, MPI_STATUS_IGNORE);
        return;
    }
    const hw_index length = counter->threads * hwi_max(1, (counter->end - counter->seen) / counter->workers / 16);
    const hw_index from = update_shared(counter, length, MPI_SUM);
    counter->fetches++;
    counter->seen = hwi_min(from + length, counter->end);
    omp_set_lock(&counter->lock);
    counter->reserve = (hwi_task_chunk){from, counter->seen};
    counter->refillable = counter->seen < counter->end;
    omp_unset_lock(&counter->lock);
}

bool hwi_task_counter_take(hwi_task_counter *counter, int thread, hw_index *task)
{
    for (;;) {
        if (thread == 0) refill(counter);
        omp_set_lock(&counter->lock);
        if (counter->current.next >= counter->current.end) {
            counter->current = counter->reserve;
            counter->reserve = (hwi_task_chunk){0, 0};
        }
        const bool found = counter->current.next < counter->current.end, refillable = counter->refillable;
        if (found) *task = counter->current.next++;
        omp_unset_lock(&counter->lock);
        if (found || !refillable) return found;
        if (thread != 0) nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    }
}
