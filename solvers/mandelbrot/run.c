/* Mandelbrot on the run loop: each batch writes the rows that it has finished. */
#include "mandelbrot/render.h"
#include "program/allocate.h"
#include "program/inspect/results.h"
#include "program/run/loop.h"

#include <stdlib.h>

typedef struct {
    run_loop *loop;
    mandelbrot_view view;
    render *rows;
    render_tally *tally;
} run;

/* The rows must add up to the tally. That also holds for files of 0.1.0, which have no checksums of rows. */
static hw_status check_restored_rows(run *self)
{
    const hw_index width = self->view.pixels[0];
    int32_t *counts = allocate(width, sizeof *counts);
    int64_t iterations = 0, inside = 0;
    hw_status status = HW_OK;
    for (hw_index row = 0; row < self->view.pixels[1] && status == HW_OK; row++) {
        if (!render_is_done(self->tally, row)) continue;
        status = hw_output_restored_dataset(self->loop->output, "iterations", row * width, width, counts);
        for (hw_index x = 0; x < width; x++) {
            iterations += counts[x];
            inside += counts[x] == self->view.limit;
        }
    }
    free(counts);
    if (status != HW_OK || (iterations == self->tally->iterations && inside == self->tally->inside)) return status;
    return hw_error_set(HW_ERR_IO,
                        "the saved rows of %s are damaged: they hold %lld iterations instead of %lld. Put a good copy "
                        "in their place, or start again with --force instead of --resume.",
                        self->loop->job->output, (long long)iterations, (long long)self->tally->iterations);
}

/* The offsets are those in the raw state of 0.1.0. */
static hw_status add_values(run *self)
{
    render_tally *tally = self->tally = render_progress(self->rows);
    const hw_value values[] = {
        {0, "total_iterations", HW_I64, 1, &tally->iterations, HW_VALUE_WAS_RAW, 0},
        {0, "inside", HW_I64, 1, &tally->inside, HW_VALUE_WAS_RAW, 8},
        {0, "rows", HW_I64, 1, &tally->rows, HW_VALUE_WAS_RAW, 16},
        {0, "row_bits", HW_U8, (self->view.pixels[1] + 7) / 8, tally->done, HW_VALUE_WAS_RAW, 24},
        {0},
    };
    return run_add_values(self->loop, values);
}

static hw_status set_up(void *context, run_loop *loop)
{
    run *self = context;
    const mandelbrot_view *view = &self->view;
    self->loop = loop;
    HW_TRY(mandelbrot_read(loop->job->file, &self->view));
    HW_TRY(render_create(loop->job, view, &self->rows));
    char *identity =
        allocate_text("run.solver = mandelbrot\nmandelbrot.pixels = %lld %lld\nmandelbrot.real = %.17g %.17g\n"
                      "mandelbrot.imaginary = %.17g %.17g\nmandelbrot.iterations = %d",
                      (long long)view->pixels[0], (long long)view->pixels[1], view->low[0], view->high[0], view->low[1],
                      view->high[1], view->limit);
    const hw_status status = mandelbrot_claim_output(loop->job, view, identity, &loop->output);
    free(identity);
    loop->total = (double)(view->pixels[0] * view->pixels[1]);
    return status == HW_OK ? add_values(self) : status;
}

static void update_loop(run *self)
{
    self->loop->done = (double)(self->tally->rows * self->view.pixels[0]);
    self->loop->finished = self->tally->rows == self->view.pixels[1];
}

static hw_status start(void *context, hw_index restored, hw_index *frames)
{
    run *self = context;
    const solver_job *job = self->loop->job;
    *frames = 0;
    update_loop(self);
    return hw_error_agree(job->comm, restored >= 0 && job->rank == 0 ? check_restored_rows(self) : HW_OK);
}

static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    const int64_t before = self->tally->rows;
    HW_TRY(render_batch(self->rows));
    *steps = self->tally->rows - before;
    update_loop(self);
    return HW_OK;
}

static hw_status write_rows(void *context)
{
    const run *self = context;
    return render_write(self->rows, self->loop->output);
}

static double area_of(const mandelbrot_view *view, int64_t pixels)
{
    return (double)pixels * mandelbrot_spacing(view, 0) * mandelbrot_spacing(view, 1);
}

/* From the pixels, since neither release 0.1.0 nor compare saved a tally. */
hw_status mandelbrot_tabulate(const run_file *file, const hw_reader *output, named_cells *row)
{
    const hw_array *pixels = hw_reader_find(output, "iterations");
    if (!pixels || output->kind != HW_FILE_FINISHED) return HW_OK;
    mandelbrot_view view;
    HW_TRY(mandelbrot_read(file, &view));
    int32_t *counts = allocate(HW_ARRAY_BLOCK, sizeof *counts);
    int64_t iterations = 0, inside = 0;
    hw_status status = HW_OK;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(pixels, NULL, &block);) {
        status = hw_array_read(pixels, &block, HW_I32, counts);
        for (hw_index at = hw_array_count(pixels, &block) - 1; at >= 0; at--) {
            iterations += counts[at];
            inside += counts[at] == view.limit;
        }
    }
    free(counts);
    results_add(row, (long double)iterations, true, "total_iterations");
    results_add(row, (long double)inside, true, "inside");
    results_add(row, area_of(&view, inside), false, "area");
    return status;
}

static hw_status report_result(void *context)
{
    const run *self = context;
    report *result = self->loop->job->result;
    const hw_load *loads;
    double imbalance;
    render_loads(self->rows, &loads, &imbalance);
    report_integer(result, "rows", self->tally->rows);
    report_integer(result, "total_iterations", self->tally->iterations);
    report_integer(result, "inside", self->tally->inside);
    report_number(result, "area", area_of(&self->view, self->tally->inside));
    report_number(result, "imbalance", imbalance);
    return HW_OK;
}

static void release(void *context)
{
    const run *self = context;
    render_destroy(self->rows);
}

const run_methods mandelbrot_run = {
    .bytes = sizeof(run),
    .unit = "pixels",
    .set_up = set_up,
    .start = start,
    .advance = advance,
    .write = write_rows,
    .report = report_result,
    .release = release,
};
