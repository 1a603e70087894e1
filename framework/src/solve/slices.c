/* The order of a level's rows, and the layout of its entries. */
#include "solve/sparse_level.h"

#include "span.h"

#include <stdlib.h>

/* Rows are sorted by length among this many neighbours, so that slices need little padding. */
enum { WINDOW = 128, LONGEST_SORTED = 31 };

enum { BLOCK_NODES = 32768 }; /* for each thread */

/* Each colour reads nearly all of x. With colours of its own, a block of nodes keeps its part in the cache. */
static int split_into_blocks(int nodes, int count, int *colours)
{
    const int blocks = (int)hwi_max(1, nodes / ((hw_index)BLOCK_NODES * omp_get_max_threads()));
    for (int block = 1; block < blocks; block++)
        for (hw_index node = hwi_share(nodes, blocks, block), end = hwi_share(nodes, blocks, block + 1); node < end;
             node++)
            colours[node] += block * count;
    return blocks * count;
}

int hwi_sparse_colour(hw_status *status, const hwi_sparse *graph, int *colours)
{
    int *taken_for = hwi_allocate(status, graph->nodes + 2, sizeof *taken_for), count = 1;
    if (!taken_for) return count;
    for (int node = 0; node < graph->nodes; node++) {
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const int other = graph->to[link], is_coloured = other < node;
            taken_for[(colours[other & -is_coloured] + 1) & -is_coloured] = node + 1;
        }
        int colour = 0;
        while (taken_for[colour + 1] == node + 1) colour++;
        colours[node] = colour;
        count = colour < count ? count : colour + 1;
    }
    free(taken_for);
    return split_into_blocks(graph->nodes, count, colours);
}

static int degree_of(const hwi_sparse *graph, int node)
{
    return node < 0 ? 0 : (int)(graph->first[node + 1] - graph->first[node]);
}

static void sort_window(const hwi_sparse *graph, int *nodes, int count)
{
    int starts[LONGEST_SORTED + 2] = {0}, keys[WINDOW], sorted[WINDOW];
    for (int i = 0; i < count; i++) {
        keys[i] = LONGEST_SORTED - (int)hwi_min(degree_of(graph, nodes[i]), LONGEST_SORTED);
        starts[keys[i] + 1]++;
    }
    for (int key = 0; key < LONGEST_SORTED; key++) starts[key + 1] += starts[key];
    for (int i = 0; i < count; i++) sorted[starts[keys[i]]++] = nodes[i];
    memcpy(nodes, sorted, count * sizeof *nodes);
}

/* Returns each row's node, or -1, for free(). */
static int *order_rows(hw_status *status, const hwi_sparse *graph, int *rows, hwi_sparse_level *self)
{
    int *starts = self->colour_starts = hwi_allocate(status, 2 * self->colours + 1, sizeof *starts);
    if (!starts) return NULL;
    int *ends = starts + self->colours + 1;
    for (int node = 0; node < graph->nodes; node++) ends[rows[node]]++;
    for (int colour = 0; colour < self->colours; colour++) {
        starts[colour + 1] = starts[colour] + (int)hwi_divide_up(ends[colour], HWI_SLICE);
        ends[colour] = starts[colour] * HWI_SLICE;
    }
    self->rows = starts[self->colours] * HWI_SLICE;
    int *nodes = hwi_allocate(status, self->rows, sizeof *nodes);
    if (!nodes) return NULL;
    for (int node = 0; node < graph->nodes; node++) nodes[rows[node] = ends[rows[node]]++] = node;
    for (int colour = 0; colour < self->colours; colour++) {
        for (int row = ends[colour]; row < starts[colour + 1] * HWI_SLICE; row++) nodes[row] = -1;
        if (self->is_exact) continue;
        for (int row = starts[colour] * HWI_SLICE; row < ends[colour]; row += WINDOW)
            sort_window(graph, nodes + row, (int)hwi_min(WINDOW, ends[colour] - row));
        for (int row = starts[colour] * HWI_SLICE; row < ends[colour]; row++) rows[nodes[row]] = row;
    }
    return nodes;
}

static void measure_slices(const hwi_sparse *graph, const int *nodes, const hwi_sparse_level *self)
{
    for (int slice = 0; slice < self->rows / HWI_SLICE; slice++) {
        hw_index longest = 0;
        for (int lane = 0; lane < HWI_SLICE; lane++)
            longest = hwi_max(longest, degree_of(graph, nodes[slice * HWI_SLICE + lane]));
        self->first[slice + 1] = self->first[slice] + longest * HWI_SLICE;
    }
}

static void fill_row(const hwi_sparse *graph, const int *rows, int node, int row, const hwi_sparse_level *self)
{
    hw_index entry = hwi_sparse_level_entry(self, row);
    for (int i = 0, degree = degree_of(graph, node); i < degree; i++, entry += HWI_SLICE) {
        const hw_index link = graph->first[node] + i;
        const int other = graph->to[link];
        self->to[entry] = other < graph->nodes ? rows[other] : other - graph->nodes + self->rows;
        self->conductance[entry] = graph->conductance[link];
    }
    for (; entry < self->first[row / HWI_SLICE + 1]; entry += HWI_SLICE) self->to[entry] = row;
}

static void take_borders(hwi_sparse *graph, const int *rows, hwi_sparse_level *self)
{
    self->borders = graph->borders;
    graph->borders = (hwi_borders){.comm = self->borders.comm};
    for (const hwi_border *at = self->borders.sides; at < self->borders.sides + 6; at++)
        for (int i = 0; i < at->sent_count; i++) at->sent[i] = rows[at->sent[i]];
}

void hwi_sparse_level_create(hw_status *status, hwi_sparse *graph, int *rows, hwi_sparse_level *self)
{
    int *nodes = order_rows(status, graph, rows, self);
    self->first = hwi_allocate(status, self->rows / HWI_SLICE + 1, sizeof *self->first);
    if (self->first) measure_slices(graph, nodes, self);
    const hw_index entries = self->first ? self->first[self->rows / HWI_SLICE] + HWI_ENTRIES_AHEAD : 0;
    self->to = hwi_allocate(status, entries, sizeof *self->to);
    self->conductance = hwi_allocate(status, entries, sizeof *self->conductance);
    double **arrays[] = {&self->to_walls, &self->mass, &self->links, &self->row_sum, &self->inverse};
    hwi_allocate_vectors(status, arrays, sizeof arrays / sizeof *arrays, self->rows);
    if (*status == HW_OK) {
#pragma omp parallel for schedule(static) if (self->rows >= THREADED_CELLS)
        for (int row = 0; row < self->rows; row++) fill_row(graph, rows, nodes[row], row, self);
        take_borders(graph, rows, self);
    }
    free(nodes);
}

void hwi_sparse_level_release(hwi_sparse_level *self)
{
    free(self->colour_starts);
    free(self->first);
    free(self->to);
    free(self->conductance);
    free(self->to_walls);
    hwi_borders_release(&self->borders);
}
