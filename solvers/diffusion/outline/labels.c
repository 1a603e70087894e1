#include "diffusion/outline/labels.h"

#include "diffusion/problem/metric.h"
#include "program/allocate.h"

#include <stdlib.h>

enum { UNDECIDED = INT32_MIN };

typedef struct {
    cell_labels *result;
    const cell_maps *maps;
    expression label;
    hw_box owned;
    hw_outline **cutters; /* by thread */
} survey;

hw_box labels_surround(const cell_maps *maps)
{
    const geometry *shape = maps->names->shape;
    hw_box box = geometry_owned(shape, maps->grid);
    for (int axis = 0; axis < 3 && hw_box_cells(box) > 0; axis++) {
        const bool wraps = hw_grid_describe_original(maps->grid)->periodic[axis] && shape->cells[axis] > 1;
        box.lo[axis] -= wraps || box.lo[axis] > 0;
        box.hi[axis] += wraps || box.hi[axis] < shape->cells[axis];
    }
    return box;
}

static int32_t *entry_of(const cell_labels *self, const hw_index cell[3])
{
    hw_index position = 0;
    for (int axis = 2; axis >= 0; axis--)
        position = position * (self->box.hi[axis] - self->box.lo[axis]) + cell[axis] - self->box.lo[axis];
    return self->entries + position;
}

static void cell_at(hw_box box, hw_index position, hw_index cell[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const hw_index width = box.hi[axis] - box.lo[axis];
        cell[axis] = box.lo[axis] + position % width;
        position /= width;
    }
}

/* The block does not cross a periodic wall. */
static hw_outline_box true_box(const geometry *shape, hw_box block)
{
    hw_outline_box box = {0};
    hw_index first[3];
    labels_wrap(shape, block.lo, first);
    for (int axis = 0; axis < shape->dimensions; axis++) {
        box.lo[axis] = metric_face(shape, axis, first[axis]);
        box.hi[axis] = metric_face(shape, axis, first[axis] + block.hi[axis] - block.lo[axis]);
    }
    return box;
}

static hw_outline_box cell_box(const survey *self, const hw_index cell[3], double variables[VARIABLES])
{
    hw_outline_box box =
        true_box(self->result->shape, (hw_box){{cell[0], cell[1], cell[2]}, {cell[0] + 1, cell[1] + 1, cell[2] + 1}});
    maps_variables(self->maps, cell, variables);
    box.variables = variables;
    return box;
}

static void fill_block(const cell_labels *self, hw_box block, int32_t entry)
{
    for (hw_index k = block.lo[2]; k < block.hi[2]; k++)
        for (hw_index j = block.lo[1]; j < block.hi[1]; j++) {
            int32_t *entries = entry_of(self, (const hw_index[]){block.lo[0], j, k});
            for (hw_index i = 0; i < block.hi[0] - block.lo[0]; i++) entries[i] = entry;
        }
}

static void bisect(const survey *self, hw_box block)
{
    const geometry *shape = self->result->shape;
    int longest = 0;
    hw_index at = -1;
    for (int axis = 0; axis < 3 && at < 0; axis++) {
        const bool below = block.lo[axis] < 0 && block.hi[axis] > 0;
        const bool above = block.lo[axis] < shape->cells[axis] && block.hi[axis] > shape->cells[axis];
        if (below || above) at = below ? 0 : shape->cells[axis];
        if (at >= 0 || block.hi[axis] - block.lo[axis] > block.hi[longest] - block.lo[longest]) longest = axis;
    }
    if (at < 0) {
        const hw_outline_box box = true_box(shape, block);
        double label;
        if (hw_outline_is_uniform(*self->cutters, &box, &label)) return fill_block(self->result, block, (int)label + 1);
        if (hw_box_cells(block) == 1) return fill_block(self->result, block, UNDECIDED);
        at = (block.lo[longest] + block.hi[longest]) / 2;
    }
    hw_box low = block, high = block;
    low.hi[longest] = high.lo[longest] = at;
    bisect(self, low);
    bisect(self, high);
}

/* Nothing asks about a cell that touches the rank's only at an edge, and the maps have no values there. */
static bool is_corner(hw_box owned, const hw_index cell[3])
{
    int outside = 0;
    for (int axis = 0; axis < 3; axis++) outside += cell[axis] < owned.lo[axis] || cell[axis] >= owned.hi[axis];
    return outside > 1;
}

static void decide_each_cell(const survey *self)
{
    const cell_labels *result = self->result;
    const bool has_shapes = formula_uses(self->label, SPACE_SET);
#pragma omp parallel for schedule(static)
    for (hw_index position = 0; position < hw_box_cells(result->box); position++) {
        hw_index cell[3];
        cell_at(result->box, position, cell);
        if (is_corner(self->owned, cell)) continue;
        double variables[VARIABLES], label;
        const hw_outline_box box = cell_box(self, cell, variables);
        if (!has_shapes) label = hw_expression_value(self->label, variables);
        const bool decided = !has_shapes || hw_outline_is_uniform(self->cutters[omp_get_thread_num()], &box, &label);
        result->entries[position] = decided ? (int)label + 1 : UNDECIDED;
    }
}

static void *append(char **end, const void *items, size_t bytes)
{
    void *start = *end;
    if (bytes > 0) memcpy(start, items, bytes);
    *end += bytes;
    return start;
}

static hw_cut *copy_cut(const hw_cut *cut)
{
    int64_t parts = cut->part_count;
    for (int face = 0; face < 6; face++) parts += cut->face_counts[face];
    char *end = malloc(sizeof *cut + parts * sizeof(hw_part) + cut->facet_count * sizeof(hw_facet));
    if (!end) return NULL;
    hw_cut *copy = append(&end, cut, sizeof *cut);
    copy->parts = append(&end, cut->parts, cut->part_count * sizeof(hw_part));
    for (int face = 0; face < 6; face++)
        copy->faces[face] = append(&end, cut->faces[face], cut->face_counts[face] * sizeof(hw_part));
    copy->facets = append(&end, cut->facets, cut->facet_count * sizeof(hw_facet));
    return copy;
}

static hw_status cut_cell(const survey *self, hw_index position, const char *key)
{
    const cell_labels *result = self->result;
    hw_index cell[3];
    cell_at(result->box, position, cell);
    double variables[VARIABLES];
    const hw_outline_box box = cell_box(self, cell, variables);
    hw_cut cut;
    const hw_status status = hw_outline_cut(self->cutters[omp_get_thread_num()], &box, &cut);
    if (status == HW_ERR_FAILED)
        return run_file_error(
            self->maps->names->file, key, "or another region cannot be outlined near %s: %s",
            geometry_name(result->shape, (place){{variables[0], variables[1], variables[2]}}, false).text,
            hw_error_message());
    HW_TRY(status);
    hw_cut **kept = &result->cuts[-1 - result->entries[position]];
    return (*kept = copy_cut(&cut)) ? HW_OK : hw_error_set(HW_ERR_MEMORY, "out of memory for the regions' outlines.");
}

/* A failure is repeated on the calling thread, for its message. */
static hw_status cut_undecided(const survey *self, const char *key)
{
    cell_labels *result = self->result;
    const hw_index count = hw_box_cells(result->box);
    hw_index cuts = 0;
    for (hw_index position = 0; position < count; position++)
        if (result->entries[position] == UNDECIDED) result->entries[position] = (int32_t)(-1 - cuts++);
    if (!(result->cuts = calloc(cuts + 1, sizeof(hw_cut *))))
        return hw_error_set(HW_ERR_MEMORY, "out of memory for the regions' outlines.");
    result->cut_count = cuts;
    hw_index failed = count;
#pragma omp parallel for schedule(dynamic, 256) reduction(min : failed)
    for (hw_index position = 0; position < count; position++)
        if (result->entries[position] < 0 && position < failed && cut_cell(self, position, key) != HW_OK)
            failed = position;
    if (failed == count) return HW_OK;
    HW_TRY(cut_cell(self, failed, key));
    return hw_error_set(HW_ERR_MEMORY, "out of memory for the regions' outlines.");
}

hw_status labels_create(const cell_maps *maps, expression label, hw_box box, const char *key, cell_labels *self)
{
    const geometry *shape = maps->names->shape;
    *self = (cell_labels){shape, box, .entries = calloc(hw_box_cells(box) + 1, sizeof *self->entries)};
    if (!self->entries) return hw_error_set(HW_ERR_MEMORY, "out of memory for the regions of the cells.");
    if (hw_box_cells(box) == 0) return HW_OK;
    const int threads = omp_get_max_threads();
    const survey job = {self, maps, label, geometry_owned(shape, maps->grid), allocate(threads, sizeof(hw_outline *))};
    hw_status status = HW_OK;
    for (int thread = 0; thread < threads && status == HW_OK; thread++)
        status = hw_outline_create(label, shape->dimensions, &job.cutters[thread]);
    if (status == HW_OK && formula_uses(label, MAP_SET))
        decide_each_cell(&job);
    else if (status == HW_OK)
        bisect(&job, box);
    if (status == HW_OK) status = cut_undecided(&job, key);
    for (int thread = 0; thread < threads; thread++) hw_outline_destroy(job.cutters[thread]);
    free(job.cutters);
    return status;
}

void labels_release(cell_labels *self)
{
    for (hw_index cut = 0; cut < self->cut_count; cut++) free(self->cuts[cut]);
    free(self->cuts);
    free(self->entries);
    *self = (cell_labels){0};
}

const hw_cut *labels_cut(const cell_labels *self, const hw_index cell[3], int *label)
{
    const int32_t entry = self->entries ? *entry_of(self, cell) : 1;
    const hw_cut *cut = entry < 0 ? self->cuts[-1 - entry] : NULL;
    *label = cut ? (int)cut->parts->label : entry - 1;
    return cut && cut->part_count > 1 ? cut : NULL;
}

int labels_on_face(const cell_labels *self, const hw_index cell[3], int face, hw_part *whole, const hw_part **parts)
{
    int label;
    const hw_cut *cut = labels_cut(self, cell, &label);
    *parts = cut ? cut->faces[face] : whole;
    if (cut) return (int)cut->face_counts[face];
    hw_index at[3];
    labels_wrap(self->shape, cell, at);
    *whole = (hw_part){label, .size = 1};
    for (int axis = 0; axis < self->shape->dimensions; axis++) {
        const bool is_normal = axis == face / 2;
        whole->centroid[axis] = is_normal ? metric_face(self->shape, axis, at[axis] + face % 2)
                                          : metric_centre(self->shape, axis, at[axis]);
        if (!is_normal) whole->size *= metric_width(self->shape, axis, at[axis]);
    }
    return 1;
}

static void mark_cell(const cell_labels *self, const hw_index cell[3], int face, unsigned char *is_seen)
{
    int label;
    const hw_cut *cut = labels_cut(self, cell, &label);
    if (!cut && label >= 0) is_seen[label] = 1;
    if (!cut) return;
    const hw_part *parts = face == BODY ? cut->parts : cut->faces[face];
    for (const hw_part *part = parts; part < parts + (face == BODY ? cut->part_count : cut->face_counts[face]); part++)
        if (part->label >= 0) is_seen[(int)part->label] = 1;
}

void labels_mark(const cell_labels *self, int face, unsigned char *is_seen)
{
    const hw_box box = self->box;
    hw_index cell[3];
    for (cell[2] = box.lo[2]; cell[2] < box.hi[2]; cell[2]++)
        for (cell[1] = box.lo[1]; cell[1] < box.hi[1]; cell[1]++)
            for (cell[0] = box.lo[0]; cell[0] < box.hi[0]; cell[0]++) mark_cell(self, cell, face, is_seen);
}
