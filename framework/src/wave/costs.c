/* Each measured cost is the minimum of a few tries, because noise only adds time. */
#include "wave/costs.h"

#include <math.h>

enum {
    LONG_MESSAGE = 1024, /* several fit a page, so at least one try has no page fault in the transport */
    BARRIERS_PER_TRY = 4,
    MAX_MODELLED_BLOCK = 1 << 16
};

/* A core's first wide vectors are several times too slow, and so are first messages. That hardly moves the best block,
 * but a forecast needs the times themselves, so it takes the median of many rounds. */
enum { ROUNDS_FOR_A_BLOCK = 1, ROUNDS_FOR_A_FORECAST = 15 };

/* A worker's. Measuring takes as long as about a hundredth of these. */
static const double CELLS_WORTH_MEASURING = 2e7;

/* Half a round trip between two ranks. */
static double time_message(MPI_Comm comm, int rank, int peer, int bytes, int tries)
{
    char message[LONG_MESSAGE] = {0};
    double least = INFINITY;
    for (int try = 0; try < tries; try++) {
        const double begin = hwi_now();
        for (int turn = 0; turn < 2; turn++)
            if ((rank > peer) == turn)
                MPI_Send(message, bytes, MPI_BYTE, peer, HWI_OTHER_TAG, comm);
            else
                MPI_Recv(message, bytes, MPI_BYTE, peer, HWI_OTHER_TAG, comm, MPI_STATUS_IGNORE);
        least = fmin(least, (hwi_now() - begin) / 2);
    }
    return rank < peer ? least : 0; /* the higher rank's time may lack the first leg */
}

static double time_barrier(int threads, double spin_seconds, int tries)
{
    hwi_barrier barrier = {0};
    double least = INFINITY;
#pragma omp parallel num_threads(threads)
    {
        hwi_team_thread thread = hwi_team_join(&barrier, spin_seconds);
        for (int try = 0; try < tries; try++) {
            const double begin = hwi_now();
            for (int count = 0; count < BARRIERS_PER_TRY; count++) hwi_team_barrier(&thread);
            if (thread.id == 0) least = fmin(least, (hwi_now() - begin) / BARRIERS_PER_TRY);
        }
    }
    return least;
}

/* Each rank is paired with one half the ranks away, so that where there are several nodes, messages cross them. */
static hw_status measure_round(const hwi_pipeline *pipeline, hwi_tile_sampler *sample, hw_index first, hw_index sweeps,
                               hwi_costs *costs)
{
    *costs = (hwi_costs){0};
    HW_TRY(hw_error_agree(pipeline->comm, sample(pipeline->cells, first, hwi_max(sweeps, 1), costs)));
    const int rank = pipeline->rank, half = (int)pipeline->graph.ranks / 2;
    if (rank < 2 * half) {
        const int peer = rank < half ? rank + half : rank - half;
        costs->message = time_message(pipeline->comm, rank, peer, 8, 6);
        costs->byte =
            fmax(time_message(pipeline->comm, rank, peer, LONG_MESSAGE, 4) - costs->message, 0) / LONG_MESSAGE;
    }
    if (rank < pipeline->graph.ranks && pipeline->graph.threads > 1)
        costs->barrier = time_barrier((int)pipeline->graph.threads, pipeline->spin_seconds, 4);
    MPI_Allreduce(MPI_IN_PLACE, costs, sizeof *costs / sizeof(double), MPI_DOUBLE, MPI_MAX, pipeline->comm);
    return HW_OK;
}

/* The median of each cost. Reorders the samples' values. */
static hwi_costs median_of(hwi_costs *samples, int count)
{
    for (size_t offset = 0; offset < sizeof *samples; offset += sizeof(double))
        for (int sorted = 1; sorted < count; sorted++)
            for (int at = sorted; at > 0; at--) {
                double *low = (double *)((char *)&samples[at - 1] + offset);
                double *high = (double *)((char *)&samples[at] + offset), least = fmin(*low, *high);
                *high = fmax(*low, *high);
                *low = least;
            }
    return samples[count / 2];
}

static hw_status measure(const hwi_pipeline *pipeline, hwi_tile_sampler *sample, hw_index first, hw_index sweeps,
                         int rounds, hwi_cost_record *record)
{
    if (record->rounds >= rounds) return HW_OK;
    hwi_costs samples[ROUNDS_FOR_A_FORECAST];
    for (int round = 0; round < rounds; round++)
        HW_TRY(measure_round(pipeline, sample, first, sweeps, &samples[round]));
    *record = (hwi_cost_record){median_of(samples, rounds), rounds};
    return HW_OK;
}

hw_status hwi_costs_for_block(const hwi_pipeline *pipeline, hwi_tile_sampler *sample, hw_index first, hw_index sweeps,
                              double cells, hw_index lanes, hwi_cost_record *record)
{
    const hw_index workers = pipeline->graph.ranks * pipeline->graph.threads;
    if (workers > 1 && cells > CELLS_WORTH_MEASURING * (double)workers)
        return measure(pipeline, sample, first, sweeps, ROUNDS_FOR_A_BLOCK, record);
    if (record->rounds == 0) record->costs = hwi_costs_typical(lanes);
    return HW_OK;
}

hw_status hwi_costs_for_forecast(const hwi_pipeline *pipeline, hwi_tile_sampler *sample, hw_index first,
                                 hw_index sweeps, hwi_cost_record *record)
{
    return measure(pipeline, sample, first, sweeps, ROUNDS_FOR_A_FORECAST, record);
}

hwi_costs hwi_costs_typical(hw_index lanes)
{
    return (hwi_costs){.cell = 1.5e-9 / (double)lanes,
                       .diagonal = 7e-9,
                       .lanes = (double)lanes,
                       .row_cell = 1.5e-9,
                       .tile = 50e-9,
                       .message = 0.5e-6,
                       .byte = 0.2e-9,
                       .barrier = 0.2e-6};
}

void hwi_costs_fit(hwi_tile_sample tall, hwi_tile_sample flat, hwi_costs *costs)
{
    const double diagonal = (flat.seconds * tall.cells - tall.seconds * flat.cells) /
                            (flat.diagonals * tall.cells - tall.diagonals * flat.cells);
    costs->diagonal = fmin(fmax(diagonal, 0), 0.9 * tall.seconds / tall.diagonals);
    costs->cell = (tall.seconds - costs->diagonal * tall.diagonals) / tall.cells;
}

hw_index hwi_best_block(hw_index length, double (*seconds)(const void *context, hw_index block), const void *context)
{
    hw_index best = 1;
    double least = INFINITY;
    /* 1, 2, 3, 4, 6, 8, 12, ...: the minimum is flat, and these fill vectors. */
    for (hw_index block = 1, power = 1; block <= MAX_MODELLED_BLOCK; block += hwi_max(power / 2, 1)) {
        if (block == 2 * power) power = block;
        const double candidate = seconds(context, block);
        if (candidate < 0.999 * least) { /* on a tie, prefer the smaller block and its shorter buffers */
            least = candidate;
            best = block;
        }
        if (block >= length) break;
    }
    return hwi_min(best, hwi_max(length, 1));
}
