#include "diffusion/composite/conductor_map.h"

#include "diffusion/composite/cracks.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* A map has at most BUDGETS * budget nodes. */
enum { BUDGETS = 4, MOST_SETS = 64 };

/* The smallest node, in cells. */
static const double least_node = 0x1p-24;

/* The node's longest axis along which the conductivity varies, or -1 if that is no longer than `cells`. */
static int axis_to_halve(const conductor_map *self, const map_node *node, double cells)
{
    int longest = -1;
    for (int axis = 0; axis < self->shape->dimensions; axis++) {
        const double length = (node->box.hi[axis] - node->box.lo[axis]) / self->shape->spacing[axis];
        if (!(node->conductivity.axes >> axis & 1) || length <= cells) continue;
        longest = axis;
        cells = length;
    }
    return longest;
}

static void add_node(conductor_map *self, const integrand *conductivity, cuboid box)
{
    self->nodes[self->node_count++] =
        (map_node){box, integrand_bounds(conductivity, cuboid_lattice(box)), 0, NO_CONDUCTOR, false};
}

/* The number of nodes made for each set of interfaces that cross them. The last entry counts all further sets. */
typedef struct {
    uint64_t surfaces[MOST_SETS];
    int made[MOST_SETS], count;
} node_counts;

static int *count_for(node_counts *self, uint64_t surfaces)
{
    int set = 0;
    while (set < self->count && self->surfaces[set] != surfaces) set++;
    if (set == self->count && set < MOST_SETS - 1) self->surfaces[self->count++] = surfaces;
    return &self->made[set];
}

/* Breadth first, with a budget for each set of interfaces. So a crack, which crosses few nodes, is resolved far more
 * finely than the long sides of a conductor. */
static void subdivide(conductor_map *self, const integrand *conductivity, double threshold, int budget)
{
    node_counts counts = {0};
    for (int level = 0; ldexp(1, -level) >= least_node; level++) {
        const double cells = ldexp(1, -level);
        for (int which = 0; which < self->node_count; which++) {
            if (self->node_count + 2 > BUDGETS * budget) return;
            map_node *node = &self->nodes[which];
            if (node->children || !(node->conductivity.least <= threshold && threshold < node->conductivity.most))
                continue;
            const int axis = axis_to_halve(self, node, cells);
            int *made = count_for(&counts, node->conductivity.surfaces);
            if (axis < 0 || *made >= budget) continue;
            *made += 2;
            cuboid low = node->box, high = low;
            low.hi[axis] = high.lo[axis] = (low.lo[axis] + low.hi[axis]) / 2;
            node->children = self->node_count;
            add_node(self, conductivity, low);
            add_node(self, conductivity, high);
        }
    }
}

/* Union-find with path halving. Until the components are numbered, `conductor` is the index of a node's parent. */
static int find_root(map_node *nodes, int which)
{
    while (nodes[which].conductor != which) which = nodes[which].conductor = nodes[nodes[which].conductor].conductor;
    return which;
}

static void unite(map_node *nodes, int first, int second, double threshold)
{
    const map_node *a = &nodes[first], *b = &nodes[second];
    if (a->is_cracked || b->is_cracked) return;
    if (!(a->conductivity.most > threshold && b->conductivity.most > threshold && cuboids_touch(&a->box, &b->box)))
        return;
    if (a->children || b->children) {
        const int children = a->children ? a->children : b->children, other = a->children ? second : first;
        for (int half = 0; half < 2; half++) unite(nodes, other, children + half, threshold);
        return;
    }
    first = find_root(nodes, first);
    second = find_root(nodes, second);
    nodes[first > second ? first : second].conductor = first > second ? second : first;
}

static void number_conductors(conductor_map *self, double threshold)
{
    map_node *nodes = self->nodes;
    for (int which = 0; which < self->node_count; which++)
        nodes[which].conductor =
            !nodes[which].children && !nodes[which].is_cracked && nodes[which].conductivity.most > threshold
                ? which
                : NO_CONDUCTOR;
    for (int which = 0; which < self->node_count; which++)
        if (nodes[which].children) unite(nodes, nodes[which].children, nodes[which].children + 1, threshold);
    int count = 0;
    for (int which = 0; which < self->node_count; which++) count += nodes[which].conductor == which;
    self->extents = allocate(count + 1, sizeof *self->extents);
    for (int which = 0; which < self->node_count; which++) {
        map_node *node = &nodes[which];
        if (node->conductor == NO_CONDUCTOR) continue;
        const bool is_first = node->conductor == which;
        node->conductor = is_first ? self->conductor_count++ : nodes[node->conductor].conductor;
        self->extents[node->conductor] = is_first ? node->box : cuboid_hull(self->extents[node->conductor], node->box);
    }
}

conductor_map conductor_map_create(const integrand *conductivity, cuboid window, double threshold, int budget)
{
    conductor_map self = {conductivity->shape, conductivity, threshold,
                          .nodes = allocated(malloc(sizeof *self.nodes * BUDGETS * budget))};
    add_node(&self, conductivity, window);
    subdivide(&self, conductivity, threshold, budget);
    number_conductors(&self, threshold);
    return self;
}

bool conductor_map_open_cracks(conductor_map *self)
{
    if (!cracks_mark(self)) return false;
    free(self->extents);
    self->conductor_count = 0;
    number_conductors(self, self->threshold);
    return true;
}

cuboid conductor_map_core(const conductor_map *self, int conductor)
{
    cuboid core = self->extents[conductor];
    double best = -INFINITY;
    for (const map_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        const double size = cuboid_size(node->box),
                     score = node->conductivity.least > self->threshold ? size : -1 / size;
        if (node->conductor != conductor || !(score > best)) continue;
        best = score;
        core = node->box;
    }
    for (int axis = 0; axis < 3; axis++) core = cuboid_flattened(core, axis, (core.lo[axis] + core.hi[axis]) / 2);
    return core;
}

void conductor_map_release(conductor_map *self)
{
    free(self->nodes);
    free(self->extents);
}

static void widen_patch(const conductor_map *self, int which, int conductor, const cuboid *box, cuboid *patch)
{
    const map_node *node = &self->nodes[which];
    if (!cuboids_touch(&node->box, box)) return;
    if (node->conductor == conductor) *patch = cuboid_hull(*patch, node->box);
    for (int half = 0; half < 2 && node->children; half++)
        widen_patch(self, node->children + half, conductor, box, patch);
}

bool conductor_map_patch(const conductor_map *self, int conductor, cuboid box, cuboid *patch)
{
    *patch = (cuboid){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    if (cuboids_touch(&self->extents[conductor], &box)) widen_patch(self, 0, conductor, &box, patch);
    return patch->lo[0] <= patch->hi[0];
}

bool conductor_map_joins(const conductor_map *self, cuboid first, cuboid second)
{
    cuboid patch;
    for (int which = 0; which < self->conductor_count; which++)
        if (conductor_map_patch(self, which, first, &patch) && conductor_map_patch(self, which, second, &patch))
            return true;
    return false;
}

bool conductor_map_is_cracked_between(conductor_map *self, const cuboid points[2])
{
    return conductor_map_open_cracks(self) && conductor_map_joins(self, points[0], points[0]) &&
           conductor_map_joins(self, points[1], points[1]) && !conductor_map_joins(self, points[0], points[1]);
}

static conductor_gap gap_between(const geometry *shape, const cuboid *first, const cuboid *second)
{
    conductor_gap gap = {.sides = {*first, *second}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double up = second->lo[axis] - first->hi[axis], down = first->lo[axis] - second->hi[axis];
        const double cells = (up > down ? up : down) / shape->spacing[axis];
        if (cells <= gap.cells) continue;
        gap.cells = cells;
        gap.axis = axis;
    }
    return gap;
}

static void search_gap(const conductor_map *self, const cuboid *from, int which, int conductor, conductor_gap *least)
{
    const map_node *node = &self->nodes[which];
    if (!node->children && node->conductor != conductor) return;
    if (!cuboids_touch(&node->box, &self->extents[conductor])) return;
    const conductor_gap gap = gap_between(self->shape, from, &node->box);
    if (gap.cells >= least->cells) return;
    if (!node->children) *least = gap;
    for (int half = 0; half < 2 && node->children; half++)
        search_gap(self, from, node->children + half, conductor, least);
}

conductor_gap conductor_map_gap(const conductor_map *self, int first, int second)
{
    conductor_gap least = {.cells = 1};
    for (int which = 0; which < self->node_count; which++)
        if (self->nodes[which].conductor == first) search_gap(self, &self->nodes[which].box, 0, second, &least);
    return least;
}

/* The leaf that a ray enters at `point`, travelling towards an hw_face. */
static const map_node *leaf_entered(const conductor_map *self, const double point[3], int face)
{
    const map_node *node = self->nodes;
    while (node->children) {
        const map_node *low = &self->nodes[node->children];
        int axis = 0;
        while (axis < 2 && low->box.hi[axis] == node->box.hi[axis]) axis++;
        node = low + (face == 2 * axis ? point[axis] > low->box.hi[axis] : point[axis] >= low->box.hi[axis]);
    }
    return node;
}

/* Along the line through `point`. */
static double conductivity_across(const conductor_map *self, const map_node *leaf, const double point[3], int axis)
{
    if (!leaf->is_cracked) return leaf->conductivity.most;
    cuboid line = leaf->box;
    for (int other = 0; other < 3; other++)
        if (other != axis) line = cuboid_flattened(line, other, point[other]);
    const double mean = integrand_over(self->conductivity, cuboid_lattice(line), HW_MEAN_HARMONIC, 0);
    return isnan(mean) ? leaf->conductivity.most : mean;
}

/* The conductance from one side of a leaf to `conductor`, or 0 if the ray meets another or leaves the window. */
static double ray_conductance(const conductor_map *self, const map_node *from, int face, int conductor)
{
    const int axis = face / 2;
    const cuboid *window = &self->nodes->box;
    double point[3], resistance = 0;
    for (int other = 0; other < 3; other++) point[other] = (from->box.lo[other] + from->box.hi[other]) / 2;
    point[axis] = (face % 2 ? from->box.hi : from->box.lo)[axis];
    while (point[axis] != (face % 2 ? window->hi : window->lo)[axis]) {
        const map_node *node = leaf_entered(self, point, face);
        if (node->conductor == conductor) return cuboid_size(cuboid_flattened(from->box, axis, 0)) / resistance;
        if (node->conductor != NO_CONDUCTOR) break;
        const double end = (face % 2 ? node->box.hi : node->box.lo)[axis];
        resistance += fabs(end - point[axis]) / conductivity_across(self, node, point, axis);
        point[axis] = end;
    }
    return 0;
}

double conductor_map_conductance(const conductor_map *self, int first, int second)
{
    double conductance = 0;
    for (int which = 0; which < self->node_count; which++)
        for (int face = 0; self->nodes[which].conductor == first && face < 2 * self->shape->dimensions; face++)
            conductance += ray_conductance(self, &self->nodes[which], face, second);
    return conductance;
}
