#include "stencil/points.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_POINTS = 1 << 27, MOST_BINS = 1 << 14 };

/* The one or two cells along an axis that share a position. */
typedef struct {
    int count;
    hw_index cell[2];
    double weight[2];
} axis_shares;

static axis_shares share_position(const hwi_partition *partition, int axis, double position)
{
    const hw_index cells = partition->cells[axis];
    if (!partition->periodic[axis]) position = fmin(fmax(position, 0), (double)(cells - 1));
    const hw_index below = (hw_index)floor(position);
    const double fraction = position - (double)below;
    return (axis_shares){
        fraction == 0 ? 1 : 2, {hwi_wrap(below, cells), hwi_wrap(below + 1, cells)}, {1 - fraction, fraction}};
}

static hw_status add_position(const hwi_partition *partition, hw_index point, const double position[3],
                              hwi_point_weights *weights)
{
    axis_shares shares[3];
    for (int axis = 0; axis < 3; axis++) {
        const double end = (double)partition->cells[axis] - 0.5;
        if (!(position[axis] >= -0.5 && position[axis] <= end))
            return hw_error_set(HW_ERR_ARGUMENT, "point %" PRId64 " lies at %.17g along %c, outside -0.5 to %.1f.",
                                point, position[axis], "xyz"[axis], end);
        shares[axis] = share_position(partition, axis, position[axis]);
    }
    for (int z = 0; z < shares[2].count; z++)
        for (int y = 0; y < shares[1].count; y++)
            for (int x = 0; x < shares[0].count; x++)
                weights->entries[weights->count++] =
                    (hw_point_weight){point,
                                      {shares[0].cell[x], shares[1].cell[y], shares[2].cell[z]},
                                      shares[0].weight[x] * shares[1].weight[y] * shares[2].weight[z]};
    return HW_OK;
}

static hw_status add_weight(const hwi_partition *partition, const hw_point_weight *entry, hwi_point_weights *weights)
{
    if (entry->point < 0 || entry->point >= weights->point_count)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "weights[%" PRId64 "] is for point %" PRId64 ", but there are %" PRId64 ".", weights->count,
                            entry->point, weights->point_count);
    for (int axis = 0; axis < 3; axis++)
        if (entry->cell[axis] < 0 || entry->cell[axis] >= partition->cells[axis])
            return hw_error_set(HW_ERR_ARGUMENT,
                                "weights[%" PRId64 "] has cell %" PRId64 " along %c, outside 0 to %" PRId64 ".",
                                weights->count, entry->cell[axis], "xyz"[axis], partition -> cells[axis] - 1);
    weights->entries[weights->count++] = *entry;
    return HW_OK;
}

hw_status hwi_points_read(const hwi_partition *partition, const hw_points *given, hwi_point_weights *weights)
{
    hw_points points;
    *weights = (hwi_point_weights){0};
    HW_TRY(hwi_read_descriptor("hw_points", given, &points, sizeof points));
    if (points.count < 0 || points.count > MOST_POINTS || points.weight_count < 0 || points.weight_count > MOST_POINTS)
        return hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " points and %" PRId64 " weights: each must be 0 to %d.",
                            points.count, points.weight_count, MOST_POINTS);
    if (points.count > 0 && !points.positions == !points.weights)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_points needs either positions or weights, and not both.");
    const hw_index given_weights = points.weights ? points.weight_count : 0;
    const hw_index most = points.positions ? points.count * 8 : 0;
    weights->point_count = points.count;
    weights->entries = malloc((size_t)(most + given_weights + 1) * sizeof *weights->entries);
    if (!weights->entries) return hwi_out_of_memory("points");
    for (hw_index point = 0; points.positions && point < points.count; point++)
        HW_TRY(add_position(partition, point, points.positions + 3 * point, weights));
    for (hw_index i = 0; i < given_weights; i++) HW_TRY(add_weight(partition, &points.weights[i], weights));
    return HW_OK;
}

/* Lists the copies of each entry's cell in `extent`, unless `cells` is NULL, and counts them. */
static hw_index list_cells(const hwi_partition *partition, const hwi_point_weights *weights, const hw_box *extent,
                           hwi_indexed_cell *cells)
{
    const hw_index *period = partition->cells;
    hw_index count = 0;
    for (hw_index entry = 0; entry < weights->count; entry++) {
        hw_index first[3];
        for (int axis = 0; axis < 3; axis++)
            first[axis] =
                extent->lo[axis] + hwi_wrap(weights->entries[entry].cell[axis] - extent->lo[axis], period[axis]);
        for (hw_index z = first[2]; z < extent->hi[2]; z += period[2])
            for (hw_index y = first[1]; y < extent->hi[1]; y += period[1])
                for (hw_index x = first[0]; x < extent->hi[0]; x += period[0], count++)
                    if (cells) cells[count] = (hwi_indexed_cell){{x, y, z}, entry};
    }
    return count;
}

static bool sort_along(hwi_cell_index *index, int axis, const hwi_indexed_cell *cells)
{
    const hw_index origin = index->extent.lo[axis], length = hwi_box_width(&index->extent, axis);
    int shift = 0;
    while (length >> shift > MOST_BINS) shift++;
    const hw_index bins = (length >> shift) + 1;
    hw_index *starts = index->axes[axis].starts = calloc((size_t)bins + 1, sizeof *starts);
    hwi_indexed_cell *sorted = index->axes[axis].cells = malloc((size_t)index->count * sizeof *sorted);
    if (!starts || !sorted) return false;
    index->axes[axis].shift = shift;
    for (hw_index i = 0; i < index->count; i++) starts[(cells[i].at[axis] - origin) >> shift]++;
    for (hw_index bin = 0; bin < bins; bin++) starts[bin + 1] += starts[bin];
    for (hw_index i = index->count - 1; i >= 0; i--) sorted[--starts[(cells[i].at[axis] - origin) >> shift]] = cells[i];
    return true;
}

hw_status hwi_cell_index_build(const hwi_partition *partition, const hwi_point_weights *weights, hw_box extent,
                               hwi_cell_index *index)
{
    *index = (hwi_cell_index){.extent = extent, .dimensions = partition->dimensions};
    index->count = list_cells(partition, weights, &extent, NULL);
    if (index->count == 0) return HW_OK;
    hwi_indexed_cell *cells = malloc((size_t)index->count * sizeof *cells);
    bool built = cells != NULL;
    if (built) list_cells(partition, weights, &extent, cells);
    for (int axis = 0; built && axis < partition->dimensions; axis++) built = sort_along(index, axis, cells);
    free(cells);
    return built ? HW_OK : hwi_out_of_memory("points");
}

void hwi_cell_index_release(hwi_cell_index *index)
{
    for (int axis = 0; axis < 3; axis++) {
        free(index->axes[axis].starts);
        free(index->axes[axis].cells);
    }
    *index = (hwi_cell_index){0};
}
