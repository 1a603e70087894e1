/* Mistakes between threads, for a build with mpicc --check. Each twin orders its threads in another way. */
#include "window.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static int halo;
static atomic_int total;

static void start_halo(MPI_Request *request)
{
    /* and here for load_without_a_barrier load_in_another_section load_outside_the_critical_section */
    MPI_Irecv(&halo, 1, MPI_INT, other, 0, WORLD, request);
    MPI_Send(&one, 1, MPI_INT, other, 0, WORLD);
}

/* The faulty load comes later in time. */
FAULT(load_without_a_barrier)
{
    MPI_Request request;
    start_halo(&request);
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (faulty && omp_get_thread_num() == 1) usleep(20000);
        if (!faulty) {
#pragma omp barrier
        }
        /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_Irecv */
        total += halo;
    }
}

FAULT(load_in_another_section)
{
    MPI_Request request;
    start_halo(&request);
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        MPI_Wait(&request, MPI_STATUS_IGNORE);
#pragma omp section
        /* finding [pending-buffer]: load: */
        if (faulty) total += halo;
    }
    total += halo;
}

FAULT(load_outside_the_critical_section)
{
    MPI_Request request;
    start_halo(&request);
#pragma omp parallel num_threads(3)
    {
        /* finding [pending-buffer]: load: */
        if (faulty) total += halo;
#pragma omp critical
        {
            if (request != MPI_REQUEST_NULL) MPI_Wait(&request, MPI_STATUS_IGNORE);
            if (!faulty) total += halo;
        }
    }
}

static void put_and_tell(void)
{
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    /* and here for load_without_the_flag load_before_the_taskwait load_in_an_independent_task load_by_a_posix_thread */
    MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_unlock(1, win);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
}

static void hear(void)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

FAULT(load_without_the_flag)
{
    atomic_bool heard = false;
    open_window();
    if (rank == 0) put_and_tell();
#pragma omp parallel num_threads(2) if (rank == 1)
    if (rank == 1) {
        if (omp_get_thread_num() == 0) {
            hear();
            heard = true;
        }
        while (!faulty && !heard) sched_yield();
        /* finding [window-load]: nothing orders the two */
        total += cells[0];
    }
    close_window();
}

FAULT(load_before_the_taskwait)
{
    atomic_bool begun = false;
    open_window();
    if (rank == 0) put_and_tell();
#pragma omp parallel num_threads(2)
#pragma omp single
    if (rank == 1) {
#pragma omp task shared(begun)
        {
            begun = true;
            hear();
        }
        while (!begun) sched_yield();
        if (!faulty) {
#pragma omp taskwait
        }
        /* finding [window-load]: nothing orders the two */
        total += cells[0];
    }
    close_window();
}

FAULT(load_in_an_independent_task)
{
    open_window();
    if (rank == 0) put_and_tell();
#pragma omp parallel num_threads(2)
#pragma omp single
    if (rank == 1) {
        int index = 0;
#pragma omp task if (0) firstprivate(index)
        /* finding [window-load]: nothing orders the two */
        total += cells[index + !faulty];
#pragma omp task depend(out : halo)
        hear();
#pragma omp task depend(in : halo) firstprivate(index)
        total += cells[index];
    }
    close_window();
}

static void *load_first_cell(void *unused)
{
    /* finding [window-load] for load_by_a_posix_thread: nothing orders the two */
    total += cells[0];
    return unused;
}

FAULT(load_by_a_posix_thread)
{
    pthread_t thread;
    open_window();
    if (rank == 0) put_and_tell();
    if (rank == 1) {
        if (!faulty) hear();
        pthread_create(&thread, NULL, load_first_cell, NULL);
        pthread_join(thread, NULL);
        if (faulty) hear();
    }
    close_window();
}

/* The other thread's flush comes first, and completes the get. */
FAULT(load_after_another_threads_flush)
{
    int value;
    open_window();
    MPI_Win_lock_all(0, win);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        /* and here */
        MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
        usleep(40000);
        if (!faulty) MPI_Win_flush(other, win);
        /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_Get */
        total += value;
    } else {
        usleep(20000);
        MPI_Win_flush(other, win);
    }
    MPI_Win_unlock_all(win);
    close_window();
}
