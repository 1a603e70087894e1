#include <halowave/farm.h>

#include "farm/task_counter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_TASK INT64_MAX

/* The tasks next, next + stride, ... below end, of a worker under a fixed schedule. */
typedef struct {
    hw_index next, stride, end;
} share;

/* A worker's unfinished task. */
typedef struct {
    bool pending;
    hw_index task;
} suspension;

struct hw_farm {
    hw_farm_desc desc;
    MPI_Comm comm;
    int rank, threads, workers;
    int *bytes, *offsets; /* of each rank's loads */
    hw_load *loads, *mine;
    share *shares;
    suspension *suspensions;
    hwi_task_counter counter;
    bool dynamic;
    hw_index left;

    /* The lowest task that has failed on this rank. Lower ones still run, so that the lowest of all is found. */
    _Atomic hw_index failed;
    hw_status failure;
    char message[1024];
};

static hw_status read_desc(hw_farm *farm, const hw_farm_desc *given, int ranks)
{
    HW_TRY(hwi_read_descriptor("hw_farm_desc", given, &farm->desc, sizeof farm->desc));
    if (!farm->desc.task) return hw_error_set(HW_ERR_ARGUMENT, "the farm has no task function.");
    if (farm->desc.schedule < HW_FARM_DYNAMIC || farm->desc.schedule > HW_FARM_CYCLIC)
        return hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " is not an hw_farm_schedule.", farm->desc.schedule);
    farm->bytes = calloc((size_t)ranks, sizeof *farm->bytes);
    farm->offsets = calloc((size_t)ranks, sizeof *farm->offsets);
    farm->shares = calloc((size_t)farm->threads, sizeof *farm->shares);
    farm->suspensions = calloc((size_t)farm->threads, sizeof *farm->suspensions);
    farm->loads = calloc((size_t)farm->workers, sizeof *farm->loads);
    const bool made = farm->bytes && farm->offsets && farm->shares && farm->suspensions && farm->loads;
    return made ? HW_OK : hwi_out_of_memory("a farm");
}

static void number_workers(hw_farm *farm, int ranks)
{
    const int bytes = farm->threads * (int)sizeof(hw_load);
    MPI_Allgather(&bytes, 1, MPI_INT, farm->bytes, 1, MPI_INT, farm->comm);
    for (int rank = 1; rank < ranks; rank++) farm->offsets[rank] = farm->offsets[rank - 1] + farm->bytes[rank - 1];
    farm->mine = farm->loads + farm->offsets[farm->rank] / sizeof(hw_load);
    for (int thread = 0; thread < farm->threads; thread++)
        farm->mine[thread] = (hw_load){.rank = farm->rank, .thread = thread};
}

hw_status hw_farm_create(MPI_Comm comm, const hw_farm_desc *desc, const hw_options *options, hw_farm **created)
{
    *created = NULL;
    HW_TRY(hwi_require_mpi());
    hw_farm *farm = calloc(1, sizeof *farm);
    const hw_status allocation = hw_error_agree(comm, farm ? HW_OK : hwi_out_of_memory("a farm"));
    if (!farm || allocation != HW_OK) {
        free(farm);
        return allocation;
    }
    int ranks;
    MPI_Comm_dup(comm, &farm->comm);
    MPI_Comm_set_errhandler(farm->comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm, &farm->rank);
    MPI_Comm_size(comm, &ranks);
    farm->threads = hw_options_threads(options);
    MPI_Allreduce(&farm->threads, &farm->workers, 1, MPI_INT, MPI_SUM, farm->comm);
    const hw_status status = hw_error_agree(farm->comm, read_desc(farm, desc, ranks));
    if (status != HW_OK) {
        hw_farm_destroy(farm);
        return status;
    }
    number_workers(farm, ranks);
    farm->dynamic = farm->desc.schedule == HW_FARM_DYNAMIC;
    if (farm->dynamic) hwi_task_counter_init(&farm->counter, farm->comm, farm->threads, farm->workers);
    *created = farm;
    return HW_OK;
}

void hw_farm_destroy(hw_farm *farm)
{
    if (!farm) return;
    if (farm->dynamic) hwi_task_counter_free(&farm->counter);
    MPI_Comm_free(&farm->comm);
    free(farm->bytes);
    free(farm->offsets);
    free(farm->shares);
    free(farm->suspensions);
    free(farm->loads);
    free(farm);
}

hw_status hw_farm_start(hw_farm *farm, hw_index first, hw_index count)
{
    const hw_index limit = INT64_C(1) << 62; /* leaves the counter room to overshoot */
    hw_status status = HW_OK;
    if (first < 0 || count < 0 || first > limit - count)
        status = hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " tasks from number %" PRId64 " are outside 0 to 2^62.",
                              count, first);
    HW_TRY(hw_error_agree(farm->comm, status));
    farm->left = count;
    farm->failed = NO_TASK;
    if (farm->dynamic) hwi_task_counter_start(&farm->counter, first, count);
    for (int thread = 0; thread < farm->threads; thread++) {
        const hw_index worker = farm->mine + thread - farm->loads;
        const share block = {first + hwi_share(count, farm->workers, worker), 1,
                             first + hwi_share(count, farm->workers, worker + 1)};
        const share cyclic = {first + worker, farm->workers, first + count};
        farm->shares[thread] = farm->desc.schedule == HW_FARM_BLOCK ? block : cyclic;
        farm->suspensions[thread].pending = false;
    }
    return HW_OK;
}

static bool take(hw_farm *farm, int thread, share *own, hw_index *task)
{
    if (farm->suspensions[thread].pending) {
        farm->suspensions[thread].pending = false;
        *task = farm->suspensions[thread].task;
        return true;
    }
    if (farm->dynamic) return hwi_task_counter_take(&farm->counter, thread, task);
    if (own->next >= own->end) return false;
    *task = own->next;
    own->next += own->stride;
    return true;
}

void hw_farm_suspend(hw_farm *farm, int thread)
{
    farm->suspensions[thread].pending = true;
}

static void note_failure(hw_farm *farm, hw_index task, hw_status status)
{
#pragma omp critical(hwi_farm)
    if (task < farm->failed) {
        farm->failed = task;
        farm->failure = status;
        snprintf(farm->message, sizeof farm->message, "%s", hw_error_message());
    }
}

/* Returns the tasks done. The share and the load are copied to avoid false sharing between threads. */
static hw_index work_slice(hw_farm *farm, int thread, hw_index most_tasks, double deadline)
{
    share own = farm->shares[thread];
    hw_load load = farm->mine[thread];
    hw_index done = 0, task;
    while (take(farm, thread, &own, &task) && task < farm->failed) {
        int64_t work = 1;
        const double started = omp_get_wtime();
        const hw_status status = farm->desc.task(farm->desc.context, task, thread, &work);
        const double ended = omp_get_wtime();
        if (status != HW_OK) note_failure(farm, task, status);
        load.work += work;
        load.seconds += ended - started;
        if (farm->suspensions[thread].pending) {
            farm->suspensions[thread].task = task;
            break;
        }
        if (++done == most_tasks || ended > deadline) break;
    }
    if (farm->dynamic && thread == 0) hwi_task_counter_set_refillable(&farm->counter, false);
    load.tasks += done;
    farm->shares[thread] = own;
    farm->mine[thread] = load;
    return done;
}

static hw_status agree_on_failure(hw_farm *farm)
{
    const hw_index failed = farm->failed;
    hw_index lowest;
    MPI_Allreduce(&failed, &lowest, 1, MPI_INT64_T, MPI_MIN, farm->comm);
    hw_farm_start(farm, 0, 0);
    return hw_error_agree(farm->comm, failed == lowest ? hw_error_set(farm->failure, "%s", farm->message) : HW_OK);
}

hw_status hw_farm_work(hw_farm *farm, hw_index most_tasks, double seconds, hw_index *left)
{
    *left = 0;
    if (farm->left == 0) return HW_OK;
    const double deadline = seconds > 0 ? omp_get_wtime() + seconds : __builtin_inf();
    if (farm->dynamic) hwi_task_counter_set_refillable(&farm->counter, true);
    hw_index done = 0;
#pragma omp parallel for schedule(static, 1) num_threads(farm->threads) reduction(+ : done)
    for (int thread = 0; thread < farm->threads; thread++) done += work_slice(farm, thread, most_tasks, deadline);

    hw_index totals[2] = {done, farm->failed != NO_TASK};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_INT64_T, MPI_SUM, farm->comm);
    if (totals[1] > 0) return agree_on_failure(farm);
    *left = farm->left -= totals[0];
    return HW_OK;
}

hw_status hw_farm_run(hw_farm *farm, hw_index first, hw_index count)
{
    HW_TRY(hw_farm_start(farm, first, count));
    for (hw_index left = count; left > 0;) HW_TRY(hw_farm_work(farm, 0, 0, &left));
    return HW_OK;
}

int hw_farm_loads(hw_farm *farm, const hw_load **loads)
{
    farm->mine[0].draws = farm->counter.fetches;
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, farm->loads, farm->bytes, farm->offsets, MPI_BYTE, farm->comm);
    *loads = farm->loads;
    return farm->workers;
}
