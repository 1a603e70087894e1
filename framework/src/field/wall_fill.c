/* Filling the ghost cells beyond the walls, a row at a time. */
#include "field/wall.h"

#include "field/convert.h"

enum { BATCH = 256 }; /* the cells that are converted at once */

/* One layer of ghost cells at one wall. */
typedef struct {
    const hwi_walls *walls;
    int face;
    hw_index layer, step;
    int along;                       /* the axis of its rows */
    hw_index count, stride;          /* of a row, in cells */
    hw_index to_mirror, to_adjacent; /* in cells from a ghost: the cell as far inside, and the one at the wall */
} ghost_layer;

/* A row's values are `values[clamp(i, first, last) * stride]`: a corner, which lies beyond another wall too, takes the
 * value of the nearest cell. */
typedef struct {
    const double *values;
    hw_index first, last, stride;
} row_values;

static inline double value_at(const row_values *row, hw_index i)
{
    return row->values[hwi_clamp(i, row->first, row->last) * row->stride];
}

/* The values of the row that starts at `index`. */
static inline row_values find_values(const hwi_wall *wall, const ghost_layer *layer, const hw_index index[3])
{
    if (!wall->values) return (row_values){.values = &wall->rule.value};
    const hw_box *known = &wall->table.extent;
    const int along = layer->along;
    hw_index nearest[3];
    for (int axis = 0; axis < 3; axis++) nearest[axis] = hwi_clamp(index[axis], known->lo[axis], known->hi[axis] - 1);
    const double *start =
        (const double *)(hwi_wall_table(wall, layer->step) + hwi_layout_offset(&wall->table, nearest));
    const hw_index first = hwi_max(nearest[along] - index[along], 0), stride = wall->table.stride[along];
    return (row_values){start - first * stride, first, first + known->hi[along] - 1 - nearest[along], stride};
}

HW_INLINE void fill_real_cell(char *ghosts, hw_index at, hw_index to_mirror, double mirror, double value, bool single)
{
    if (single)
        ((float *)ghosts)[at] = (float)(mirror * ((float *)ghosts)[at + to_mirror] + value);
    else
        ((double *)ghosts)[at] = mirror * ((double *)ghosts)[at + to_mirror] + value;
}

HW_INLINE void fill_real_row(const ghost_layer *layer, char *ghosts, double mirror, row_values row, bool single)
{
    const hw_index count = layer->count, stride = layer->stride, to_mirror = layer->to_mirror;
    for (hw_index i = 0; i < count; i++)
        fill_real_cell(ghosts, i * stride, to_mirror, mirror, value_at(&row, i), single);
}

HW_INLINE void fill_uniform_row(const ghost_layer *layer, char *ghosts, double mirror, double value, bool single)
{
    const hw_index count = layer->count, stride = layer->stride, to_mirror = layer->to_mirror;
    if (stride == 1) {
#pragma omp simd
        for (hw_index i = 0; i < count; i++) fill_real_cell(ghosts, i, to_mirror, mirror, value, single);
    } else {
        for (hw_index i = 0; i < count; i++) fill_real_cell(ghosts, i * stride, to_mirror, mirror, value, single);
    }
}

static void fill_integer_row(const ghost_layer *layer, char *ghosts, int64_t mirror, row_values row)
{
    const hw_type type = layer->walls->type;
    const hwi_type_info *info = hwi_type_describe(type);
    const hw_index size = hw_type_size(type);
    int64_t cells[BATCH], value = hwi_nearest_integer(info, value_at(&row, 0));
    for (hw_index done = 0; done < layer->count; done += BATCH) {
        const hw_index count = hwi_min(BATCH, layer->count - done);
        char *first = ghosts + done * layer->stride * size;
        hwi_load_integers(type, first + layer->to_mirror * size, layer->stride, count, cells);
        for (hw_index i = 0; i < count; i++) {
            if (row.first != row.last) value = hwi_nearest_integer(info, value_at(&row, done + i));
            cells[i] = (int64_t)((uint64_t)mirror * (uint64_t)cells[i] + (uint64_t)value);
        }
        hwi_store_integers(type, first, layer->stride, count, cells);
    }
}

static inline void fill_linear_row(const ghost_layer *layer, char *ghosts, const hw_index index[3])
{
    const hwi_wall *wall = &layer->walls->face[layer->face];
    const row_values row = find_values(wall, layer, index);
    const double mirror = wall->rule.mirror;
    const hw_type type = layer->walls->type;
    if (type != HW_F32 && type != HW_F64)
        fill_integer_row(layer, ghosts, (int64_t)mirror, row);
    else if (row.first != row.last)
        fill_real_row(layer, ghosts, mirror, row, type == HW_F32);
    else if (type == HW_F32)
        fill_uniform_row(layer, ghosts, mirror, value_at(&row, 0), true);
    else
        fill_uniform_row(layer, ghosts, mirror, value_at(&row, 0), false);
}

/* The index inside the grid that stands for `index`: its periodic image, or else the nearest. */
static hw_index index_inside(const hwi_partition *partition, int axis, hw_index index)
{
    const hw_index cells = partition->cells[axis];
    if (index >= 0 && index < cells) return index;
    return partition->periodic[axis] ? hwi_wrap(index, cells) : hwi_clamp(index, 0, cells - 1);
}

/* The function gets runs of consecutive cells, so a row is cut where it wraps around, and at each cell of a corner. */
static void fill_function_row(const ghost_layer *layer, char *ghosts, const hw_index index[3])
{
    const hwi_partition *partition = layer->walls->partition;
    const hw_boundary *rule = &layer->walls->face[layer->face].rule;
    const hw_type type = layer->walls->type;
    const hw_index size = hw_type_size(type);
    const int along = layer->along;
    double inside[BATCH], adjacent[BATCH], values[BATCH];
    hw_wall_row row = {.step = layer->step,
                       .face = layer->face,
                       .layer = layer->layer,
                       .axis = along,
                       .inside = inside,
                       .adjacent = layer->layer > 0 ? adjacent : inside};
    for (int axis = 0; axis < 3; axis++) row.cell[axis] = index_inside(partition, axis, index[axis]);
    for (hw_index done = 0; done < layer->count; done += row.count) {
        const hw_index at = index[along] + done;
        row.cell[along] = index_inside(partition, along, at);
        const bool corner = !partition->periodic[along] && row.cell[along] != at;
        row.count =
            corner ? 1 : hwi_min(hwi_min(BATCH, layer->count - done), partition->cells[along] - row.cell[along]);
        char *first = ghosts + done * layer->stride * size;
        hwi_load_doubles(type, first + layer->to_mirror * size, layer->stride, row.count, inside);
        if (layer->layer > 0)
            hwi_load_doubles(type, first + layer->to_adjacent * size, layer->stride, row.count, adjacent);
        rule->ghost_function(rule->context, &row, values);
        hwi_store_doubles(type, first, layer->stride, row.count, values);
    }
}

/* Fill layer `number` of a face, as far as `section` goes along the other axes. */
static void fill_layer(const hwi_walls *walls, int face, hw_index number, hw_index step, char *cells,
                       const hwi_layout *layout, const hw_box *section)
{
    const int axis = face / 2, along = axis == 0 ? 1 : 0, across = axis == 2 ? 1 : 2;
    const hw_index inwards = face % 2 ? -layout->stride[axis] : layout->stride[axis];
    const ghost_layer layer = {.walls = walls,
                               .face = face,
                               .layer = number,
                               .step = step,
                               .along = along,
                               .count = hwi_box_width(section, along),
                               .stride = layout->stride[along],
                               .to_mirror = (2 * number + 1) * inwards,
                               .to_adjacent = (number + 1) * inwards};
    hw_index index[3];
    index[axis] = face % 2 ? walls->partition->cells[axis] + number : -1 - number;
    index[along] = section->lo[along];
    for (index[across] = section->lo[across]; index[across] < section->hi[across]; index[across]++) {
        char *ghosts = cells + hwi_layout_offset(layout, index);
        if (walls->face[face].rule.ghost_function)
            fill_function_row(&layer, ghosts, index);
        else
            fill_linear_row(&layer, ghosts, index);
    }
}

void hwi_walls_fill(const hwi_walls *walls, char *cells, const hwi_layout *layout, const hw_box *box,
                    const hw_index radius[3], hw_shape shape, hw_index step)
{
    const hwi_partition *partition = walls->partition;
    hw_box section = *box;
    if (shape == HW_BOX) section = hwi_box_intersect(hwi_box_widen(*box, radius), hwi_walls_data(walls));
    for (int axis = 0; axis < partition->dimensions; axis++) {
        if (partition->periodic[axis]) continue;
        const int low = 2 * axis, high = low + 1;
        const hw_index below = hwi_wall_is_stored(&walls->face[low]) ? 0 : radius[axis] - box->lo[axis];
        const hw_index above =
            hwi_wall_is_stored(&walls->face[high]) ? 0 : box->hi[axis] + radius[axis] - partition->cells[axis];
        /* Nearest layers first: on a grid thinner than the radius, a mirror is itself a ghost of the other wall. */
        for (hw_index layer = 0; layer < hwi_max(below, above); layer++) {
            if (layer < below) fill_layer(walls, low, layer, step, cells, layout, &section);
            if (layer < above) fill_layer(walls, high, layer, step, cells, layout, &section);
        }
        if (shape == HW_BOX) {
            section.lo[axis] = box->lo[axis] - radius[axis];
            section.hi[axis] = box->hi[axis] + radius[axis];
        }
    }
}
