#include "solve/sparse.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

void hwi_sparse_allocate(hw_status *status, int nodes, hw_index links, hwi_sparse *self)
{
    self->nodes = nodes;
    self->first = hwi_allocate(status, nodes + 1, sizeof *self->first);
    self->to = hwi_allocate(status, links, sizeof *self->to);
    self->conductance = hwi_allocate(status, links, sizeof *self->conductance);
    self->to_walls = hwi_allocate(status, nodes, sizeof *self->to_walls);
}

void hwi_sparse_release(hwi_sparse *self)
{
    free(self->first);
    free(self->to);
    free(self->conductance);
    free(self->to_walls);
    hwi_borders_release(&self->borders);
    *self = (hwi_sparse){.borders = self->borders};
}

/* Contraction. Each thread takes a run of aggregates, and has room for all their members' links and one more. */

enum { MOST_RUNS = 8, RUN_NODES = 8192 };

/* Nodes are counted from 1 in the lists, so that 0 ends one. */
typedef struct {
    const hwi_sparse *fine, *coarse;
    const int *aggregate;
    int runs;
    int *head, *next;               /* lists of each aggregate's members */
    hw_index starts[MOST_RUNS + 1]; /* of each run's room */
    hw_index *ends[MOST_RUNS];      /* for each run, just after its latest link to each coarse node */
} contraction;

static int first_of_run(const contraction *job, int run)
{
    return (int)hwi_share(job->coarse->nodes, job->runs, run);
}

static void list_members(contraction *job)
{
    const hwi_sparse *fine = job->fine;
    hw_index *room = job->coarse->first + 1;
    for (int node = fine->nodes; node-- > 0;) {
        const int joined = job->aggregate[node];
        job->next[node] = job->head[joined];
        job->head[joined] = node + 1;
        room[joined] += fine->first[node + 1] - fine->first[node];
        job->coarse->to_walls[joined] += fine->to_walls[node];
    }
    for (int run = 0; run < job->runs; run++) {
        hw_index total = job->starts[run] + 1;
        for (int joined = first_of_run(job, run), end = first_of_run(job, run + 1); joined < end; joined++)
            total += room[joined];
        job->starts[run + 1] = total;
    }
}

/* Whether a link is new cannot be predicted, so there is no branch on it. Those within an aggregate go to the spare
 * place at the end of the run's room. */
static void merge_links(const contraction *job, int run)
{
    const hwi_sparse fine = *job->fine, self = *job->coarse;
    hw_index *ends = job->ends[run], links = job->starts[run];
    for (int joined = first_of_run(job, run), end = first_of_run(job, run + 1); joined < end; joined++) {
        const hw_index first = links;
        ends[joined] = job->starts[run + 1];
        for (int node = job->head[joined] - 1; node >= 0; node = job->next[node] - 1)
            for (hw_index link = fine.first[node], last = fine.first[node + 1]; link < last; link++) {
                const int other = job->aggregate[fine.to[link]];
                const hw_index known = ends[other], is_new = known <= first;
                self.conductance[links] = 0; /* a new page that is read before it is written faults twice */
                links += is_new;
                const hw_index place = (ends[other] = known + (-is_new & (links - known))) - 1;
                self.to[place] = other;
                self.conductance[place] += fine.conductance[link];
            }
        ends[joined] = 0;
        self.first[joined + 1] = links;
    }
}

static void close_gaps(const contraction *job)
{
    const hwi_sparse *self = job->coarse;
    for (int run = 1; run < job->runs; run++) {
        const int begin = first_of_run(job, run), end = first_of_run(job, run + 1);
        const hw_index from = job->starts[run], to = self->first[begin], count = self->first[end] - from;
        memmove(self->to + to, self->to + from, count * sizeof *self->to);
        memmove(self->conductance + to, self->conductance + from, count * sizeof *self->conductance);
        for (int node = begin; node < end; node++) self->first[node + 1] -= from - to;
    }
}

hw_status hwi_sparse_contract(const hwi_sparse *fine, int *aggregate, int aggregates, hwi_sparse *self)
{
    HW_TRY(hwi_borders_contract(&fine->borders, fine->nodes, aggregate, aggregates, &self->borders));
    const int runs = (int)hwi_clamp(aggregates / RUN_NODES, 1, hwi_min(omp_get_max_threads(), MOST_RUNS));
    contraction job = {fine, self, aggregate, .runs = runs};
    hw_status status = HW_OK;
    hwi_sparse_allocate(&status, aggregates, fine->first[fine->nodes] + runs, self);
    job.head = hwi_allocate(&status, aggregates, sizeof *job.head);
    job.next = hwi_allocate(&status, fine->nodes, sizeof *job.next);
    for (int run = 0; run < runs; run++)
        job.ends[run] = hwi_allocate(&status, aggregates + self->borders.ghosts, sizeof(hw_index));
    if (status == HW_OK) {
        list_members(&job);
#pragma omp parallel for schedule(static) if (runs > 1)
        for (int run = 0; run < runs; run++) merge_links(&job, run);
        close_gaps(&job);
    }
    free(job.head);
    free(job.next);
    for (int run = 0; run < runs; run++) free(job.ends[run]);
    return hwi_agree(fine->borders.comm, status);
}

/* Gathering */

/* How many of something each rank has, and where they start in the whole matrix. */
typedef struct {
    int *counts, *starts;
} distribution;

static void gather_entries(const hwi_sparse *part, distribution nodes, distribution links, double *numbers,
                           const hwi_sparse *self)
{
    const MPI_Comm comm = part->borders.comm;
    int rank;
    MPI_Comm_rank(comm, &rank);
    const int first_node = nodes.starts[rank], first_link = links.starts[rank], own_links = links.counts[rank];
    for (int node = 0; node < part->nodes; node++) {
        numbers[node] = first_node + node;
        self->first[first_node + node + 1] = first_link + part->first[node + 1];
    }
    hwi_borders_exchange(&part->borders, part->nodes, numbers);
    for (int link = 0; link < own_links; link++) self->to[first_link + link] = (int)numbers[part->to[link]];
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT64_T, self->first + 1, nodes.counts, nodes.starts, MPI_INT64_T, comm);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, self->to, links.counts, links.starts, MPI_INT, comm);
    MPI_Allgatherv(part->conductance, own_links, MPI_DOUBLE, self->conductance, links.counts, links.starts, MPI_DOUBLE,
                   comm);
    MPI_Allgatherv(part->to_walls, part->nodes, MPI_DOUBLE, self->to_walls, nodes.counts, nodes.starts, MPI_DOUBLE,
                   comm);
}

hw_status hwi_sparse_gather(const hwi_sparse *part, double *numbers, hwi_sparse *self)
{
    const MPI_Comm comm = part->borders.comm;
    int ranks;
    MPI_Comm_size(comm, &ranks);
    hw_status status = HW_OK;
    *self = (hwi_sparse){.borders.comm = MPI_COMM_NULL};
    int *tables = hwi_allocate(&status, 4 * ranks, sizeof *tables);
    status = hw_error_agree(comm, status);
    if (status == HW_OK) {
        const distribution nodes = {tables, tables + ranks}, links = {tables + 2 * ranks, tables + 3 * ranks};
        const int all_nodes = hwi_gather_counts(comm, part->nodes, nodes.counts, nodes.starts);
        const int all_links = hwi_gather_counts(comm, (int)part->first[part->nodes], links.counts, links.starts);
        hwi_sparse_allocate(&status, all_nodes, all_links, self);
        status = hw_error_agree(comm, status);
        if (status == HW_OK) gather_entries(part, nodes, links, numbers, self);
    }
    free(tables);
    return status;
}
