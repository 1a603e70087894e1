#include "wavefront/compare/trial.h"

#include "program/allocate.h"
#include "program/compare/rounds.h"

#include <stdlib.h>
#include <string.h>

static uint64_t checksum_row(const char *cells, const hw_view *view, int64_t size, uint64_t place)
{
    uint64_t sum = 0;
    for (hw_index x = view->owned.lo[0]; x < view->owned.hi[0]; x++, cells += size) {
        uint64_t bits = 0;
        if (size == sizeof bits)
            memcpy(&bits, cells, sizeof bits);
        else
            memcpy(&bits, cells, size);
        bits = (bits ^ bits >> 32 ^ place ^ (uint64_t)x << 8) * UINT64_C(0x9e3779b97f4a7c15);
        sum += bits ^ bits >> 29;
    }
    return sum;
}

/* A sum over the cells, so that it does not matter who holds which. */
static uint64_t checksum_view(const hw_view *view, int64_t size, uint64_t plane)
{
    const hw_box *box = &view->owned;
    uint64_t sum = 0;
    for (hw_index z = box->lo[2]; z < box->hi[2] && hw_box_cells(*box) > 0; z++)
        for (hw_index y = box->lo[1]; y < box->hi[1]; y++) {
            const hw_index first = (y - box->lo[1]) * view->stride[1] + (z - box->lo[2]) * view->stride[2];
            sum += checksum_row((char *)view->data + first * size, view, size,
                                (uint64_t)y << 30 ^ (uint64_t)z << 45 ^ plane << 60);
        }
    return sum;
}

static hw_status time_sweeps(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, outcome *outcome)
{
    const hw_wave_kernel *kernel = problem->desc.kernel;
    *outcome = (struct outcome){.report.size = sizeof outcome->report};
    MPI_Barrier(comm);
    outcome->processor_seconds = -rounds_processor_time();
    double seconds = -MPI_Wtime();
    HW_TRY(wavefront_sweep(problem, wave, problem->sweeps, &outcome->progress));
    MPI_Barrier(comm);
    seconds += MPI_Wtime();
    outcome->processor_seconds += rounds_processor_time();
    HW_TRY(hw_wave_summarise(wave, &outcome->report));
    MPI_Allreduce(&seconds, &outcome->report.seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
    for (int plane = 0; plane < (kernel ? kernel->planes : 1); plane++) {
        hw_view view;
        HW_TRY(hw_error_agree(comm, wavefront_view(problem, wave, plane, &view)));
        outcome->checksum += checksum_view(&view, kernel ? kernel->cell_bytes : hw_type_size(problem->type), plane);
    }
    MPI_Allreduce(MPI_IN_PLACE, &outcome->checksum, 1, MPI_UINT64_T, MPI_SUM, comm);
    return wavefront_value(problem, comm, wave, &outcome->answer);
}

hw_status trial_run(const wavefront_problem *problem, const team *team, hw_wave_schedule schedule, hw_index block,
                    outcome *outcome)
{
    wavefront_problem varied = *problem;
    varied.desc.schedule = schedule;
    varied.desc.block = block;
    hw_wave *wave;
    HW_TRY(wavefront_create(&varied, team->comm, team->options, &wave));
    const hw_status status = time_sweeps(&varied, team->comm, wave, outcome);
    hw_wave_destroy(wave);
    return status;
}

/* Timelines */

enum { SPANS_ACROSS = 120, MOST_SPANS = 4 * SPANS_ACROSS };

/* Tiles too short to draw are merged into one span, which remembers how much of it was work. */
typedef struct {
    struct span {
        double begin, end, busy;
    } spans[MOST_SPANS];
    int64_t count;
    double shortest;
} trace;

static void note_tile(void *context, int thread, double cells, double begin, double end)
{
    (void)cells;
    trace *own = (trace *)((wavefront_problem *)context)->observer_data + thread;
    if (own->count == 0 || (own->count < MOST_SPANS && end - own->spans[own->count - 1].begin > own->shortest))
        own->spans[own->count++] = (struct span){begin, end, 0};
    own->spans[own->count - 1].end = end;
    own->spans[own->count - 1].busy += end - begin;
}

static void add_spans(findings *found, int row, const trace *traces, int workers)
{
    for (int worker = 0; worker < workers; worker++)
        for (const struct span *span = traces[worker].spans; span < traces[worker].spans + traces[worker].count;
             span++) {
            const double length = span->end - span->begin;
            const findings_row values = {row, worker, span->begin, span->end, length > 0 ? span->busy / length : 1};
            memcpy(findings_add(found, TIMELINE), values, sizeof values);
        }
}

hw_status trial_trace(const wavefront_problem *problem, const team *team, findings *found, int row, double runs)
{
    int rank;
    MPI_Comm_rank(team->comm, &rank);
    findings_row trial;
    if (rank == 0) memcpy(trial, found->rows[TRIALS][row], sizeof trial);
    MPI_Bcast(trial, FINDINGS_COLUMNS, MPI_DOUBLE, 0, team->comm);

    /* The observer's clock starts again with each run, so only the first is traced. */
    wavefront_problem watched = *problem;
    watched.sweeps = wavefront_sweeps_at_once(problem);
    const int workers = team->ranks * team->threads, bytes = team->threads * (int)sizeof(trace);
    trace *traces = watched.observer_data = allocate(rank == 0 ? workers : team->threads, sizeof *traces);
    for (int thread = 0; thread < team->threads; thread++)
        traces[thread].shortest = trial[TRIAL_SECONDS] / runs / SPANS_ACROSS;
    watched.settles = false;
    watched.desc.observer = note_tile;
    outcome ignored;
    const hw_status status =
        trial_run(&watched, team, (hw_wave_schedule)trial[TRIAL_SCHEDULE], (hw_index)trial[TRIAL_BLOCK], &ignored);
    MPI_Gather(rank == 0 ? MPI_IN_PLACE : traces, bytes, MPI_BYTE, traces, bytes, MPI_BYTE, 0, team->comm);
    if (rank == 0) add_spans(found, row, traces, workers);
    free(traces);
    return status;
}
