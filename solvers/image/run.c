/* An image run: each channel is a field, warped cell by cell and smoothed by a stencil. */
#include "image/image.h"
#include "program/allocate.h"
#include "program/companion.h"
#include "program/run/loop.h"

#include <halowave/stencil.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    run_loop *loop;
    const solver_job *job;
    image_request request;
    bitmap source;
    warp map;
    char *picture;
    hw_grid *grid;
    hw_field *plane;
    hw_stencil *stencil;
    double *pixels; /* of this rank's block, with their channels together as in the output */
    int channel;
    bool warped;   /* the channel */
    hw_index pass; /* its next one */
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

static double warp_pixel(void *context, const hw_index pixel[3])
{
    const run *self = context;
    const double value = warp_sample(&self->map, pixel[0], pixel[1], self->channel);
    return is_weighted(self) ? value * warp_sample(&self->map, pixel[0], pixel[1], self->source.channels - 1) : value;
}

static hw_status open_output(run *self)
{
    const hw_dataset grey = {sizeof grey, "image", HW_F64, 0, 2, {self->map.size[0], self->map.size[1]}};
    const hw_dataset layered = {
        sizeof layered, "image", HW_F64, 0, 3, {self->source.channels, self->map.size[0], self->map.size[1]}};
    HW_TRY(companion_check(self->job, self->picture));
    HW_TRY(run_claim_output(self->job, (hw_output_desc){0}, &self->loop->output));
    HW_TRY(hw_output_add_attribute(self->loop->output, "bits", self->source.bits == 8 ? "8" : "16"));
    return hw_output_add_dataset(self->loop->output, self->source.channels == 1 ? &grey : &layered);
}

static hw_status read_source(run *self, bool pixels)
{
    const hw_status status = bitmap_read(self->request.path, pixels, &self->source);
    if (status != HW_OK) run_file_error(self->job->file, "image.file", "%s", hw_error_message());
    return hw_error_agree(self->job->comm, status);
}

static hw_status create_stencil(run *self)
{
    HW_TRY(hw_field_create(self->grid, "image", HW_F64, 1, &self->plane));
    HW_TRY(hw_stencil_create(self->grid, &self->stencil));
    const hw_stage stage = {.size = sizeof stage,
                            .kernel = &average_kernel,
                            .inputs = {self->plane},
                            .outputs = {self->plane},
                            .radius = 1,
                            .shape = HW_BOX,
                            .flags = HW_STAGE_FLUSH_SUBNORMALS};
    HW_TRY(hw_stencil_add_stage(self->stencil, &stage));
    if (self->request.passes > 0) HW_TRY(hw_stencil_prepare(self->stencil));
    self->loop->batch = batch_first(hw_stencil_depth(self->stencil), 0, INFINITY);
    return HW_OK;
}

/* Alpha is the last channel, and is computed first because the others are divided by it. */
static hw_status set_up(void *context, run_loop *loop)
{
    run *self = context;
    const solver_job *job = loop->job;
    *self = (run){.loop = loop, .job = job, .picture = companion_path(job->output, ".png")};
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
    self->channel = source->channels - 1;
    loop->total = (double)(desc.cells[0] * desc.cells[1]) * source->channels * (double)(1 + self->request.passes);
    return create_stencil(self);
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

/* A channel's first batch warps it, and the others smooth it. */
static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    run_loop *loop = self->loop;
    if (self->warped) {
        *steps = batch_steps(&loop->batch, self->request.passes - self->pass);
        HW_TRY(hw_stencil_run(self->stencil, self->pass, *steps));
        self->pass += *steps;
    } else {
        hw_field_fill(self->plane, warp_pixel, self);
    }
    loop->done += (double)(self->map.size[0] * self->map.size[1]) * (self->warped ? (double)*steps : 1);
    self->warped = self->pass < self->request.passes;
    if (self->warped) return HW_OK;
    HW_TRY(keep_channel(self));
    self->pass = 0;
    loop->finished = --self->channel < 0;
    return HW_OK;
}

static hw_status write_image(void *context)
{
    const run *self = context;
    if (!self->loop->finished) return HW_OK;
    const hw_box owned = hw_grid_owned(self->grid);
    const hw_box layered = {{0, owned.lo[0], owned.lo[1]}, {self->source.channels, owned.hi[0], owned.hi[1]}};
    const hw_piece piece = {.box = self->source.channels == 1 ? owned : layered, .data = self->pixels};
    return hw_output_write(self->loop->output, "image", &piece, hw_box_cells(owned) > 0);
}

static hw_status report_result(void *context)
{
    const run *self = context;
    const solver_job *job = self->job;
    report_integer(job->result, "width", self->map.size[0]);
    report_integer(job->result, "height", self->map.size[1]);
    report_integer(job->result, "channels", self->source.channels);
    report_text(job->result, "picture", self->picture);
    return hw_error_agree(job->comm, job->rank == 0 ? image_export(job->file, job->output, self->picture) : HW_OK);
}

static void release(void *context)
{
    run *self = context;
    hw_stencil_destroy(self->stencil);
    hw_field_destroy(self->plane);
    hw_grid_destroy(self->grid);
    free(self->pixels);
    free(self->source.bytes);
    free(self->picture);
}

const run_methods image_run = {
    .bytes = sizeof(run),
    .unit = "pixel updates",
    .set_up = set_up,
    .advance = advance,
    .write = write_image,
    .report = report_result,
    .release = release,
};
