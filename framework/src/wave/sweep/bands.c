/* A slice in bands of rows. A band goes along its diagonals a *chunk* at a time: it copies what the chunk reads into
 * scratch where each diagonal is contiguous, computes there in place, and copies the results back. */
#include "wave/sweep/slice.h"

#include "core/memory.h"

/* A band is a slice whose `top` is its row 0. */

static hw_index first_diagonal(const hwi_slice_plan *plan, const hwi_slice *band, hw_index row)
{
    return hwi_slice_column(band, band->from, row) + plan->slope * row;
}

static hw_index end_diagonal(const hwi_slice_plan *plan, const hwi_slice *band, hw_index row)
{
    return hwi_slice_column(band, band->to, row) + plan->slope * row;
}

/* The chunk that starts at diagonal `first`. */
static hwi_transposition chunk_of(const hwi_slice_worker *worker, const hwi_slice *band, const hwi_band_input *input,
                                  hw_index first)
{
    const hwi_slice_plan *plan = worker->plan;
    const hwi_sweep_source *source = &plan->sources[input->source];
    const int direction = plan->direction;
    const hw_index along = hwi_direction_sign(direction, 0) * source->stride[0];
    return (hwi_transposition){.rows = hwi_source_cell(source, direction, input->shift[0], band->top + input->shift[1],
                                                       band->z + input->shift[2]),
                               .row_step = hwi_direction_sign(direction, 1) * source->stride[1] - plan->slope * along,
                               .falling = along < 0,
                               .diagonals = worker->scratch + input->origin,
                               .diagonal_step = input->step,
                               .bottom = band->bottom - band->top,
                               .first = first,
                               .last = first + HWI_CHUNK_DIAGONALS,
                               .slope = plan->slope,
                               .slice = *band,
                               .type = (hw_type)plan->kernel->type,
                               .next_band = hwi_source_cell(source, direction, band->west - band->east,
                                                            worker->next_band[0], worker->next_band[1]) -
                                            source->origin,
                               .changes = worker->changes};
}

static void load_constant(const hwi_transposition *job, hw_index size)
{
    for (hw_index row = 0; row < job->bottom; row++)
        memcpy(job->diagonals + row * size, job->rows + row * job->row_step, size);
}

static bool squares_lie_in(const hwi_sweep_source *source, const hwi_transposition *job, hw_index size)
{
    const hw_index side = HWI_LINE / size, along = job->falling ? -size : size;
    const hw_index rows[2] = {(job->top & -side) * job->row_step,
                              (hwi_round_up(job->bottom, side) - 1) * job->row_step};
    const hw_index columns[2] = {job->first * along, (job->last + side) * along};
    const intptr_t first = (intptr_t)job->rows + hwi_min(rows[0], rows[1]) + hwi_min(columns[0], columns[1]);
    const intptr_t last = (intptr_t)job->rows + hwi_max(rows[0], rows[1]) + hwi_max(columns[0], columns[1]);
    return first >= (intptr_t)source->begin && last + size <= (intptr_t)source->end;
}

/* The diagonals that two chunks share stay in the scratch. */
static void load_input(const hwi_slice_worker *worker, const hwi_slice *band, const hwi_band_input *input,
                       hw_index first, bool continues)
{
    const hwi_slice_plan *plan = worker->plan;
    const hw_index size = plan->shape->cell_bytes, shared = input->back + input->ahead;
    hwi_transposition job = chunk_of(worker, band, input, first);
    if (input->step == 0) return continues ? (void)0 : load_constant(&job, size);
    char *start = job.diagonals - input->back * input->step - input->up * size;
    if (continues && shared > 0) memmove(start, start + HWI_CHUNK_DIAGONALS * input->step, shared * input->step);
    const hw_index skipped = continues ? input->ahead : -input->back;
    job.diagonals += skipped * input->step;
    job.first += skipped;
    job.last += input->ahead;
    job.top -= input->up;
    job.bottom += input->down;
    job.slice.from = job.slice.west = band->west - input->west;
    job.slice.to = job.slice.east = band->east + input->east;
    job.slice.lean = 0;
    job.may_overread = squares_lie_in(&plan->sources[input->source], &job, size);
    hwi_transposer_for(plan->isa)->to_diagonals(&job);
}

/* The rows that have begun and ended by the present diagonal. */
typedef struct {
    hw_index begun, ended, next_begin, next_end;
} row_counts;

static void list_lanes(const hwi_slice_plan *plan, const hwi_slice *band, row_counts *rows, hw_index first,
                       hw_index count, hw_index *lanes)
{
    const hw_index height = band->bottom - band->top;
    for (hw_index at = 0; at < count; at++) {
        while (rows->next_begin <= first + at)
            rows->next_begin = ++rows->begun < height ? first_diagonal(plan, band, rows->begun) : INT64_MAX;
        while (rows->next_end <= first + at) rows->next_end = end_diagonal(plan, band, ++rows->ended);
        lanes[2 * at] = rows->ended;
        lanes[2 * at + 1] = rows->begun;
    }
}

static void compute_chunk(const hwi_slice_worker *worker, const hwi_slice *band, hw_index first, hw_index count,
                          const hw_index *lanes, bool continues)
{
    const hwi_slice_plan *plan = worker->plan;
    const hw_index along = hwi_direction_sign(plan->direction, 0);
    char *cells[HW_SWEEP_MAX_READS];
    for (int read = 0; read < plan->shape->read_count; read++) cells[read] = worker->scratch + plan->places[read];
    for (int input = 0; input < plan->input_count; input++)
        load_input(worker, band, &plan->inputs[input], first, continues);
    hwk_fronts fronts = hwi_fronts_from(worker, first, band->top, band->z);
    fronts.count = count;
    fronts.lanes = lanes;
    fronts.cells = cells;
    fronts.steps = plan->steps;
    fronts.per_front[0] = along;
    fronts.per_lane[0] = -plan->slope * along;
    fronts.per_lane[1] = hwi_direction_sign(plan->direction, 1);
    plan->kernel->at_once[plan->isa](&fronts);
    for (int written = 0; written < plan->shape->written; written++) {
        const hwi_transposition job = chunk_of(worker, band, &plan->inputs[written], first);
        hwi_transposer_for(plan->isa)->to_rows(&job);
    }
}

/* In the grid's coordinates: the slice's cells from column `west` to before `east`. */
static hw_box box_of(const hwi_slice_worker *worker, const hwi_slice *slice, hw_index west, hw_index east)
{
    const hw_box box = {{hwi_max(west, slice->west), slice->top, slice->z},
                        {hwi_min(east, slice->east), slice->bottom, slice->z + 1}};
    return hwi_sweep_mirror(box, worker->plan->direction);
}

/* Whether to compute some cells. If so, `end_watching` must follow, with what this leaves in `before`. */
static bool begin_watching(const hwi_slice_worker *worker, hw_box cells, int *before)
{
    if (!worker->activity) return true;
    if (!hwi_activity_may_change(worker->activity, cells)) return false;
    *before = *worker->changes;
    *worker->changes = 0;
    return true;
}

static void end_watching(const hwi_slice_worker *worker, hw_box cells, int before)
{
    if (!worker->activity) return;
    if (*worker->changes) hwi_activity_note_change(worker->activity, cells);
    *worker->changes |= before;
}

static void compute_band(hwi_slice_worker *worker, const hwi_slice *band)
{
    const hwi_slice_plan *plan = worker->plan;
    const hw_index last_row = band->bottom - band->top - 1, end = end_diagonal(plan, band, last_row);
    row_counts rows = {.next_begin = first_diagonal(plan, band, 0), .next_end = end_diagonal(plan, band, 0)};
    bool continues = false;
    for (hw_index first = rows.next_begin; first < end; first += HWI_CHUNK_DIAGONALS) {
        const hw_index count = hwi_min(HWI_CHUNK_DIAGONALS, end - first);
        const hw_box cells = box_of(worker, band, first - plan->slope * last_row, first + count);
        int before = 0;
        const bool computes = begin_watching(worker, cells, &before);
        if (computes) {
            hw_index lanes[2 * HWI_CHUNK_DIAGONALS];
            list_lanes(plan, band, &rows, first, count, lanes);
            compute_chunk(worker, band, first, count, lanes, continues);
            end_watching(worker, cells, before);
            hw_index computed = 0;
            for (hw_index at = 0; at < count; at++) computed += lanes[2 * at + 1] - lanes[2 * at];
            worker->cells += (double)computed;
        }
        continues = computes;
    }
}

static void compute_rows(hwi_slice_worker *worker, const hwi_slice *slice)
{
    const hw_box cells = box_of(worker, slice, slice->from - slice->lean * (slice->bottom - slice->top - 1), slice->to);
    int before = 0;
    if (!begin_watching(worker, cells, &before)) return;
    hwi_slice_by_rows(worker, slice);
    worker->cells +=
        (double)((slice->bottom - slice->top) * hwi_min(slice->east - slice->west, slice->to - slice->from));
    end_watching(worker, cells, before);
}

void hwi_slice_compute(void *context, const hwi_slice *slice)
{
    hwi_slice_worker *worker = context;
    const hwi_slice_plan *plan = worker->plan;
    const hw_index height = hwi_band_height(plan->shape->cell_bytes);
    const hw_index width = hwi_min(slice->east - slice->west, slice->to - slice->from);

    if (!hwi_slice_has_bands(plan, slice->bottom - slice->top, width)) return compute_rows(worker, slice);
    for (hw_index row = 0; row < slice->bottom - slice->top; row += height) {
        hwi_slice band = *slice;
        band.top += row;
        band.bottom = hwi_min(band.top + height, slice->bottom);
        band.from -= slice->lean * row;
        band.to -= slice->lean * row;
        band.west = hwi_slice_column(&band, band.from, band.bottom - band.top - 1);
        band.east = hwi_slice_column(&band, band.to, 0);
        const bool ends_slice = band.bottom == slice->bottom && plan->shape->dimensions == 3;
        worker->next_band[0] = (ends_slice ? slice->top : band.bottom) - band.top;
        worker->next_band[1] = ends_slice;
        hwi_slice_has_bands(plan, band.bottom - band.top, width) ? compute_band(worker, &band)
                                                                 : compute_rows(worker, &band);
    }
}
