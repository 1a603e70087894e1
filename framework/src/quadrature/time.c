/* How an expression changes with time: its range, and the times at which it jumps. */
#include "quadrature/extent.h"
#include "quadrature/survey.h"

enum { MOST_DEPTH = 600 };

/* The effort allowed between two breaks. */
static const int64_t break_effort = 100000000;

hw_status hw_quadrature_range(hw_quadrature *quadrature, const hw_lattice *lattice, double range[2])
{
    hwi_workspace *work = hwi_workspace_take(quadrature, 0, lattice, quadrature->graph->count);
    hwi_interval found = {range[0], range[1]};
    if (work) hwi_extent_range(work, quadrature->graph, &found);
    range[0] = found.lo;
    range[1] = found.hi;
    return hwi_workspace_status(work);
}

typedef struct {
    hwi_workspace *work;
    int (*found)(void *context, double time);
    void *context;
    bool done, failed;
} break_search;

static void find_breaks(break_search *self, const hwi_graph *graph, const hwi_region *box, int depth)
{
    hwi_survey survey;
    hwi_survey_take(self->work, graph, box, 1U << HWI_TIME_AXIS, 0, &survey);
    if (survey.cut_axis >= 0 && (self->work->effort > break_effort || depth == MOST_DEPTH))
        self->done = self->failed = true;
    for (int side = 0; side < 2 && survey.cut_axis >= 0 && !self->done; side++) {
        const hwi_region half = hwi_region_half(*box, HWI_TIME_AXIS, survey.cut_at, side);
        find_breaks(self, &survey.graph, &half, depth + 1);
        if (side == 1 || self->done || !survey.cut_is_plane) continue;
        self->done = self->found(self->context, survey.cut_at);
        self->work->effort = 0;
    }
    hwi_survey_release(&survey);
}

hw_status hw_quadrature_breaks(hw_quadrature *quadrature, const hw_lattice *lattice,
                               int (*found)(void *context, double time), void *context)
{
    const hwi_region whole = hwi_lattice_whole(lattice);
    break_search self = {hwi_workspace_take(quadrature, 0, lattice, quadrature->graph->count), .found = found,
                         .context = context};
    if (self.work) find_breaks(&self, quadrature->graph, &whole, 0);
    HW_TRY(hwi_workspace_status(self.work));
    return self.failed ? hw_error_set(HW_ERR_FAILED, "the expression's jumps in time cannot be told apart.") : HW_OK;
}
