#include "solve/singular.h"

#include <limits.h>

/* Inert cells */

typedef struct {
    const hwi_matrix *matrix;
    const hw_view *to, *from;
    bool clears;
} live_copy;

static void copy_live_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const live_copy *job = context;
    const double *from = span_in(job->from, cells);
    double *to = span_in(job->to, cells), diagonal[SPAN_CELLS];
    hwi_matrix_diagonal(job->matrix, cells, diagonal);
    const bool clears = job->clears;
#pragma omp simd
    for (int i = 0; i < cells->count; i++) {
        const double given = from[i], old = to[i];
        to[i] = diagonal[i] > 0 ? given : clears ? 0 : old;
    }
}

void hwi_copy_live_cells(const hwi_parts *parts, const hw_view *to, const hw_view *from, bool clears)
{
    if (parts->labels)
        spans_each(to->owned, copy_live_span, &(live_copy){parts->matrix, to, from, clears});
    else if (to != from)
        view_copy(to, from);
}

typedef struct {
    const hwi_matrix *matrix;
    const hw_view *b;
    hw_solve_report *first;
} load_search;

static bool comes_before(const hw_index cell[3], const hw_index other[3])
{
    const int axis = cell[2] != other[2] ? 2 : cell[1] != other[1];
    return cell[axis] < other[axis];
}

static void search_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const load_search *job = context;
    const double *b = span_in(job->b, cells);
    double diagonal[SPAN_CELLS];
    hwi_matrix_diagonal(job->matrix, cells, diagonal);
    int i = 0;
    while (i < cells->count && (diagonal[i] > 0 || !(fabs(b[i]) > 0))) i++;
    if (i == cells->count) return;
    const hw_solve_report found = {
        .net_input = b[i], .gross_input = fabs(b[i]), .cell = {cells->at[0] + i, cells->at[1], cells->at[2]}};
#pragma omp critical
    if (job->first->gross_input == 0 || comes_before(found.cell, job->first->cell)) *job->first = found;
}

bool hwi_report_loaded_cell(const hwi_parts *parts, const hw_view *b, hw_solve_report *report)
{
    const MPI_Comm comm = hw_grid_comm(parts->matrix->grid);
    hw_solve_report first = {0};
    if (parts->labels) spans_each(b->owned, search_span, &(load_search){parts->matrix, b, &first});
    int finder;
    MPI_Comm_rank(comm, &finder);
    if (first.gross_input == 0) finder = INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &finder, 1, MPI_INT, MPI_MIN, comm);
    if (finder == INT_MAX) return false;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, finder, comm);
    *report = first;
    return true;
}

/* The inputs of floating parts */

typedef struct {
    const hwi_parts *parts;
    const hw_view *b, *flux_sizes;
} inputs;

static void give_inputs(const void *context, const span *cells, hwi_part_terms *terms)
{
    const inputs *job = context;
    const double *b = span_in(job->b, cells);
    for (int i = 0; i < cells->count; i++) {
        terms->high[i] = b[i];
        terms->low[i] = 0;
        terms->sizes[0][i] = fabs(b[i]);
    }
    if (job->flux_sizes) memcpy(terms->sizes[1], span_in(job->flux_sizes, cells), cells->count * sizeof *b);
}

void hwi_total_inputs(const hwi_parts *parts, const hw_view *b, const hw_view *flux_sizes)
{
    hwi_parts_total(parts, &(hwi_part_summation){give_inputs, &(inputs){parts, b, flux_sizes}, true, 1 + !!flux_sizes});
}

double hwi_floating_shares(const hwi_parts *parts)
{
    double largest = 0;
    for (int piece = 0; piece < parts->pieces; piece++) {
        const hwi_part_sums *sums = &parts->sums[piece];
        const bool is_loaded = hwi_parts_row_sum(parts, piece) == 0 && sums->sizes[0] > 0 && isfinite(sums->sizes[0]);
        parts->shares[piece] = is_loaded ? sums->net.high / sums->sizes[0] : 0;
        if (is_loaded) largest = fmax(largest, sums->sizes[0]);
    }
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, hw_grid_comm(parts->matrix->grid));
    return largest;
}

/* Each input gives up the same share of its size. A uniform sink would act where no input does, and in a poor conductor
 * it would swamp the solution. */
void hwi_trim_inputs(const hwi_parts *parts, const span *cells, const double *shares, const double *b, double *trimmed)
{
    double share[SPAN_CELLS];
    hwi_parts_spread(parts, cells, shares, share);
    for (int i = 0; i < cells->count; i++) trimmed[i] -= share[i] * fabs(b[i]);
}

static void trim_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const inputs *job = context;
    double *b = span_in(job->b, cells);
    hwi_trim_inputs(job->parts, cells, job->parts->shares, b, b);
}

void hwi_trim_all_inputs(const hwi_parts *parts, const hw_view *b)
{
    spans_each(b->owned, trim_span, &(inputs){parts, b, NULL});
}

void hwi_report_worst_part(const hwi_parts *parts, hw_solve_report *report)
{
    const MPI_Comm comm = hw_grid_comm(parts->matrix->grid);
    struct {
        double share;
        int rank;
    } worst = {0, 0};
    int rank, chosen = 0;
    MPI_Comm_rank(comm, &rank);
    for (int piece = 0; piece < parts->pieces; piece++) {
        const hwi_part_sums *sums = &parts->sums[piece];
        const double share = fabs(sums->net.high) / fmax(sums->sizes[0], sums->sizes[1]);
        if (hwi_parts_row_sum(parts, piece) > 0 || !(share > worst.share)) continue;
        worst.share = share;
        chosen = piece;
    }
    worst.rank = rank;
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC, comm);
    if (worst.share == 0) return;
    if (worst.rank == rank) {
        const hwi_part_sums *sums = &parts->sums[chosen];
        report->net_input = sums->net.high;
        report->gross_input = fmax(fmax(sums->sizes[0], sums->sizes[1]), fabs(sums->net.high));
        hwi_parts_find_cell(parts, chosen, report->cell);
    }
    MPI_Bcast(report, sizeof *report, MPI_BYTE, worst.rank, comm);
}

/* The means of floating parts */

typedef struct {
    const hw_view *volumes, *wanted, *found;
} means;

static void give_differences(const void *context, const span *cells, hwi_part_terms *terms)
{
    const means *job = context;
    const double *volumes = span_in(job->volumes, cells), *found = span_in(job->found, cells);
    const double *wanted = job->wanted ? span_in(job->wanted, cells) : hwi_zeros;
    for (int i = 0; i < cells->count; i++) {
        const double_double difference = hwi_two_sum(volumes[i] * wanted[i], -(volumes[i] * found[i]));
        terms->high[i] = difference.high;
        terms->low[i] = difference.low;
        terms->sizes[0][i] = volumes[i];
    }
}

bool hwi_match_means(const hwi_assembly *equations, const hw_view *wanted, const hw_view *x)
{
    const hwi_parts *parts = &equations->parts;
    hwi_parts_total(parts, &(hwi_part_summation){give_differences, &(means){&equations->volumes, wanted, x}, true, 1});
    int is_finite = true;
    for (int piece = 0; piece < parts->pieces; piece++) {
        const hwi_part_sums *sums = &parts->sums[piece];
        const bool has_mean = hwi_parts_row_sum(parts, piece) == 0 && sums->sizes[0] > 0;
        parts->amounts[piece] = has_mean ? sums->net.high / sums->sizes[0] : 0;
        is_finite &= isfinite(parts->amounts[piece]) != 0;
    }
    hwi_parts_add_amounts(parts, x);
    MPI_Allreduce(MPI_IN_PLACE, &is_finite, 1, MPI_INT, MPI_LAND, hw_grid_comm(parts->matrix->grid));
    return is_finite;
}
