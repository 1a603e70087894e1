#include "diffusion/composite/cracks.h"

#include <math.h>

enum { MOST_CRACKS = 16, MOST_PROBES = 256 };

/* A crack that matters resists far more than a leaf's length of the conductor. */
static const double least_contrast = 10;

typedef struct {
    uint64_t hash, surfaces;  /* as hw_bounds and integrand_surfaces give them */
    double leaf_cells, cells; /* the size of the leaf that shows it, and its width */
} crack;

static bool is_undecided(const conductor_map *map, const map_node *node)
{
    return !node->children && node->conductivity.least <= map->threshold && map->threshold < node->conductivity.most;
}

/* A crack as wide as the leaves holds corners of them all, so it shows only in a node a few bisections above. */
static bool is_near_undecided(const conductor_map *map, const map_node *node, int bisections)
{
    if (!node->children) return is_undecided(map, node);
    return bisections > 0 && (is_near_undecided(map, &map->nodes[node->children], bisections - 1) ||
                              is_near_undecided(map, &map->nodes[node->children + 1], bisections - 1));
}

static double leaf_cells(const conductor_map *map, const map_node *leaf)
{
    double cells = 0;
    for (int axis = 0; axis < map->shape->dimensions; axis++)
        if (leaf->conductivity.axes >> axis & 1)
            cells = fmax(cells, (leaf->box.hi[axis] - leaf->box.lo[axis]) / map->shape->spacing[axis]);
    return cells;
}

/* The least conductivity at a leaf's corners, or 0 if one does not conduct. Opposite corners are tried first. */
static double least_at_corners(const conductor_map *map, const map_node *leaf)
{
    const int corners = 1 << map->shape->dimensions;
    double least = INFINITY;
    for (int which = 0; which < corners; which++) {
        const int corner = which % 2 ? corners - 1 - which / 2 : which / 2;
        const double value = cuboid_value(cuboid_corner(leaf->box, corner), map->conductivity->given);
        if (!(value > map->threshold)) return 0;
        least = fmin(least, value);
    }
    return least;
}

/* The width in cells of a crack that goes right through a leaf, or 0. It then cuts as many edges as there are axes,
 * which the bulge of a curved side does not. */
static double crack_through(const conductor_map *map, const map_node *leaf, double conductor)
{
    const int dimensions = map->shape->dimensions;
    double narrowest = INFINITY;
    int cut = 0;
    for (int corner = 0; corner < 1 << dimensions; corner++)
        for (int axis = 0; axis < dimensions; axis++) {
            if (corner >> axis & 1) continue;
            const cuboid edge =
                cuboid_hull(cuboid_corner(leaf->box, corner), cuboid_corner(leaf->box, corner | 1 << axis));
            const double mean = integrand_over(map->conductivity, cuboid_lattice(edge), HW_MEAN_HARMONIC, 0);
            if (!(least_contrast * mean < conductor)) continue;
            const double share = leaf->conductivity.least > 0 ? leaf->conductivity.least / mean : 1;
            narrowest = fmin(narrowest, share * (edge.hi[axis] - edge.lo[axis]) / map->shape->spacing[axis]);
            cut++;
        }
    return cut >= dimensions ? narrowest : 0;
}

/* The largest node for each set of surfaces is enough. */
static int find_cracks(const conductor_map *map, crack found[MOST_CRACKS])
{
    int count = 0, probes = 0;
    for (const map_node *leaf = map->nodes; leaf < map->nodes + map->node_count; leaf++) {
        int known = 0;
        while (known < count && found[known].hash != leaf->conductivity.surfaces) known++;
        if (known < count || !is_near_undecided(map, leaf, 2 * map->shape->dimensions)) continue;
        const double conductor = least_at_corners(map, leaf);
        if (conductor == 0) continue;
        const double cells = crack_through(map, leaf, conductor);
        if (cells > 0)
            found[count++] =
                (crack){leaf->conductivity.surfaces, integrand_surfaces(map->conductivity, cuboid_lattice(leaf->box)),
                        leaf_cells(map, leaf), cells};
        if (count == MOST_CRACKS || ++probes == MOST_PROBES) break;
    }
    return count;
}

/* Where a crack meets a side, the side's surfaces are open too, and they are not the crack's. */
static bool is_junction(const crack *found, int count, const crack *own)
{
    for (const crack *other = found; other < found + count; other++)
        if (other->surfaces && other->surfaces != own->surfaces && !(other->surfaces & ~own->surfaces)) return true;
    return false;
}

/* Far larger leaves with the same surfaces lie along the arms of a fork, whose tip is no crack. */
bool cracks_mark(conductor_map *map)
{
    crack found[MOST_CRACKS];
    const int count = find_cracks(map, found);
    for (map_node *leaf = map->nodes; count > 0 && leaf < map->nodes + map->node_count; leaf++) {
        if (!is_undecided(map, leaf)) continue;
        const uint64_t surfaces = integrand_surfaces(map->conductivity, cuboid_lattice(leaf->box));
        for (const crack *own = found; own < found + count && !leaf->is_cracked; own++) {
            if (!(surfaces & own->surfaces) || leaf_cells(map, leaf) > 4 * own->leaf_cells ||
                is_junction(found, count, own))
                continue;
            leaf->is_cracked = true;
            map->crack_cells = fmax(map->crack_cells, own->cells);
        }
    }
    return map->crack_cells > 0;
}
