#include "quadrature/rows.h"

#include "expression/table.h"

enum { MOST_COUNTED_ASLANT = 32 };

static void advance(const hwi_row_walk *walk, hwi_row_cursor *self)
{
    if (self->piece == self->last_piece) {
        self->at = INFINITY;
        return;
    }
    const double row = self->table->pieces[self->piece < self->last_piece ? ++self->piece : self->piece--].start;
    if (self->is_affine) {
        const double share = (row - self->first_argument) / (self->last_argument - self->first_argument);
        self->at = walk->ends.lo + share * hwi_width(walk->ends);
        return;
    }
    double point[HWI_AXES] = {0};
    if (hwi_find_level(walk->work, &self->argument, row, point, walk->axis, (hwi_interval){self->at, walk->ends.hi}, 0))
        self->at = point[walk->axis];
}

static double argument_at(const hwi_row_walk *walk, const hwi_graph *argument, double coordinate)
{
    double point[HWI_AXES] = {0};
    point[walk->axis] = coordinate;
    return hwi_graph_at(walk->work, argument, point);
}

void hwi_row_walk_start(hwi_row_walk *self, hwi_workspace *work, const hwi_survey *survey, const hwi_region *inside,
                        int axis)
{
    self->work = work;
    self->axis = axis;
    self->count = 0;
    self->ends = (hwi_interval){inside->lo[axis], inside->hi[axis]};
    for (const hwi_swept_table *swept = survey->swept; swept < survey->swept + survey->swept_count; swept++) {
        if (swept->axis != axis) continue;
        const hwi_node *node = &survey->graph.nodes[swept->position];
        hwi_row_cursor *cursor = &self->cursors[self->count++];
        *cursor = (hwi_row_cursor){
            node->table, {survey->graph.nodes, node->operands[0] + 1}, swept->is_affine, .at = self->ends.lo};
        cursor->first_argument = argument_at(self, &cursor->argument, self->ends.lo);
        cursor->last_argument = argument_at(self, &cursor->argument, self->ends.hi);
        cursor->piece = hwi_table_find(node->table, cursor->first_argument);
        cursor->last_piece = hwi_table_find(node->table, cursor->last_argument);
        advance(self, cursor);
    }
}

double hwi_row_walk_next(hwi_row_walk *self)
{
    if (self->count == 0) return INFINITY;
    hwi_row_cursor *nearest = self->cursors;
    for (hwi_row_cursor *other = nearest + 1; other < self->cursors + self->count; other++)
        if (other->at < nearest->at) nearest = other;
    const double at = nearest->at;
    advance(self, nearest);
    return at;
}

void hwi_rows_rescale(hwi_workspace *work, hwi_survey *survey, const hwi_region *box)
{
    double shares[HWI_AXES] = {1, 1, 1, 1}, lengths[HWI_AXES];
    for (const hwi_swept_table *swept = survey->swept; swept < survey->swept + survey->swept_count; swept++) {
        const hwi_node *node = &survey->graph.nodes[swept->position];
        const hwi_bound *argument = &work->bounds[node->operands[0]];
        const double widest = hwi_table_summarise(node->table, argument->value, false).widest;
        shares[swept->axis] =
            hwi_lesser(widest / hwi_mignitude(argument->along[swept->axis].slope), shares[swept->axis]);
    }
    for (int axis = 0; axis < HWI_AXES; axis++) lengths[axis] = shares[axis] * (box->hi[axis] - box->lo[axis]);
    survey->bound = *hwi_graph_bound_with(work, &survey->graph, box, lengths, NULL, HWI_CLIP_SLOPES);
}

int64_t hwi_rows_count(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box)
{
    if (hwi_graph_count_tables(graph) == 0) return 0;
    hwi_graph_bound(work, graph, box);
    int64_t rows = 0;
    for (int position = 0; position < graph->count; position++) {
        const int64_t crossed = hwi_rows_crossed(graph, work->bounds, position),
                      few = hwi_min(crossed, MOST_COUNTED_ASLANT);
        rows += __builtin_popcount(work->bounds[position].axes) == 1 ? crossed : few * few;
    }
    return rows;
}

/* How many half cells a row lies from the lattice's end, or -1 if that is no whole number. */
static double half_cells_to(const hwi_bound *argument, double row)
{
    const double slope = argument->along[__builtin_ctz(argument->axes)].slope.lo;
    const double halves = 2 * (row - argument->value.lo) / fabs(slope);
    return fabs(halves - rint(halves)) < 1e-5 ? rint(halves) : -1;
}

/* The first, the middle and the last row stand for all. */
unsigned hwi_rows_locate_seams(hwi_workspace *work, const hwi_graph *graph)
{
    const hwi_region whole = hwi_lattice_whole(work->lattice);
    hwi_graph_bound(work, graph, &whole);
    unsigned axes = 0;
    for (int position = 0; position < graph->count; position++) {
        const hwi_node *node = &graph->nodes[position];
        const int rows = hwi_rows_crossed(graph, work->bounds, position);
        if (rows == 0 || !node->table->is_seamless) continue;
        const hwi_bound *argument = &work->bounds[node->operands[0]];
        const hwi_table_piece *first = &node->table->pieces[hwi_table_find(node->table, argument->value.lo) + 1];
        for (int which = 0; which < 3; which++) {
            const double halves =
                hwi_bound_is_affine(argument) ? half_cells_to(argument, first[(rows - 1) * which / 2].start) : -1;
            if (halves < 0) {
                work->rows = HWI_SWEEP_ROWS;
                return 0;
            }
            if (fmod(halves, 2) == 1) axes |= argument->axes;
        }
    }
    return axes;
}
