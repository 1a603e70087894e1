#include "field/wall.h"

#include "field/convert.h"

#include <stdlib.h>

#define FAR (INT64_C(1) << 60)

static bool is_stored(const hwi_wall *wall)
{
    return wall->rule.flags & HW_BOUNDARY_STORED;
}

static bool is_unsteady(const hwi_wall *wall)
{
    return wall->rule.function && !(wall->rule.flags & (HW_BOUNDARY_STEADY | HW_BOUNDARY_STORED));
}

void hwi_walls_init(hwi_walls *walls, const hwi_partition *partition, hw_type type, hw_index stored_width)
{
    *walls = (hwi_walls){.partition = partition, .type = type, .stored_width = stored_width};
    for (int face = 0; face < 6; face++) walls->face[face].rule.mirror = 1;
}

void hwi_walls_release(hwi_walls *walls)
{
    for (int face = 0; face < 6; face++) free(walls->face[face].values);
}

void hwi_walls_set(hwi_walls *walls, hw_face face, const hw_boundary *rule)
{
    free(walls->face[face].values);
    walls->face[face] = (hwi_wall){.rule = *rule};
}

hw_box hwi_walls_data(const hwi_walls *walls)
{
    hw_box data = hwi_partition_domain(walls->partition);
    for (int axis = 0; axis < 3; axis++) {
        const bool periodic = walls->partition->periodic[axis];
        data.lo[axis] -= periodic ? FAR : is_stored(&walls->face[2 * axis]) * walls->stored_width;
        data.hi[axis] += periodic ? FAR : is_stored(&walls->face[2 * axis + 1]) * walls->stored_width;
    }
    return data;
}

bool hwi_walls_any_stored(const hwi_walls *walls)
{
    for (int face = 0; face < 6; face++)
        if (is_stored(&walls->face[face])) return true;
    return false;
}

bool hwi_walls_vary_in_time(const hwi_walls *walls)
{
    for (int face = 0; face < 6; face++)
        if (is_unsteady(&walls->face[face])) return true;
    return false;
}

/* The cells of `extent` that touch a wall; only the first of them where the wall is uniform. */
static hw_box table_cells(const hwi_walls *walls, int face, hw_box extent)
{
    const hwi_partition *partition = walls->partition;
    const int normal = face / 2;
    const bool reached = face % 2 ? extent.hi[normal] > partition->cells[normal] : extent.lo[normal] < 0;
    if (!reached) return (hw_box){{0}, {0}};
    for (int axis = 0; axis < 3; axis++) {
        if (walls->face[face].rule.flags & HW_BOUNDARY_UNIFORM) {
            extent.lo[axis] = 0;
            extent.hi[axis] = 1;
        } else if (!partition->periodic[axis]) {
            extent.lo[axis] = hwi_max(extent.lo[axis], 0);
            extent.hi[axis] = hwi_min(extent.hi[axis], partition->cells[axis]);
        }
    }
    extent.lo[normal] = face % 2 ? partition->cells[normal] - 1 : 0;
    extent.hi[normal] = extent.lo[normal] + 1;
    return extent;
}

double hwi_walls_growth(const hwi_walls *walls, hw_box extent, hw_index steps)
{
    double values = 0;
    for (int face = 0; face < 6; face++) {
        const hwi_wall *wall = &walls->face[face];
        if (is_unsteady(wall) && steps > wall->steps)
            values += (double)(steps - wall->steps) * (double)hw_box_cells(table_cells(walls, face, extent));
    }
    return values * sizeof(double);
}

bool hwi_walls_reserve(hwi_walls *walls, hw_box extent, hw_index steps)
{
    for (int face = 0; face < 6; face++) {
        hwi_wall *wall = &walls->face[face];
        const hw_box cells = table_cells(walls, face, extent);
        const hw_index tables = is_unsteady(wall) ? hwi_max(steps, wall->steps) : 1;
        if (!wall->rule.function || is_stored(wall) || hw_box_cells(cells) == 0) continue;
        if (wall->values && tables == wall->steps && hwi_box_contains(&wall->table.extent, &cells)) continue;
        const hwi_layout table = hwi_layout_dense(cells, sizeof(double));
        double *values = malloc((size_t)((tables + 1) * table.bytes));
        if (!values) return false;
        free(wall->values);
        *wall = (hwi_wall){.rule = wall->rule, .values = values, .table = table, .steps = tables};
    }
    return true;
}

static char *table_of(const hwi_wall *wall, hw_index number)
{
    return (char *)wall->values + number * wall->table.bytes;
}

typedef struct {
    const hwi_wall *wall;
    hw_index step;
} evaluation;

static void evaluate_image(void *context, const hwi_image *image)
{
    const evaluation *job = context;
    const hwi_wall *wall = job->wall;
    const hwi_layout part = hwi_layout_dense(image->part, sizeof(double));
    char *assembly = table_of(wall, wall->steps);
    wall->rule.function(wall->rule.context, job->step, image->wrapped, (double *)assembly);
    hwi_copy_box(image->part, table_of(wall, job->step - wall->first_step), &wall->table, assembly, &part);
}

void hwi_walls_evaluate(hwi_walls *walls, hw_index first, hw_index steps)
{
    for (hwi_wall *wall = walls->face; wall < walls->face + 6; wall++) {
        if (!wall->values || (wall->evaluated && !is_unsteady(wall))) continue;
        wall->first_step = first;
        wall->evaluated = true;
        for (evaluation job = {wall, first}; job.step < first + (is_unsteady(wall) ? steps : 1); job.step++)
            hwi_box_each_image(wall->table.extent, walls->partition->cells, evaluate_image, &job);
    }
}

/* One line of ghost cells. Its values come from `values[clamp(i, first, last) * value_stride]`: a corner, which lies
 * beyond another wall too, takes the value of the nearest cell. */
typedef struct {
    hw_index count, stride, mirror_offset;
    double mirror;
    const double *values;
    hw_index first, last, value_stride;
} line;

HW_INLINE void fill_line(char *ghosts, const line *rule, bool single, bool uniform)
{
    const line l = *rule;
    const double only = l.values[l.first * l.value_stride];
    for (hw_index i = 0; i < l.count; i++) {
        const double value = uniform ? only : l.values[hwi_clamp(i, l.first, l.last) * l.value_stride];
        const hw_index at = i * l.stride;
        if (single)
            ((float *)ghosts)[at] = (float)(l.mirror * ((float *)ghosts)[at + l.mirror_offset] + value);
        else
            ((double *)ghosts)[at] = l.mirror * ((double *)ghosts)[at + l.mirror_offset] + value;
    }
}

static void fill_integer_line(hw_type type, char *ghosts, const line *rule)
{
    enum { BATCH = 256 };
    const hwi_type_info *info = hwi_type_describe(type);
    const hw_index size = hw_type_size(type);
    const uint64_t mirror = (uint64_t)(int64_t)rule->mirror;
    int64_t cells[BATCH];
    for (hw_index done = 0; done < rule->count; done += BATCH) {
        const hw_index count = hwi_min(BATCH, rule->count - done);
        char *first = ghosts + done * rule->stride * size;
        hwi_load_integers(type, first + rule->mirror_offset * size, rule->stride, count, cells);
        int64_t value = 0;
        for (hw_index i = 0; i < count; i++) {
            if (i == 0 || rule->first != rule->last)
                value = hwi_nearest_integer(
                    info, rule->values[hwi_clamp(done + i, rule->first, rule->last) * rule->value_stride]);
            cells[i] = (int64_t)(mirror * (uint64_t)cells[i] + (uint64_t)value);
        }
        hwi_store_integers(type, first, rule->stride, count, cells);
    }
}

/* Point a line that starts at `index` at its values in the table. */
static void look_up(line *rule, const hwi_wall *wall, const hw_index index[3], int along, hw_index step)
{
    const hw_box *known = &wall->table.extent;
    hw_index nearest[3];
    for (int axis = 0; axis < 3; axis++) nearest[axis] = hwi_clamp(index[axis], known->lo[axis], known->hi[axis] - 1);
    const char *table = table_of(wall, is_unsteady(wall) ? step - wall->first_step : 0);
    rule->value_stride = wall->table.stride[along];
    rule->first = hwi_max(nearest[along] - index[along], 0);
    rule->last = rule->first + known->hi[along] - 1 - nearest[along];
    rule->values =
        (const double *)(table + hwi_layout_offset(&wall->table, nearest)) - rule->first * rule->value_stride;
}

/* Fill the layer of ghosts at `ghost` along `axis`, across `section`, from the layer at `mirror`. */
static void fill_layer(const hwi_wall *wall, hw_type type, char *cells, const hwi_layout *layout, const hw_box *section,
                       int axis, hw_index ghost, hw_index mirror, hw_index step)
{
    const int along = axis == 0 ? 1 : 0, across = axis == 2 ? 1 : 2;
    line rule = {.count = hwi_box_width(section, along),
                 .stride = layout->stride[along],
                 .mirror_offset = (mirror - ghost) * layout->stride[axis],
                 .mirror = wall->rule.mirror,
                 .values = &wall->rule.value};
    hw_index index[3];
    index[axis] = ghost;
    index[along] = section->lo[along];
    for (index[across] = section->lo[across]; index[across] < section->hi[across]; index[across]++) {
        char *ghosts = cells + hwi_layout_offset(layout, index);
        if (wall->values) look_up(&rule, wall, index, along, step);
        if (type == HW_F32)
            fill_line(ghosts, &rule, true, false);
        else if (type != HW_F64)
            fill_integer_line(type, ghosts, &rule);
        else if (rule.first == rule.last)
            fill_line(ghosts, &rule, false, true);
        else
            fill_line(ghosts, &rule, false, false);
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
        const hwi_wall *low = &walls->face[2 * axis], *high = low + 1;
        const hw_index end = partition->cells[axis];
        const hw_index below = is_stored(low) ? 0 : radius[axis] - box->lo[axis];
        const hw_index above = is_stored(high) ? 0 : box->hi[axis] + radius[axis] - end;
        /* Nearest layers first: on a grid thinner than the radius, a mirror is itself a ghost of the other wall. */
        for (hw_index layer = 0; layer < hwi_max(below, above); layer++) {
            if (layer < below) fill_layer(low, walls->type, cells, layout, &section, axis, -1 - layer, layer, step);
            if (layer < above)
                fill_layer(high, walls->type, cells, layout, &section, axis, end + layer, end - 1 - layer, step);
        }
        if (shape == HW_BOX) {
            section.lo[axis] = box->lo[axis] - radius[axis];
            section.hi[axis] = box->hi[axis] + radius[axis];
        }
    }
}

void hwi_walls_apply(const hwi_walls *walls, char *cells, const hwi_layout *layout, const hw_box *box, hw_index radius,
                     hw_shape shape, hw_index step)
{
    hwi_walls_fill(walls, cells, layout, box, (hw_index[3]){radius, radius, radius}, shape, step);
}
