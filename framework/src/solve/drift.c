#include "solve/drift.h"

#include "solve/allocate.h"

/* The leading bits of a double rise by OCTAVE when it doubles. A drift can raise the condition number by as much. */
enum { OCTAVE = 32, DROPPED_BITS = 47, MOST_DRIFT = 3 * OCTAVE };

enum { RISE, FALL, FLIPS, EXTREMES };

typedef struct {
    const hwi_matrix *matrix;
    int axis; /* that of the faces, or the number of dimensions for the diagonals */
    uint16_t *written;
    const uint16_t *read;
} axis_record;

static inline int logarithm_of(double conductance)
{
    uint64_t bits;
    memcpy(&bits, &conductance, sizeof bits);
    const int leading = (uint16_t)(bits >> DROPPED_BITS);
    return leading < OCTAVE ? 0 : leading; /* a solve takes a subnormal number for 0 */
}

static hw_index place_of(const axis_record *job, const span *cells)
{
    return job->axis * hw_box_cells(job->matrix->box) + hwi_cell_number(job->matrix->box, cells->at);
}

/* `room` may be used for them. */
static const double *values_of(const axis_record *job, const span *cells, double *room)
{
    if (job->axis < job->matrix->shape.dimensions) return span_in(&job->matrix->faces[job->axis], cells);
    double to_walls[SPAN_CELLS];
    hwi_matrix_links(job->matrix, cells, room);
    hwi_matrix_wall_conductance(job->matrix, cells, to_walls);
    for (int i = 0; i < cells->count; i++) room[i] += room[i] > 0 ? to_walls[i] : 0;
    return room;
}

static hw_box cells_of(const hwi_matrix *matrix, int axis)
{
    return axis < matrix->shape.dimensions ? hwi_inner_faces(matrix->grid, axis) : matrix->box;
}

static void record_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const axis_record *job = context;
    double room[SPAN_CELLS];
    const double *values = values_of(job, cells, room);
    uint16_t *record = job->written + place_of(job, cells);
    for (int i = 0; i < cells->count; i++) record[i] = (uint16_t)logarithm_of(values[i]);
}

hw_status hwi_drift_record(const hwi_matrix *matrix, uint16_t **record)
{
    hw_status status = HW_OK;
    *record = hwi_allocate(&status, (matrix->shape.dimensions + 1) * hw_box_cells(matrix->box), sizeof **record);
    HW_TRY(hw_error_agree(hw_grid_comm(matrix->grid), status));
    for (int axis = 0; axis <= matrix->shape.dimensions; axis++)
        spans_each(cells_of(matrix, axis), record_span, &(axis_record){matrix, axis, *record, NULL});
    return HW_OK;
}

static void compare_span(const void *context, const span *cells, double *extremes)
{
    const axis_record *job = context;
    double room[SPAN_CELLS];
    const double *values = values_of(job, cells, room);
    const uint16_t *record = job->read + place_of(job, cells);
    int rise = -UINT16_MAX, fall = -UINT16_MAX, flips = 0;
    for (int i = 0; i < cells->count; i++) {
        const int now = logarithm_of(values[i]), then = record[i], ignored = then ? 0 : UINT16_MAX;
        flips |= (now == 0) != (then == 0);
        rise = now - then - ignored > rise ? now - then - ignored : rise;
        fall = then - now - ignored > fall ? then - now - ignored : fall;
    }
    const double found[EXTREMES] = {rise, fall, flips};
    for (int i = 0; i < EXTREMES; i++) extremes[i] = found[i] > extremes[i] ? found[i] : extremes[i];
}

bool hwi_drift_is_large(const hwi_matrix *matrix, const uint16_t *record, bool with_faces)
{
    double extremes[EXTREMES] = {-INFINITY, -INFINITY, 0};
    for (int axis = with_faces ? 0 : (int)matrix->shape.dimensions; axis <= matrix->shape.dimensions; axis++)
        spans_greatest(cells_of(matrix, axis), compare_span, &(axis_record){matrix, axis, NULL, record}, EXTREMES,
                       extremes);
    MPI_Allreduce(MPI_IN_PLACE, extremes, EXTREMES, MPI_DOUBLE, MPI_MAX, hw_grid_comm(matrix->grid));
    return extremes[FLIPS] > 0 || extremes[RISE] + extremes[FALL] > MOST_DRIFT;
}
