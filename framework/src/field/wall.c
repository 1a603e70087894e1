/* The rules of the walls, and the tables of their values. */
#include "field/wall.h"

#include <stdlib.h>

#define FAR (INT64_C(1) << 60)

static bool has_table_per_step(const hwi_wall *wall)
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
        data.lo[axis] -= periodic ? FAR : hwi_wall_is_stored(&walls->face[2 * axis]) * walls->stored_width;
        data.hi[axis] += periodic ? FAR : hwi_wall_is_stored(&walls->face[2 * axis + 1]) * walls->stored_width;
    }
    return data;
}

bool hwi_walls_any_stored(const hwi_walls *walls)
{
    for (int face = 0; face < 6; face++)
        if (hwi_wall_is_stored(&walls->face[face])) return true;
    return false;
}

bool hwi_walls_vary_in_time(const hwi_walls *walls)
{
    for (const hwi_wall *wall = walls->face; wall < walls->face + 6; wall++)
        if (has_table_per_step(wall) || (wall->rule.ghost_function && !(wall->rule.flags & HW_BOUNDARY_STEADY)))
            return true;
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
        if (has_table_per_step(wall) && steps > wall->steps)
            values += (double)(steps - wall->steps) * (double)hw_box_cells(table_cells(walls, face, extent));
    }
    return values * sizeof(double);
}

bool hwi_walls_reserve(hwi_walls *walls, hw_box extent, hw_index steps)
{
    for (int face = 0; face < 6; face++) {
        hwi_wall *wall = &walls->face[face];
        const hw_box cells = table_cells(walls, face, extent);
        const hw_index tables = has_table_per_step(wall) ? hwi_max(steps, wall->steps) : 1;
        if (!wall->rule.function || hwi_wall_is_stored(wall) || hw_box_cells(cells) == 0) continue;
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

const char *hwi_wall_table(const hwi_wall *wall, hw_index step)
{
    return table_of(wall, has_table_per_step(wall) ? step - wall->first_step : 0);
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
        if (!wall->values || (wall->evaluated && !has_table_per_step(wall))) continue;
        wall->first_step = first;
        wall->evaluated = true;
        for (evaluation job = {wall, first}; job.step < first + (has_table_per_step(wall) ? steps : 1); job.step++)
            hwi_box_each_image(wall->table.extent, walls->partition->cells, evaluate_image, &job);
    }
}
