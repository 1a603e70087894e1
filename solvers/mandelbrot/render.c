#include "mandelbrot/render.h"

#include "program/allocate.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 32 << 20 };    /* of counts, on each rank */
enum { STEPS_PER_CHECK = 1 << 22 }; /* between looks at the clock within a row: some hundredths of a second */
static const double batch_seconds = 0.5;

/* One thread's rows of the current batch. Runs of consecutive rows share a piece. */
typedef struct {
    int32_t *counts;
    hw_piece *pieces;
    hw_index rows, piece_count;
    int64_t iterations, inside;
} finished_rows;

/* A row that outlasts a batch. Its counts so far follow the thread's finished rows. */
typedef struct {
    escape_progress progress;
    bool suspended;
} long_row;

struct render {
    const solver_job *job;
    mandelbrot_view view;
    hw_farm *farm;
    hw_index rows_each;
    double *real;
    int32_t *counts;
    hw_piece *pieces;
    hw_index piece_count;
    finished_rows *finished;
    long_row *long_rows;
    double batch_end;
    render_tally *tally;
    size_t done_bytes;
};

static void note_row(finished_rows *mine, hw_index row, const int32_t *counts, hw_index width)
{
    mine->rows++;
    if (mine->piece_count > 0 && mine->pieces[mine->piece_count - 1].box.hi[1] == row)
        mine->pieces[mine->piece_count - 1].box.hi[1]++;
    else
        mine->pieces[mine->piece_count++] = (hw_piece){.box = {{0, row, 0}, {width, row + 1, 1}}, .data = counts};
}

/* Returns false if the batch ends first. */
static bool finish_row(const render *self, const escape_row *line, long_row *kept)
{
    escape_progress progress = kept->suspended ? kept->progress : (escape_progress){0};
    bool finished;
    do finished = escape_counts(line, hw_options_isa(self->job->options), STEPS_PER_CHECK, &progress);
    while (!finished && omp_get_wtime() < self->batch_end);
    if (!finished) kept->progress = progress;
    kept->suspended = !finished;
    return finished;
}

static hw_status render_row(void *context, hw_index row, int thread, int64_t *work)
{
    const render *self = context;
    *work = 0;
    if (render_is_done(self->tally, row)) return HW_OK;
    finished_rows *mine = &self->finished[thread];
    const int32_t width = (int32_t)self->view.pixels[0];
    const escape_row line = {self->real, mandelbrot_centre(&self->view, 1, row), width, self->view.limit,
                             mine->counts + mine->rows * width};
    if (!finish_row(self, &line, &self->long_rows[thread])) {
        hw_farm_suspend(self->farm, thread);
        return HW_OK;
    }
    int64_t iterations = 0, inside = 0;
    for (int32_t x = 0; x < width; x++) {
        iterations += line.counts[x];
        inside += line.counts[x] == line.limit;
    }
    mine->iterations += *work = iterations;
    mine->inside += inside;
    note_row(mine, row, line.counts, width);
    return HW_OK;
}

hw_status render_create(const solver_job *job, const mandelbrot_view *view, render **created)
{
    render *self = *created = allocate(1, sizeof *self);
    const hw_index width = view->pixels[0], height = view->pixels[1];
    const hw_index fitting = BATCH_BYTES / (width * sizeof(int32_t) + sizeof(hw_piece)) / job->threads;
    *self = (render){.job = job, .view = *view, .done_bytes = (height + 7) / 8};
    self->rows_each = fitting < 1 ? 1 : fitting < height ? fitting : height;
    const double row_bytes = (double)(width * sizeof *self->counts + sizeof *self->pieces);
    HW_TRY(hw_memory_check(job->comm, (double)(self->rows_each * job->threads) * row_bytes, "the picture's rows"));
    self->counts = allocate(self->rows_each * job->threads * width, sizeof *self->counts);
    self->pieces = allocate(self->rows_each * job->threads, sizeof *self->pieces);
    self->finished = allocate(job->threads, sizeof *self->finished);
    const size_t long_bytes = job->threads * sizeof *self->long_rows;
    self->long_rows = memset(allocated(aligned_alloc(_Alignof(long_row), long_bytes)), 0, long_bytes);
    self->tally = allocate(1, sizeof *self->tally + self->done_bytes);
    self->real = allocate(width, sizeof *self->real);
    for (hw_index x = 0; x < width; x++) self->real[x] = mandelbrot_centre(view, 0, x);
    const hw_farm_desc desc = {sizeof desc, render_row, self, view->schedule};
    HW_TRY(hw_farm_create(job->comm, &desc, job->options, &self->farm));
    return hw_farm_start(self->farm, 0, height);
}

void render_destroy(render *self)
{
    if (!self) return;
    hw_farm_destroy(self->farm);
    free(self->counts);
    free(self->pieces);
    free(self->finished);
    free(self->long_rows);
    free(self->tally);
    free(self->real);
    free(self);
}

render_tally *render_progress(render *self)
{
    return self->tally;
}

/* Add the batch to the tally, and return this rank's pieces, which are moved to the front. */
static hw_index gather_rows(render *self)
{
    int64_t sums[3] = {0};
    hw_index count = 0;
    for (const finished_rows *mine = self->finished; mine < self->finished + self->job->threads; mine++) {
        sums[0] += mine->iterations;
        sums[1] += mine->inside;
        sums[2] += mine->rows;
        for (hw_index piece = 0; piece < mine->piece_count; piece++) self->pieces[count++] = mine->pieces[piece];
    }
    render_tally *tally = self->tally;
    for (const hw_piece *piece = self->pieces; piece < self->pieces + count; piece++)
        for (hw_index row = piece->box.lo[1]; row < piece->box.hi[1]; row++) tally->done[row / 8] |= 1 << row % 8;
    MPI_Allreduce(MPI_IN_PLACE, tally->done, (int)self->done_bytes, MPI_UINT8_T, MPI_BOR, self->job->comm);
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_INT64_T, MPI_SUM, self->job->comm);
    tally->iterations += sums[0];
    tally->inside += sums[1];
    tally->rows += sums[2];
    return count;
}

static void clear_rows(render *self)
{
    const hw_index width = self->view.pixels[0];
    for (hw_index thread = 0; thread < self->job->threads; thread++) {
        finished_rows *mine = &self->finished[thread];
        int32_t *counts = self->counts + thread * self->rows_each * width;
        if (self->long_rows[thread].suspended) memmove(counts, counts + mine->rows * width, width * sizeof *counts);
        *mine = (finished_rows){.counts = counts, .pieces = self->pieces + thread * self->rows_each};
    }
}

hw_status render_batch(render *self)
{
    clear_rows(self);
    hw_index left;
    self->batch_end = omp_get_wtime() + batch_seconds;
    HW_TRY(hw_farm_work(self->farm, self->rows_each, batch_seconds, &left));
    self->piece_count = gather_rows(self);
    return HW_OK;
}

hw_status render_write(const render *self, hw_output *output)
{
    return hw_output_write(output, "iterations", self->pieces, self->piece_count);
}

int render_loads(render *self, const hw_load **loads, double *imbalance)
{
    const int workers = hw_farm_loads(self->farm, loads);
    int64_t total = 0, most = 0;
    for (const hw_load *load = *loads; load < *loads + workers; load++) {
        total += load->work;
        if (load->work > most) most = load->work;
    }
    *imbalance = total > 0 ? (double)most * workers / (double)total : 1;
    return workers;
}
