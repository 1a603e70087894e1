/* The links between neighbouring cells, per volume of the equal cells, in the form that the equation gives them.
 *
 * A link's resistance is that of composite/conductivity.h for the reference conductivity, so thin layers count as they
 * do in a linear box. It is then split between the two half cells and among the phases, which gives each part its true
 * length and its law. */
#ifndef SOLVERS_DIFFUSION_NETWORK_LINKS_H
#define SOLVERS_DIFFUSION_NETWORK_LINKS_H

#include "diffusion/network/conductor.h"
#include "diffusion/outline/contacts.h"

/** Of the low faces along one axis. With a law, a conductance is half of what its mean between the cells multiplies,
 *  and a resistance twice what that divides, so that the two cells' values need only be added. */
typedef struct {
    double uniform;
    /** The conductances; or the constant resistances, and for each law those of the low cells and of the high ones. A
     *  law that is not local has their sum, and NULL. */
    hw_field *fields[LINK_FIELDS];
    double typical[MOST_LAWS];
} axis_links;

/** What is needed only until the walls and the probes are known too. It starts as zeros. */
typedef struct {
    conductor conductors[3];
    contact_map contacts;
    hw_view faces[3]; /**< As from conductivity_integrate; no data where the reference is a constant. */
} conduction_survey;

/** `u` is the initial state. `cuts` stays NULL if there are none. Collective, like the next. Release the results after
 * a failure too. */
hw_status links_survey(const equation *form, const body_cells *body, hw_field *u, conduction_survey *survey,
                       cut_cells **cuts);
hw_status links_create(const conduction_survey *survey, axis_links links[3]);

void links_release_survey(conduction_survey *survey);
void links_release(axis_links links[3]);

/** A field for the conductances across a stored axis, as hw_multigrid takes them. Collective. */
hw_status links_create_field(hw_grid *grid, int stored, hw_field **field);

#endif
