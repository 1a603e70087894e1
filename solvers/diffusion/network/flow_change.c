#include "diffusion/network/flow_change.h"

#include "program/allocate.h"

#include <stdlib.h>

enum { GROSS = MOST_ACCOUNTS, ENTRIES };

typedef struct {
    hw_view correction;
    double *changes; /* by thread and entry */
} wall_changes;

static void add_facets(void *context, int thread, const surface *on, const facet_batch *batch)
{
    const wall_changes *job = context;
    double *changes = job->changes + thread * ENTRIES;
    for (int i = 0; i < batch->count; i++) {
        const double change = -greater(batch->sink[i], 0) * *view_at(&job->correction, batch_facet(on, batch, i)->cell);
        changes[on->account] += change;
        changes[GROSS] += fabs(change);
    }
}

/* The fields are the correction and the sink. */
static void add_sinks(const void *context, const row *next)
{
    (void)context;
    for (int i = 0; i < next->cells.count; i++) *next->sums -= next->values[0][i] * next->values[1][i];
}

hw_status flow_change_add(const network *net, hw_index substep, hw_field *correction, double flows[MOST_ACCOUNTS],
                          double *gross)
{
    const int threads = omp_get_max_threads();
    wall_changes job = {.changes = allocate(threads * ENTRIES, sizeof(double))};
    hw_status status = axis_order_map(net->order, correction, HW_READ, &job.correction);
    if (status == HW_OK) status = network_each_facet(net, substep, add_facets, &job);
    hw_field_unmap(correction);
    for (int place = ENTRIES; place < threads * ENTRIES; place++) job.changes[place % ENTRIES] += job.changes[place];
    MPI_Allreduce(MPI_IN_PLACE, job.changes, ENTRIES, MPI_DOUBLE, MPI_SUM, network_comm(net));
    double walls = 0;
    for (int account = 0; account < net->account_count; account++) {
        flows[account] += job.changes[account];
        walls += job.changes[account];
    }
    *gross = job.changes[GROSS];
    free(job.changes);
    if (status != HW_OK || !net->form.heats_by_state) return status;
    row_totals found;
    HW_TRY(rows_each(&(row_pass){net->order, add_sinks, .fields = {correction, net->fields[WORK_SINK]}}, &found));
    flows[INFLOW_SOURCE] += *found.sums - walls;
    return HW_OK;
}
