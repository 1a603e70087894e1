/* An image run: each channel is a field, warped cell by cell and smoothed by a stencil. */
#include "image/image.h"
#include "program/allocate.h"
#include "program/companion.h"
#include "program/inspect/repeat.h"
#include "program/run/progress.h"

#include <halowave/output.h>
#include <halowave/stencil.h>
#include <stdlib.h>

typedef struct {
    solver_job *job;
    image_request request;
    bitmap source;
    warp map;
    char *picture;
    hw_output *output;
    hw_grid *grid;
    hw_field *plane;
    hw_stencil *stencil;
    double *pixels; /* of this rank's block, with their channels together as in the output */
    int channel;
    progress bar;
    double done;
} run;

HW_INLINE double three_across(hw_point_f64 p, int dy)
{
    return HW_IN(p, 0, -1, dy, 0) + HW_IN(p, 0, 0, dy, 0) + HW_IN(p, 0, 1, dy, 0);
}

HW_INLINE void average(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    HW_OUT(p, 0) = (three_across(p, -1) + three_across(p, 0) + three_across(p, 1)) / 9;
}
HW_STENCIL(average_kernel, average, f64, 1, 1, hw_no_params);

/* As in warping, colours are smoothed weighted by their opacity. */
static bool is_weighted(const run *self)
{
    return self->request.passes > 0 && bitmap_has_alpha(&self->source) && self->channel < self->source.channels - 1;
}

static double warped(void *context, const hw_index pixel[3])
{
    const run *self = context;
    const double value = warp_sample(&self->map, pixel[0], pixel[1], self->channel);
    return is_weighted(self) ? value * warp_sample(&self->map, pixel[0], pixel[1], self->source.channels - 1) : value;
}

static hw_status open_output(run *self)
{
    const solver_job *job = self->job;
    const hw_output_desc desc = {.size = sizeof desc,
                                 .path = job->output,
                                 .flags = job->force || job->resume ? HW_OUTPUT_REPLACE : 0,
                                 .run_file = job->resolved};
    const hw_dataset grey = {sizeof grey, "image", HW_F64, 0, 2, {self->map.size[0], self->map.size[1]}};
    const hw_dataset layered = {
        sizeof layered, "image", HW_F64, 0, 3, {self->source.channels, self->map.size[0], self->map.size[1]}};
    HW_TRY(repeat_check(job));
    HW_TRY(companion_check(job, self->picture));
    HW_TRY(hw_output_create(job->comm, &desc, &self->output));
    HW_TRY(hw_output_add_attribute(self->output, "solver", image_solver.name));
    HW_TRY(hw_output_add_attribute(self->output, "bits", self->source.bits == 8 ? "8" : "16"));
    HW_TRY(hw_output_add_dataset(self->output, self->source.channels == 1 ? &grey : &layered));
    return hw_output_begin(self->output, 0);
}

static hw_status read_source(run *self, bool pixels)
{
    const hw_status status = bitmap_read(self->request.path, pixels, &self->source);
    if (status != HW_OK) run_file_error(self->job->file, "image.file", "%s", hw_error_message());
    return hw_error_agree(self->job->comm, status);
}

static hw_status set_up(run *self)
{
    const solver_job *job = self->job;
    const bitmap *source = &self->source;
    HW_TRY(image_read_request(job->file, &self->request));
    HW_TRY(read_source(self, false));
    self->map = warp_plan(&self->request.warp, source);
    const hw_grid_desc desc = {.size = sizeof desc, .dimensions = 2, .cells = {self->map.size[0], self->map.size[1]}};
    HW_TRY(hw_grid_create(job->comm, &desc, job->options, &self->grid));
    const hw_index owned = hw_box_cells(hw_grid_owned(self->grid));
    const hw_index bytes =
        source->width * source->height * source->channels * (source->bits / 8) + owned * (source->channels + 2) * 8;
    HW_TRY(hw_memory_check(job->comm, (double)bytes, "the image"));
    HW_TRY(read_source(self, true));
    HW_TRY(open_output(self));
    self->pixels = allocate(owned * source->channels + 1, sizeof *self->pixels);
    HW_TRY(hw_field_create(self->grid, "image", HW_F64, 1, &self->plane));
    HW_TRY(hw_stencil_create(self->grid, &self->stencil));
    const hw_stage stage = {sizeof stage,  &average_kernel,
                            NULL,          {self->plane},
                            {self->plane}, 1,
                            HW_BOX,        .flags = HW_STAGE_FLUSH_SUBNORMALS};
    HW_TRY(hw_stencil_add_stage(self->stencil, &stage));
    return self->request.passes > 0 ? hw_stencil_prepare(self->stencil) : HW_OK;
}

static hw_status keep_channel(run *self)
{
    hw_view view;
    HW_TRY(hw_field_map(self->plane, HW_READ, &view));
    const int channels = self->source.channels;
    const bool weighted = is_weighted(self);
    double *pixel = self->pixels;
    for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
        for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++, pixel += channels) {
            const double value = HW_AT(view, double, x, y, 0), opacity = pixel[channels - 1];
            pixel[self->channel] = weighted && opacity > 0 ? value / opacity : value;
        }
    hw_field_unmap(self->plane);
    return HW_OK;
}

/* Alpha is the last channel, and comes first because the others are divided by it. */
static hw_status compute(run *self)
{
    const hw_index area = self->map.size[0] * self->map.size[1], passes = self->request.passes;
    const hw_index batch = hw_stencil_depth(self->stencil) * (1 + 10000000 / area);
    const double started = MPI_Wtime();
    self->bar =
        progress_start(self->job, 0, (double)area * self->source.channels * (double)(1 + passes), "pixel updates");
    for (self->channel = self->source.channels - 1; self->channel >= 0; self->channel--) {
        hw_field_fill(self->plane, warped, self);
        progress_update(&self->bar, self->done += (double)area);
        for (hw_index pass = 0; pass < passes; pass += batch) {
            const hw_index steps = passes - pass < batch ? passes - pass : batch;
            HW_TRY(hw_stencil_run(self->stencil, pass, steps));
            progress_update(&self->bar, self->done += (double)(area * steps));
        }
        HW_TRY(keep_channel(self));
    }
    self->job->compute_seconds = MPI_Wtime() - started;
    return HW_OK;
}

static hw_status write_results(run *self)
{
    const solver_job *job = self->job;
    const hw_box owned = hw_grid_owned(self->grid);
    const hw_box layered = {{0, owned.lo[0], owned.lo[1]}, {self->source.channels, owned.hi[0], owned.hi[1]}};
    const hw_piece piece = {.box = self->source.channels == 1 ? owned : layered, .data = self->pixels};
    HW_TRY(hw_output_write(self->output, "image", &piece, hw_box_cells(owned) > 0));
    HW_TRY(hw_output_finish(self->output));
    report_integer(job->result, "width", self->map.size[0]);
    report_integer(job->result, "height", self->map.size[1]);
    report_integer(job->result, "channels", self->source.channels);
    report_text(job->result, "picture", self->picture);
    return hw_error_agree(job->comm, job->rank == 0 ? image_export(job->file, job->output, self->picture) : HW_OK);
}

hw_status image_run(solver_job *job)
{
    run self = {.job = job, .picture = companion_path(job->output, ".png")};
    hw_status status = set_up(&self);
    if (status == HW_OK) status = compute(&self);
    progress_finish(&self.bar);
    if (status == HW_OK) status = write_results(&self);
    hw_output_destroy(self.output);
    hw_stencil_destroy(self.stencil);
    hw_field_destroy(self.plane);
    hw_grid_destroy(self.grid);
    free(self.pixels);
    free(self.source.bytes);
    free(self.picture);
    return status;
}
