#include "wave/sweep/work.h"

#include <stdlib.h>
#include <string.h>

static double compute(void *cells, hw_index step, hw_index strip, int thread)
{
    hwi_sweep_work *work = cells;
    const hwi_tile_graph *tiles = &work->cut.tiles;
    const int axis = work->cut.strip_axis, direction = work->plan.direction;
    hw_box box = hwi_box_intersect(work->grid->owned, work->shape.computed);
    const hw_index lo = box.lo[axis], width = hwi_box_width(&box, axis);
    const hw_index place = work->pipeline.mirrored ? tiles->strips - 1 - strip : strip;
    box.lo[axis] = lo + hwi_share(width, tiles->strips, place);
    box.hi[axis] = lo + hwi_share(width, tiles->strips, place + 1);
    int changes = 0;
    hwi_slice_worker worker = {&work->plan, work->first + step / tiles->blocks,
                               work->scratch + thread * work->scratch_step, work->watches ? &changes : NULL,
                               .activity = work->watches && work->activity.changed_in ? &work->activity : NULL};
    hwi_sweep_each_slice(&work->shape, &work->cut, direction, box, step % tiles->blocks, hwi_slice_compute, &worker);
    if (changes & ~atomic_load_explicit(&work->changes, memory_order_relaxed)) atomic_fetch_or(&work->changes, changes);
    return worker.cells;
}

typedef struct {
    const hwi_sweep_work *work;
    bool sending;
    char *next;
} packer;

static void copy_slice(void *context, const hwi_slice *slice)
{
    packer *self = context;
    const hwi_sweep_work *work = self->work;
    const int direction = work->plan.direction;
    for (int source = 0; source < work->shape.written; source++)
        for (hw_index row = 0; work->is_sent[source] && row < slice->bottom - slice->top; row++) {
            const hw_index begin = hwi_slice_column(slice, slice->from, row),
                           end = hwi_slice_column(slice, slice->to, row);
            const hw_index bytes = (end - begin) * work->shape.cell_bytes;
            char *cells = hwi_source_cell(&work->sources[source], direction, direction & HW_FALLING_X ? end - 1 : begin,
                                          slice->top + row, slice->z);
            memcpy(self->sending ? self->next : cells, self->sending ? cells : self->next, bytes);
            self->next += bytes;
        }
}

static int copy_edge(void *cells, const hwi_channel *channel, char *message)
{
    const hwi_sweep_work *work = cells;
    packer self = {work, channel->sending, message};
    hwi_sweep_each_slice(&work->shape, &work->cut, work->plan.direction, channel->cells,
                         channel->next % work->cut.tiles.blocks, copy_slice, &self);
    return (int)(self.next - message);
}

/* A box around the cells of `from` that those of `to` read through one kind of dependence. */
static hw_box cells_needed(const hwi_sweep_work *work, hw_box from, hw_box to, hwi_dependence_kind kind)
{
    hw_box around = {{0}, {0}};
    for (int read = 0; read < work->shape.read_count && hw_box_cells(to) > 0; read++) {
        hw_index vector[3];
        if (hwi_sweep_dependence(&work->shape, read, work->plan.direction, vector) != kind) continue;
        hw_box part = to;
        for (int axis = 0; axis < 3; axis++) {
            const hw_index offset = hwi_read_offset(&work->shape.reads[read], work->plan.direction, axis);
            part.lo[axis] += offset;
            part.hi[axis] += offset;
        }
        around = hwi_box_hull(around, hwi_box_intersect(part, from));
    }
    return around;
}

static hw_index message_bytes(const hwi_sweep_work *work, hw_box cells)
{
    const int axis = work->cut.pipeline_axis;
    cells.hi[axis] = hwi_min(cells.hi[axis], cells.lo[axis] + work->cut.tiles.block);
    hw_index bytes = 0;
    for (int source = 0; source < work->shape.written; source++)
        bytes += work->is_sent[source] * hw_box_cells(cells) * work->shape.cell_bytes;
    return bytes;
}

/* Where sweeps overlap, messages go both ways between neighbours even if they are empty. Each says that its sender has
 * done with the ghost cells that the next one the other way will overwrite. */
static int list_channels(hwi_sweep_work *work)
{
    const hw_box own = hwi_sweep_cells_of(work, work->grid->rank);
    const int axis = work->cut.strip_axis;
    int count = 0;
    for (int number = 0; number < 2 * work->peer_count; number++) {
        const bool sending = number < work->peer_count;
        const int peer = work->peers[number % work->peer_count];
        const hw_box other = hwi_sweep_cells_of(work, peer), from = sending ? own : other, to = sending ? other : own;
        const bool downstream = !work->cut.overlaps || (from.lo[axis] < to.lo[axis]) != work->pipeline.mirrored;
        const hw_box cells = cells_needed(work, from, to, downstream ? HWI_FLOW_DEPENDENCE : HWI_ANTI_DEPENDENCE);
        if (hw_box_cells(work->cut.overlaps ? other : cells) > 0)
            work->channels[count++] =
                (hwi_channel){peer, sending, downstream, .bytes = message_bytes(work, cells), .cells = cells};
    }
    return count;
}

void hwi_sweep_work_plan(hwi_sweep_work *work, int direction)
{
    hwi_slice_plan_direction(&work->plan, direction, work->cut.pipeline_axis == 0 ? work->cut.skew[1] : 0);
}

static hw_status turn_to(hwi_sweep_work *work, int direction)
{
    hwi_sweep_work_plan(work, direction);
    work->pipeline.mirrored = hwi_direction_sign(direction, work->cut.strip_axis) < 0;
    return hwi_pipeline_connect(&work->pipeline, work->channels, list_channels(work));
}

/* Counts them if there is no list yet. */
static void find_peers(hwi_sweep_work *work)
{
    hw_index reach[3];
    for (int axis = 0; axis < 3; axis++) reach[axis] = hwi_max(work->rules.reach[axis], 1);
    const hw_box near = hwi_box_widen(hwi_sweep_cells_of(work, work->grid->rank), reach);
    work->peer_count = 0;
    for (int rank = 0; rank < work->grid->ranks; rank++) {
        if (rank == work->grid->rank || hw_box_cells(hwi_box_intersect(near, hwi_sweep_cells_of(work, rank))) == 0)
            continue;
        if (work->peers) work->peers[work->peer_count] = rank;
        work->peer_count++;
    }
}

hw_status hwi_sweep_work_prepare(hwi_sweep_work *work)
{
    static const hwi_tile_work calls = {compute, copy_edge, NULL};
    hwi_sweep_work_release(work);
    if (hw_box_cells(hwi_sweep_cells_of(work, work->grid->rank)) == 0) return HW_OK;
    work->pipeline.work = &calls;
    find_peers(work);
    work->peers = calloc(work->peer_count + 1, sizeof *work->peers);
    work->channels = calloc(2 * work->peer_count + 1, sizeof *work->channels);
    if (!work->peers || !work->channels) return hwi_out_of_memory("a sweep's messages");
    find_peers(work);
    for (int turn = 0; turn < work->shape.direction_count; turn++) {
        HW_TRY(turn_to(work, work->shape.directions[turn]));
        work->scratch_step = hwi_max(work->scratch_step, work->plan.scratch_bytes + HWI_SCRATCH_GAP);
    }
    const hw_index bytes = work->cut.tiles.threads * work->scratch_step;
    work->scratch = aligned_alloc(HWI_LINE, bytes);
    return work->scratch ? HW_OK : hwi_out_of_memory("a sweep's diagonals");
}

void hwi_sweep_work_release(hwi_sweep_work *work)
{
    hwi_pipeline_release(&work->pipeline);
    free(work->peers);
    free(work->channels);
    free(work->scratch);
    free(work->activity.changed_in);
    work->activity.changed_in = NULL;
    work->peers = NULL;
    work->channels = NULL;
    work->scratch = NULL;
}

void hwi_sweep_work_run(hwi_sweep_work *work, int direction, hw_index first, hw_index sweeps)
{
    if (hw_box_cells(hwi_sweep_cells_of(work, work->grid->rank)) == 0) return;
    turn_to(work, direction);
    work->first = first;
    hwi_pipeline_run(&work->pipeline, sweeps * work->cut.tiles.blocks);
}
