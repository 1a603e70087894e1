#include "diffusion/composite/cut_shares.h"

#include <math.h>
#include <stdlib.h>

/* A branch refines both halves of a slice. A few find every layer; more would only trace a slanted interface. */
enum { ROW_CELLS = 128, MOST_HALVINGS = 20, MOST_BRANCHES = 2 };

/* The error in u allowed for one slice, relative to the rise that the cell's heat causes at its mean conductivity. */
static const double tolerance = 0.01;

/* Adjacent cut halves, which are integrated in one call. */
typedef struct {
    const integrand *conductivity;
    const density *given;
    transfer *first;
    int along;
} row;

/* A slice of each half in a part of a row. Its ends are measured from the centre, in cells. */
typedef struct {
    int lo, hi, depth;
    double near, far;
    const double *to_near, *to_far, *amounts; /* the first two are resistances from the centre */
    const int *branches;                      /* taken so far to reach this slice */
} slice;

/* Restrict `request` to the slice's cells, which start at `at`, and to the depths from `near` to `far`. If `far` is 0,
 * it covers the whole cells. */
static hw_means_desc restrict_request(hw_means_desc request, const row *self, const slice *part, const hw_index at[3],
                                      double far)
{
    for (int axis = 0; axis < 3; axis++) request.hi[axis] = (request.lo[axis] = at[axis]) + 1;
    request.hi[self->along] += part->hi - part->lo - 1;
    request.stride[self->along] = request.hi[TIME] = 1;
    if (far == 0) return request;
    const int axis = self->first->half->face / 2;
    const double start = (double)at[axis] + 0.5 + (self->first->half->face % 2 ? part->near : -far);
    request.lattice.origin[axis] += start * request.lattice.spacing[axis];
    request.lattice.spacing[axis] *= far - part->near;
    request.lattice.cells[axis] = request.hi[axis] = 1;
    request.lo[axis] = 0;
    request.flags |= HW_MEANS_EACH_CELL;
    return request;
}

/* From the part's near end to `far`, or if that is 0, in the whole cells. */
static hw_status amounts_to(const row *self, const slice *part, double far, double *amounts)
{
    hw_means_desc request = restrict_request(self->given->request, self, part, self->first[part->lo].at, far);
    request.values = amounts + part->lo;
    HW_TRY(integrand_means(self->given->formula, &request, NULL));
    for (int i = part->lo; i < part->hi && far > 0; i++) amounts[i] *= far - part->near;
    if (!self->given->state) return HW_OK;
    double states[ROW_CELLS];
    request.values = states + part->lo;
    request.flags = HW_MEANS_EACH_CELL;
    request.weight = self->given->formula->given->formula;
    HW_TRY(integrand_means(self->given->state, &request, NULL));
    for (int i = part->lo; i < part->hi; i++) amounts[i] *= states[i];
    return HW_OK;
}

static hw_status resistances_to(const row *self, const slice *part, double middle, double *resistances)
{
    const hw_means_desc body = {sizeof body, geometry_lattice(self->conductivity->shape, BODY),
                                .values = resistances + part->lo};
    const slice whole = {.lo = part->lo, .hi = part->hi};
    const cut_half *half = self->first[part->lo].half;
    HW_TRY(
        integrand_series(self->conductivity, restrict_request(body, self, &whole, half->cell, middle), half->face / 2));
    for (int i = part->lo; i < part->hi; i++)
        resistances[i] = fmin(fmax(middle / resistances[i], part->to_near[i]), part->to_far[i]);
    return HW_OK;
}

static double unevenness(double first, double second)
{
    return first == second ? 0 : fabs(first - second) / (fabs(first) + fabs(second));
}

/* Advance [lo, hi) to the next run of chosen cells before `end`, if there is one. Start with `hi` at the first cell. */
static bool next_run(slice *part, const bool *chosen, int end)
{
    for (part->lo = part->hi; part->lo < end && !chosen[part->lo];) part->lo++;
    for (part->hi = part->lo; part->hi < end && chosen[part->hi];) part->hi++;
    return part->lo < end;
}

/* The midpoint rule in resistance, with adaptive bisection. It is accurate where a slice has little content or little
 * resistance, or both are uniform. Other slices are bisected. */
static hw_status refine(const row *self, const slice *part)
{
    const double middle = (part->near + part->far) / 2;
    double to_middle[ROW_CELLS], amounts[2][ROW_CELLS];
    bool bisect[2][ROW_CELLS];
    int branches[ROW_CELLS];
    HW_TRY(resistances_to(self, part, middle, to_middle));
    HW_TRY(amounts_to(self, part, middle, amounts[0]));
    for (int i = part->lo; i < part->hi; i++) {
        transfer *move = &self->first[i];
        amounts[1][i] = part->amounts[i] - amounts[0][i];
        const double ends[3] = {part->to_near[i], to_middle[i], part->to_far[i]};
        const double uneven =
            fmax(unevenness(amounts[0][i], amounts[1][i]), unevenness(ends[1] - ends[0], ends[2] - ends[1]));
        double errors[2];
        for (int side = 0; side < 2; side++) {
            errors[side] = uneven * uneven * fabs(amounts[side][i]) * (ends[side + 1] - ends[side]) / 2;
            bisect[side][i] =
                errors[side] * move->half->mean > tolerance * fabs(move->mean) && part->depth < MOST_HALVINGS;
        }
        if (part->branches[i] == MOST_BRANCHES) bisect[errors[1] < errors[0]][i] = false;
        branches[i] = part->branches[i] + (bisect[0][i] && bisect[1][i]);
        for (int side = 0; side < 2; side++)
            if (!bisect[side][i])
                move->moved += amounts[side][i] * (ends[side] + ends[side + 1]) / 2 / move->half->both;
    }
    slice halves[2] = {
        {0, part->lo, part->depth + 1, part->near, middle, part->to_near, to_middle, amounts[0], branches},
        {0, part->lo, part->depth + 1, middle, part->far, to_middle, part->to_far, amounts[1], branches}};
    for (int side = 0; side < 2; side++)
        while (next_run(&halves[side], bisect[side], part->hi)) HW_TRY(refine(self, &halves[side]));
    return HW_OK;
}

static hw_status measure_row(const row *self, int count)
{
    static const double none[ROW_CELLS];
    static const int no_branches[ROW_CELLS];
    double amounts[ROW_CELLS], own[ROW_CELLS];
    bool filled[ROW_CELLS];
    HW_TRY(amounts_to(self, &(slice){.hi = count}, 0, amounts));
    for (int i = 0; i < count; i++) {
        self->first[i].mean = amounts[i];
        self->first[i].moved = 0;
        own[i] = self->first[i].half->own;
        filled[i] = amounts[i] != 0;
    }
    for (slice part = {.far = 0.5, .to_near = none, .to_far = own, .amounts = amounts, .branches = no_branches};
         next_run(&part, filled, count);) {
        HW_TRY(amounts_to(self, &part, part.far, amounts));
        HW_TRY(refine(self, &part));
    }
    return HW_OK;
}

static int compare_transfers(const void *a, const void *b)
{
    const transfer *first = a, *second = b;
    const int face = first->half->face;
    hw_index order = face - second->half->face;
    if (order == 0) order = first->at[face / 2] - second->at[face / 2];
    return order == 0 ? geometry_compare_cells(first->at, second->at) : (order > 0) - (order < 0);
}

static bool is_beside(const transfer *first, const transfer *other, int along, int distance)
{
    bool beside = first->half->face == other->half->face;
    for (int axis = 0; axis < 3; axis++)
        beside &= other->at[axis] - first->at[axis] == (axis == along ? distance : 0) &&
                  other->half->cell[axis] - first->half->cell[axis] == (axis == along ? distance : 0);
    return beside;
}

static hw_status measure_batch(row run, const transfer *end)
{
    for (int length; run.first < end; run.first += length) {
        run.along = run.first->half->face / 2 == 0;
        for (length = 1; run.first + length < end && is_beside(run.first, run.first + length, run.along, length);)
            length++;
        HW_TRY(measure_row(&run, length));
    }
    return HW_OK;
}

hw_status cut_shares_measure(const integrand *conductivity, const density *given, transfer *transfers, hw_index count)
{
    qsort(transfers, count, sizeof *transfers, compare_transfers);
    hw_index failed = count;
#pragma omp parallel for schedule(dynamic) reduction(min : failed) num_threads(conductivity->threads)
    for (hw_index first = 0; first < count; first += ROW_CELLS) {
        const transfer *end = transfers + (first + ROW_CELLS < count ? first + ROW_CELLS : count);
        if (first < failed && measure_batch((row){conductivity, given, transfers + first, 0}, end) != HW_OK)
            failed = first;
    }
    /* Error messages are thread-local, so repeat the failed batch, if any, on the calling thread. */
    const transfer *end = transfers + (failed + ROW_CELLS < count ? failed + ROW_CELLS : count);
    return measure_batch((row){conductivity, given, transfers + failed, 0}, end);
}
