/* Any diffusion problem as a thermal network on the grid: cells that store heat, links between them, sources, and
 * facets on the walls. It is the right-hand side that the schemes of this folder step or solve.
 *
 * Links and sources are text stages, and the stages' visitors add the facets and turn heat into u. */
#ifndef SOLVERS_DIFFUSION_NETWORK_NETWORK_H
#define SOLVERS_DIFFUSION_NETWORK_NETWORK_H

#include "diffusion/network/sources.h"
#include "diffusion/network/storage.h"
#include "diffusion/network/surface.h"
#include "diffusion/readings/balance.h"

typedef struct stage stage;
typedef struct point_probes point_probes;

typedef enum {
    STAGE_RATE,     /**< rate = all the heat that comes into a cell in a unit of time. */
    STAGE_EULER,    /**< One explicit step of u. */
    STAGE_LEGENDRE, /**< One stage of a Runge-Kutta-Legendre step of u from `start`. */
    STAGE_DIAGONAL, /**< scratch = the sum of a cell's conductances, or if one of its laws is not at least 0, that law.
                         sink = how fast its source falls as u rises, or NaN if the source is not finite. */
    STAGE_FACES,    /**< For each stored axis: scratch = the conductance of the low face. */
    STAGE_FLOWS = STAGE_FACES + 3, /**< Likewise the flow through it, along the axis. */
    STAGE_LAWS = STAGE_FLOWS + 3,  /**< Before any of those: each costly law of the conductivity, once for each cell. */
    STAGE_KINDS
} stage_kind;

/** Working fields, which are made when they are first needed. */
typedef enum {
    WORK_U,
    WORK_RATE,
    WORK_START, /**< u at the start of a step. */
    WORK_START_RATE,
    WORK_HEAT,     /**< Since the start, where there is an enthalpy. */
    WORK_PREVIOUS, /**< The u or the heat of the stage before the last. */
    WORK_SCRATCH,
    WORK_SINK,
    WORK_CAPACITY,
    WORK_FIELDS
} work_field;

/** What a stage reads by substep. */
typedef struct {
    double time[SUBSTEPS];
    double middle[SUBSTEPS]; /**< The time halfway from the start of the step to the state that a stage makes. */
    double gain[SUBSTEPS];   /**< The factor of the rate in that state's heat. */
    double weight[SUBSTEPS]; /**< That of the rate in the heat balance. */
    double mu[SUBSTEPS], nu[SUBSTEPS], gamma[SUBSTEPS];
} substep_tables;

typedef struct {
    const heat_problem *problem;
    const axis_order *order;
    hw_grid *grid;
    body_cells *body;
    equation form;
    fill_site site;
    axis_links links[3];
    storage stored;
    sources heated;
    surface_list surfaces;
    point_probes *points;

    hw_field *fields[WORK_FIELDS];
    hw_field *variables[VARIABLES];      /* copies, for stages, of the coordinates and the maps that laws use */
    hw_field *law_values[3 * MOST_LAWS]; /* of STAGE_LAWS, by axis and law */
    stage *stages[STAGE_KINDS];
    substep_tables tables;
    double per_capacity; /* if it is even */
    double least_share;  /* of a law's typical value, what STAGE_FACES raises it to */
    double per_trust;    /* see network_linearise */
    /** What an explicit step adds to a cell where it meets a negative law. NaN spoils a run of steps whose inner states
     *  nothing examines, so that it is taken again in shorter ones. Otherwise it is 0. */
    double tripwire;
    hw_index expected_steps;
    int account_count;
    hw_sum *increments; /**< This rank's heat by account, which the stages add to. */
} network;

/** Make u, in its initial state, and the network around it. Collective, like the rest. The arguments must outlive it,
 *  and it may not be moved. Release it after a failure too. */
hw_status network_create(body_cells *body, network *self);
void network_release(network *self);

/** Make a working field unless it exists. */
hw_status network_need(network *self, work_field which);

/** Set the inputs and the times of some substeps. */
hw_status network_prepare(network *self, const schedule *when);

/** Take the heat that the stages have added up, from all ranks, as numbers by account. */
void network_take_flows(network *self, double flows[MOST_ACCOUNTS]);

/** Put the rate at a substep in WORK_RATE, and its parts by account in `flows`. */
hw_status network_rate(network *self, hw_index substep, double flows[MOST_ACCOUNTS]);

static inline MPI_Comm network_comm(const network *self)
{
    return hw_grid_comm(self->grid);
}

/** Call `work` with batches of evaluated facets, in threads that have separate cells. Local. */
typedef void facet_work(void *context, int thread, const surface *on, const facet_batch *batch);
hw_status network_each_facet(const network *self, hw_index substep, facet_work *work, void *context);

#endif
