/* A wave whose cells are fields. */
#include "wave/sweep/sweep.h"

#include "field/field.h"
#include "wave/sweep/model.h"
#include "wave/sweep/work.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    hw_wave wave;
    hwi_sweep_work work;
    hwi_sweep_spec spec;
    hwi_cost_record measured;
    bool prepared;
} sweep_wave;

/* How far a source is read along each axis that the ranks share out. Returns whether at all. The fields in a
 * message share its box, and so their widths. */
static bool ghosts_needed(const sweep_wave *self, int source, hw_index widths[3])
{
    const hwi_sweep_shape *shape = &self->work.shape;
    const bool *is_sent = self->work.is_sent;
    memset(widths, 0, 3 * sizeof *widths);
    for (const hwi_sweep_read *read = shape->reads; read < shape->reads + shape->read_count; read++)
        for (int axis = 0; axis < 3; axis++)
            if ((is_sent[source] ? is_sent[read->source] : read->source == source) &&
                self->work.grid->partition.parts[axis] > 1)
                widths[axis] = hwi_max(widths[axis], llabs(read->offset[axis]));
    return self->spec.fields[source] && hw_box_cells(shape->computed) > 0 && widths[0] + widths[1] + widths[2] > 0;
}

static hw_status check_unmapped(const sweep_wave *self)
{
    for (int source = 0; source < self->spec.source_count; source++) {
        const hw_field *field = self->spec.fields[source];
        if (field && (field->maps > 0 || field->pending.exchange))
            return hw_error_set(HW_ERR_STATE, "field '%s' is mapped, or between hw_halo_begin and hw_halo_end.",
                                field->name);
    }
    return HW_OK;
}

/* A stencil may have swapped or widened a field's array since the last run. */
static void locate_sources(sweep_wave *self)
{
    for (int number = 0; number < self->spec.source_count; number++) {
        hwi_sweep_source *source = &self->work.sources[number];
        const hw_field *field = self->spec.fields[number];
        *source = self->spec.arrays[number];
        for (int axis = 0; axis < 3 && !field; axis++)
            source->origin += self->work.plan.shift[axis] * source->stride[axis];
        if (!field) continue;
        source->origin = hwi_field_cell(field, (hw_index[3]){0});
        source->begin = field->now.cells;
        source->end = field->now.cells + field->layout.bytes;
        for (int axis = 0; axis < 3; axis++)
            source->stride[axis] = field->layout.stride[axis] * field->layout.cell_bytes;
    }
}

/* Bring the ghost cells of the first `count` sources up to date. */
static hw_status exchange_ghosts(const sweep_wave *self, int count)
{
    for (int source = 0; source < count; source++) {
        hw_field *field = self->spec.fields[source];
        hw_index widths[3];
        hwi_exchange *exchange;
        if (!ghosts_needed(self, source, widths)) continue;
        HW_TRY(hwi_field_plan_exchange(field, widths, HW_BOX, &exchange));
        hwi_exchange_begin(exchange, field->now.cells, &field->layout);
        hwi_exchange_end(exchange, field->now.cells, &field->layout);
        field->fresh = NULL;
    }
    return HW_OK;
}

static hwi_sweep_model model_of(const sweep_wave *self, hw_index sweeps)
{
    const hwi_sweep_work *work = &self->work;
    return (hwi_sweep_model){
        &work->plan, &work->rules, self->measured.costs, self->spec.schedule, work->cut.tiles.threads, sweeps};
}

static hw_status sample(void *cells, hw_index first, hw_index sweeps, hwi_costs *costs)
{
    (void)sweeps;
    hwi_sweep_work *work = cells;
    const sweep_wave *self = (sweep_wave *)((char *)work - offsetof(sweep_wave, work));
    const hw_box own = hwi_sweep_cells_of(work, work->grid->rank);
    if (hw_box_cells(own) == 0) return HW_OK;
    hwi_sweep_work_plan(work, work->shape.directions[hwi_wrap(first, work->shape.direction_count)]);
    return hwi_sweep_sample(&work->plan, self->spec.source_count, own, first, costs);
}

/* The block comes from typical costs, unless a forecast has measured them: a sample in the cache says little of fields
 * that stream from memory, and the time is flat around the best block. */
static hw_status prepare(sweep_wave *self, hw_index sweeps)
{
    hwi_sweep_work *work = &self->work;
    const hwi_sweep_model model = model_of(self, sweeps);
    locate_sources(self);
    hw_index block = hwi_sweep_best_cut(&model, work->cut.layout, self->spec.block).tiles.block;
    MPI_Bcast(&block, 1, MPI_INT64_T, 0, work->pipeline.comm); /* ranks may differ in their vectors */
    work->cut = hwi_sweep_best_cut(&model, work->cut.layout, block);
    work->pipeline.graph = work->cut.tiles;
    HW_TRY(hw_error_agree(work->pipeline.comm, hwi_sweep_work_prepare(work)));
    self->prepared = true;
    return HW_OK;
}

static hw_status run(hw_wave *wave, hw_index first, hw_index sweeps)
{
    sweep_wave *self = (sweep_wave *)wave;
    hwi_sweep_work *work = &self->work;
    HW_TRY(hw_error_agree(work->pipeline.comm, check_unmapped(self)));
    if (!self->prepared) HW_TRY(prepare(self, sweeps));
    locate_sources(self);
    const hw_index at_once = work->cut.overlaps ? sweeps : 1;
    for (hw_index sweep = first; sweep < first + sweeps; sweep += at_once) {
        if (sweep == first || work->rules.reads_old)
            HW_TRY(exchange_ghosts(self, sweep == first ? self->spec.source_count : work->shape.written));
        hwi_sweep_work_run(work, work->shape.directions[hwi_wrap(sweep, work->shape.direction_count)], sweep, at_once);
    }
    for (int source = 0; source < work->shape.written; source++) self->spec.fields[source]->fresh = NULL;
    return HW_OK;
}

/* Without memory for its patches, a rank just computes all its cells. */
static hw_status run_watched(hw_wave *wave, hw_index sweep, bool continues, int *changes)
{
    sweep_wave *self = (sweep_wave *)wave;
    hwi_sweep_work *work = &self->work;
    const hw_box own = hwi_sweep_cells_of(work, work->grid->rank);
    if (!self->prepared) HW_TRY(prepare(self, 1));
    if (wave->is_stationary && !continues && !work->activity.changed_in && hw_box_cells(own) > 0)
        hwi_activity_create(own, work->shape.computed, work->rules.reach, &work->activity);
    hwi_activity_begin_sweep(&work->activity, continues);
    work->watches = true;
    const hw_status status = run(wave, sweep, 1);
    work->watches = false;
    *changes = atomic_exchange(&work->changes, 0);
    return status;
}

static hw_status view_field(hw_wave *wave, int plane, hw_view *view)
{
    const hwi_sweep_spec *spec = &((sweep_wave *)wave)->spec;
    if (plane < 0 || plane >= spec->source_count || !spec->fields[plane])
        return hw_error_set(HW_ERR_ARGUMENT, "the sweep has no field number %d.", plane);
    HW_TRY(hw_field_map(spec->fields[plane], HW_READ, view));
    hw_field_unmap(spec->fields[plane]);
    return HW_OK;
}

static hw_status predict(hw_wave *wave, hw_wave_forecast *forecast)
{
    sweep_wave *self = (sweep_wave *)wave;
    hwi_sweep_work *work = &self->work;
    locate_sources(self);
    HW_TRY(hwi_costs_for_forecast(&work->pipeline, sample, work->first, 1, &self->measured));
    hwi_sweep_model model = model_of(self, forecast->sweeps);
    model.schedule = (hw_wave_schedule)forecast->schedule;
    model.threads = forecast->threads;
    if (forecast->latency > 0) model.costs.message = forecast->latency;
    hwi_sweep_layout layout = work->cut.layout;
    hw_index parts[3];
    if (forecast->ranks != work->grid->ranks && hwi_sweep_best_parts(&model, forecast->ranks, (hw_index[3]){0}, parts))
        layout = hwi_sweep_even_layout(&work->shape, parts);
    const hwi_sweep_cut cut = hwi_sweep_best_cut(&model, layout, forecast->block);
    forecast->block = cut.tiles.block;
    forecast->latency = model.costs.message;
    forecast->seconds = hwi_sweep_seconds(&model, &cut);
    return HW_OK;
}

static void describe(const hw_wave *wave, hw_wave_tiling *tiling)
{
    const hwi_sweep_cut *cut = &((const sweep_wave *)wave)->work.cut;
    tiling->pipeline_axis = cut->pipeline_axis;
    tiling->strip_axis = cut->strip_axis;
    tiling->length = cut->length;
    for (int axis = 0; axis < 3; axis++) {
        tiling->skew[axis] = axis == cut->pipeline_axis ? 0 : cut->skew[axis];
        tiling->ranks[axis] = cut->layout.parts[axis];
    }
}

static void destroy(hw_wave *wave)
{
    sweep_wave *self = (sweep_wave *)wave;
    hwi_sweep_work_release(&self->work);
    MPI_Comm_free(&self->work.pipeline.comm);
    free(self);
}

static hw_status check_parts(const hwi_sweep_rules *rules, int dimensions, const hw_index parts[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (parts[axis] > 1 && !rules->splits[axis])
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "the ranks share out %c (the %s index), but cells depend on others to both sides along it, so ranks "
                "side by side would each wait for the other. Use layout = %d %d%s.",
                "xyz"[axis], axis == 0 ? "last" : "middle", !rules->splits[0], !rules->splits[1],
                dimensions == 3 ? " 0" : "");
    return HW_OK;
}

static hwi_sweep_layout layout_of(const hwi_partition *partition, const hw_box *computed)
{
    hwi_sweep_layout layout = {{0}, {INT64_MAX, INT64_MAX, INT64_MAX}};
    if (hw_box_cells(*computed) == 0) return (hwi_sweep_layout){{1, 1, 1}, {1, 1, 1}};
    for (int axis = 0; axis < 3; axis++)
        for (const hw_index *cut = partition->cuts[axis]; cut < partition->cuts[axis] + partition->parts[axis]; cut++) {
            const hw_index width = hwi_min(cut[1], computed->hi[axis]) - hwi_max(cut[0], computed->lo[axis]);
            if (width <= 0) continue;
            layout.parts[axis]++;
            layout.thinnest[axis] = hwi_min(layout.thinnest[axis], width);
        }
    return layout;
}

static void plan_slices(const hwi_sweep_spec *spec, const hwi_sweep_rules *rules, hwi_slice_plan *plan)
{
    hw_index normal[3];
    hwi_sweep_wavefront(&spec->shape, spec->shape.directions[0], normal);
    plan->shape = &spec->shape;
    plan->kernel = spec->kernel;
    plan->params = spec->params;
    plan->along_rows = rules->along_rows;
    plan->slope = normal[1];
}

static hw_status set_up(sweep_wave *self, MPI_Comm comm)
{
    hwi_sweep_work *work = &self->work;
    const hwi_sweep_spec *spec = &self->spec;
    const hw_grid *grid = work->grid = spec->fields[0]->grid;
    work->shape = spec->shape;
    work->rules = hwi_sweep_find_rules(&work->shape);
    for (int read = 0; read < work->shape.read_count; read++)
        if (hwi_sweep_dependence(&work->shape, read, HW_FORWARD, (hw_index[3]){0}))
            work->is_sent[work->shape.reads[read].source] = true;
    plan_slices(spec, &work->rules, &work->plan);
    work->plan.shape = &work->shape;
    work->plan.sources = work->sources;
    work->plan.isa = hw_options_isa(&grid->options);
    self->measured.costs =
        hwi_sweep_typical_costs(hwi_transposer_for(work->plan.isa)->vector_bytes / spec->shape.cell_bytes);
    int threads = hw_options_threads(&grid->options);
    MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_INT, MPI_MIN, comm);
    work->cut = hwi_sweep_cut_make(&work->shape, &work->rules, layout_of(&grid->partition, &work->shape.computed),
                                   spec->schedule, threads, hwi_max(spec->block, 1));
    work->pipeline.graph = work->cut.tiles;
    work->pipeline.cells = work;
    hwi_pipeline_begin(&work->pipeline, comm, (int)work->cut.tiles.threads, spec->observer, spec->context);
    self->wave.most_sweeps = (INT64_C(1) << 56) / work->cut.length;
    HW_TRY(check_parts(&work->rules, work->shape.dimensions, work->cut.layout.parts));
    HW_TRY(hw_error_agree(comm, check_unmapped(self)));
    for (int source = 0; source < spec->source_count; source++) {
        hw_index widths[3];
        if (ghosts_needed(self, source, widths)) HW_TRY(hwi_fields_share_layout(&spec->fields[source], 1, widths));
    }
    return HW_OK;
}

hw_status hwi_sweep_create(const hwi_sweep_spec *spec, hw_wave **wave)
{
    static const hwi_wave_methods methods = {run, run_watched, view_field, predict, describe, destroy};
    MPI_Comm comm = spec->fields[0]->grid->comm, own;
    sweep_wave *self = aligned_alloc(HWI_LINE, sizeof *self);
    hw_status status = hw_error_agree(comm, self ? HW_OK : hwi_out_of_memory("a sweep"));
    if (!self || status != HW_OK) {
        free(self);
        return status;
    }
    memset(self, 0, sizeof *self);
    self->spec = *spec;
    self->wave =
        (hw_wave){&methods, &self->work.pipeline, .directions = spec->shape.direction_count, spec->is_stationary};
    MPI_Comm_dup(comm, &own);
    status = set_up(self, own);
    if (status == HW_OK)
        *wave = &self->wave;
    else
        destroy(&self->wave);
    return status;
}

hw_status hwi_sweep_choose_parts(const hwi_sweep_spec *spec, int ranks, const hw_index fixed[3], hw_index parts[3])
{
    const hwi_sweep_rules rules = hwi_sweep_find_rules(&spec->shape);
    hwi_slice_plan plan;
    plan_slices(spec, &rules, &plan);
    const hwi_sweep_model model = {&plan,          &rules, hwi_sweep_typical_costs(32 / spec->shape.cell_bytes),
                                   HW_WAVE_COARSE, 1,      1};
    HW_TRY(check_parts(&rules, spec->shape.dimensions, fixed));
    if (hwi_sweep_best_parts(&model, ranks, fixed, parts)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "layout = %d %d %d cannot arrange %d ranks for this sweep. Its product must be the rank "
                        "count; 0 leaves an axis free.",
                        (int)fixed[0], (int)fixed[1], (int)fixed[2], ranks);
}

void hwi_sweep_move(hw_wave *wave, hw_index first, hw_index end)
{
    hwi_sweep_work *work = &((sweep_wave *)wave)->work;
    const int axis = work->shape.dimensions - 1;
    work->plan.shift[axis] = first;
    work->shape.computed.hi[axis] = end;
}
