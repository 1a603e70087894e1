/* New values for levels that keep their aggregates. A coarse link is the sum of the links between its ends' members. */
#include "solve/aggregation.h"

typedef hwi_algebraic_level level;

static hw_index entry_count(const hwi_sparse_level *matrix)
{
    return matrix->first[matrix->rows / HWI_SLICE];
}

/* On the way to a level that is whole on every rank, each has added only its own members. */
static void complete(const level *fine, double *sums, hw_index count)
{
    if (fine->coarser->matrix.borders.comm == MPI_COMM_NULL) hwi_borders_total(&fine->matrix.borders, sums, (int)count);
}

void hwi_aggregation_restrict(const level *fine, int rows, const double *values, double *restrict sums)
{
    const int *aggregate = fine->aggregate;
    memset(sums, 0, fine->coarser->matrix.rows * sizeof *sums);
    for (int row = 0; row < rows; row++) sums[aggregate[row]] += values[row];
    complete(fine, sums, fine->coarser->matrix.rows);
}

static int target_of(const level *self, int row, hw_index entry)
{
    const hwi_sparse_level *coarse = &self->coarser->matrix;
    const int joined = self->aggregate[row], other = self->aggregate[self->matrix.to[entry]];
    if (other == joined) return -1;
    const int *to = coarse->to + hwi_sparse_level_entry(coarse, joined);
    int place = 0;
    while (to[(hw_index)place * HWI_SLICE] != other) place++;
    return place;
}

static void find_targets(hw_status *status, level *self)
{
    const hwi_sparse_level *fine = &self->matrix;
    self->targets = hwi_allocate(status, entry_count(fine), sizeof *self->targets);
    if (!self->targets) return;
#pragma omp parallel for schedule(static) if (fine->rows >= THREADED_CELLS)
    for (int row = 0; row < fine->rows; row++)
        for (hw_index entry = hwi_sparse_level_entry(fine, row); entry < fine->first[row / HWI_SLICE + 1];
             entry += HWI_SLICE)
            self->targets[entry] = target_of(self, row, entry);
}

static void restrict_links(const level *self)
{
    const hwi_sparse_level fine = self->matrix, *coarse = &self->coarser->matrix;
    memset(coarse->conductance, 0, entry_count(coarse) * sizeof *coarse->conductance);
    for (int row = 0; row < fine.rows; row++) {
        double *sums = coarse->conductance + hwi_sparse_level_entry(coarse, self->aggregate[row]);
        for (hw_index entry = hwi_sparse_level_entry(&fine, row); entry < fine.first[row / HWI_SLICE + 1];
             entry += HWI_SLICE)
            if (self->targets[entry] >= 0) sums[(hw_index)self->targets[entry] * HWI_SLICE] += fine.conductance[entry];
    }
    complete(self, coarse->conductance, entry_count(coarse));
}

static hw_status prepare_links(hwi_aggregation *self)
{
    if (self->finest.targets) return HW_OK;
    hw_status status = HW_OK;
    for (level *at = &self->finest; at->coarser; at = at->coarser) find_targets(&status, at);
    return hw_error_agree(self->comm, status);
}

hw_status hwi_aggregation_update(hwi_aggregation *self, const hwi_matrix *matrix, bool faces_changed)
{
    if (faces_changed) HW_TRY(prepare_links(self));
    hwi_grid_nodes_fill(&self->nodes, matrix, &self->finest.matrix, faces_changed);
    for (const level *at = &self->finest; at; at = at->coarser) {
        if (faces_changed) hwi_sparse_level_add_up_links(&at->matrix);
        if (!at->coarser) break;
        hwi_aggregation_restrict(at, at->matrix.rows, at->matrix.to_walls, at->coarser->matrix.to_walls);
        hwi_aggregation_restrict(at, at->matrix.rows, at->matrix.mass, at->coarser->matrix.mass);
        if (faces_changed) restrict_links(at);
    }
    return HW_OK;
}
