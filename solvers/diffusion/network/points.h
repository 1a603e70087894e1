/* A network's point probes. A reading interpolates the cells around the point, as in probe_site.h. Where walls or
 * outlines leave it short of cells, it goes on along the gradients that their facets have. */
#ifndef SOLVERS_DIFFUSION_NETWORK_POINTS_H
#define SOLVERS_DIFFUSION_NETWORK_POINTS_H

#include "diffusion/network/network.h"
#include "diffusion/readings/probe_site.h"
#include "diffusion/readings/recorder.h"

/** A facet's part in a reading: this times the rise to it from its cell. */
typedef struct {
    const surface *on;
    hw_index facet;
    double factor;
} facet_share;

typedef struct {
    hw_index cell[3];
    double weight, linear_weight;
    facet_share *facets; /* only on the rank that owns the cell */
    int facet_count;
} probe_node;

typedef struct {
    probe_node *nodes;
    int node_count;
    const quantity *fixed; /* the value of the fixed wall that it lies on, or NULL */
} point_reading;

/** A node's u, what its facets add to the reading, and the range of u and of the values of those walls. */
typedef struct {
    double u, added, least, most;
} node_values;

struct point_probes {
    network *net;
    point_reading *readings;
    probe_node *nodes;
    int node_count;
    bool feels_changes; /**< Whether a reading depends on a wall that changes with time. */
    double flux_period; /* see points_read */
    hw_index first;
    node_values *rows; /* by step and node */
};

/** Collective. Destroy it after a failure too. */
hw_status points_create(network *net, const conduction_survey *survey, point_probes **result);
void points_destroy(point_probes *self);

/** Put the probes of u as it is in their columns of `values`. It prepares the walls for `time`. Collective. */
hw_status points_read(point_probes *self, double time, double *values);

/** Or, unless they feel changes, follow them through a stencil's runs of up to RECORDER_STEPS steps: attach, and for
 *  each run begin and finish. That fills in the recorder's samples. Collective. */
hw_status points_attach(point_probes *self, hw_stencil *stencil);
void points_begin(point_probes *self, hw_index first, hw_index steps);
void points_finish(point_probes *self, const recorder *readings, hw_index steps);

#endif
