#include "solve/extended.h"

#include "solve/double_double.h"

#include <halowave/sum.h>
#include <math.h>
#include <omp.h>
#include <string.h>

hw_status hwi_extended_extend(hwi_extended *self)
{
    hwi_vector *term = &self->terms[self->count++];
    if (!term->field) {
        hw_grid *grid = hw_field_grid(self->terms[0].field);
        const double bytes = (double)hw_box_cells(hw_grid_owned(grid)) * sizeof(double);
        HW_TRY(hw_memory_check(hw_grid_comm(grid), bytes, "a solution in extended precision"));
        HW_TRY(hwi_vector_create(grid, "further digits", term));
    }
    view_copy(&term->view, NULL);
    return HW_OK;
}

void hwi_extended_release(hwi_extended *self)
{
    for (int term = 1; term < HWI_MOST_TERMS; term++) hwi_vector_destroy(&self->terms[term]);
}

/* Each pass leaves the sum as it is, and settles one more term. */
static void normalise_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_extended *self = context;
    for (int pass = 1; pass < self->count; pass++)
        for (int term = self->count - 1; term > 0; term--) {
            double *high = span_in(&self->terms[term - 1].view, cells), *low = span_in(&self->terms[term].view, cells);
            for (int i = 0; i < cells->count; i++) {
                const double_double sum = hwi_two_sum(high[i], low[i]);
                high[i] = sum.high;
                low[i] = sum.low;
            }
        }
}

hw_status hwi_extended_normalise(const hwi_extended *self)
{
    if (self->count > 1) spans_each(self->terms[0].view.owned, normalise_span, self);
    for (int term = 0; term < self->count; term++) HW_TRY(hwi_vector_exchange(&self->terms[term], HW_STAR));
    return HW_OK;
}

/* heat = b - (shift * mass + own_sink) * x: what each cell must conduct away. */
static void find_heat(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, const hw_view *b,
                      double *heat)
{
    const double *mass = span_in(&matrix->mass, cells), *left = b ? span_in(b, cells) : hwi_zeros,
                 shift = matrix->shift;
    const double *sink = matrix->own_sink.data ? span_in(&matrix->own_sink, cells) : hwi_zeros;
    for (int term = 0; term < self->count; term++, left = heat) {
        const double *x = span_in(&self->terms[term].view, cells);
#pragma omp simd
        for (int i = 0; i < cells->count; i++) heat[i] = left[i] - (shift * mass[i] + sink[i]) * x[i];
    }
}

static bool is_side(const hwi_extended *self, int face)
{
    return self->sides[face].data;
}

static bool conducts(const hwi_extended *self, const hwi_matrix *matrix, int face)
{
    return face < 2 * matrix->shape.dimensions || is_side(self, face);
}

/* A double_double for each cell of a span. */
typedef struct {
    double high[SPAN_CELLS], low[SPAN_CELLS];
} wide_span;

/* One face of a span's cells, and the terms of x on its two sides. */
typedef struct {
    int count, terms;
    const double *conductance, *here[HWI_MOST_TERMS], *beyond[HWI_MOST_TERMS];
} face_terms;

HW_INLINE void add_flows(face_terms across, int terms, double *restrict high, double *restrict low)
{
#pragma omp simd
    for (int i = 0; i < across.count; i++) {
        double_double rise = hwi_two_sum(across.beyond[0][i], -across.here[0][i]);
        if (terms > 1) rise = hwi_wide_add(rise, hwi_two_sum(across.beyond[1][i], -across.here[1][i]));
        if (terms > 2) rise = hwi_wide_add(rise, hwi_two_sum(across.beyond[2][i], -across.here[2][i]));
        const double conductance = across.conductance[i], flow = conductance * rise.high;
        const double lost = fma(conductance, rise.high, -flow) + conductance * rise.low;
        const double_double total = hwi_wide_add((double_double){high[i], low[i]}, (double_double){flow, lost});
        high[i] = total.high;
        low[i] = total.low;
    }
}

HW_INLINE void add_flows_portable(const face_terms *across, double *high, double *low)
{
    _Static_assert(HWI_MOST_TERMS == 3, "each count of terms needs a loop");
    if (across->terms == 1) add_flows(*across, 1, high, low);
    if (across->terms == 2) add_flows(*across, 2, high, low);
    if (across->terms == 3) add_flows(*across, 3, high, low);
}

/* Here fma is an instruction and not a call. The bits are the same. */
HW_TARGET_AVX2 static void add_flows_avx2(const face_terms *across, double *high, double *low)
{
    add_flows_portable(across, high, low);
}

/* Add to each cell's total what flows in through one of its faces. */
static void add_inflows(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, int face, double *high,
                        double *low)
{
    face_terms across = {cells->count, self->count, hwi_matrix_faces(matrix, cells, face), {0}, {0}};
    for (int term = 0; term < self->count; term++) {
        const hw_view *view = &self->terms[term].view;
        across.here[term] = span_in(view, cells);
        if (is_side(self, face))
            across.beyond[term] = term == 0 ? span_in(&self->sides[face], cells) : hwi_zeros;
        else
            across.beyond[term] = across.here[term] + (face % 2 ? 1 : -1) * view->stride[face / 2];
    }
    if (matrix->isa == HW_ISA_PORTABLE)
        add_flows_portable(&across, high, low);
    else
        add_flows_avx2(&across, high, low);
}

void hwi_extended_net_input(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, const hw_view *b,
                            double *high, double *low)
{
    find_heat(self, matrix, cells, b, high);
    memset(low, 0, cells->count * sizeof *low);
    for (int face = 0; face < 6; face++) {
        if (!conducts(self, matrix, face)) continue;
        const span beside = is_side(self, face) ? *cells : hwi_span_beside_wall(matrix, cells, face);
        const hw_index first = beside.at[0] - cells->at[0];
        if (beside.count > 0) add_inflows(self, matrix, &beside, face, high + first, low + first);
    }
}

void hwi_extended_inflow(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, double *inflow)
{
    hwi_matrix_inflow(matrix, cells, &self->terms[0].view, inflow);
    for (int face = 0; face < 6; face++) {
        if (!is_side(self, face)) continue;
        const double *conductance = hwi_matrix_faces(matrix, cells, face), *wall = span_in(&self->sides[face], cells);
        for (int i = 0; i < cells->count; i++) inflow[i] += conductance[i] * wall[i];
    }
}

/* The sides are taken out of the sink, so that their flows too come from differences. */
static void residual_of_one_term(const hwi_extended *self, const hwi_matrix *matrix, const span *cells,
                                 const hw_view *b, double *restrict residual)
{
    hwi_matrix without_sides = *matrix;
    without_sides.sink = matrix->own_sink;
    hwi_matrix_residual(&without_sides, cells, &self->terms[0].view, b, residual);
    const double *x = span_in(&self->terms[0].view, cells);
    for (int face = 0; face < 6; face++) {
        if (!is_side(self, face)) continue;
        const double *conductance = hwi_matrix_faces(matrix, cells, face), *wall = span_in(&self->sides[face], cells);
        for (int i = 0; i < cells->count; i++) residual[i] += conductance[i] * (wall[i] - x[i]);
    }
}

void hwi_extended_residual(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, const hw_view *b,
                           double *residual)
{
    if (self->count == 1) {
        residual_of_one_term(self, matrix, cells, b, residual);
        return;
    }
    wide_span totals;
    find_heat(self, matrix, cells, b, totals.high);
    memset(totals.low, 0, cells->count * sizeof *totals.low);
    for (int face = 0; face < 6; face++)
        if (conducts(self, matrix, face)) add_inflows(self, matrix, cells, face, totals.high, totals.low);
    for (int i = 0; i < cells->count; i++) residual[i] = totals.high[i] + totals.low[i];
}

/* One thread's part of the flow through a wall. */
typedef struct {
    double_double net;
    double gross;
} wall_sum;

typedef struct {
    const hwi_extended *x;
    const hwi_matrix *matrix;
    int face;
    wall_sum *sum;
} wall_arguments;

static void measure_wall(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const wall_arguments *job = context;
    wide_span flows;
    memset(flows.high, 0, cells->count * sizeof *flows.high);
    memset(flows.low, 0, cells->count * sizeof *flows.low);
    add_inflows(job->x, job->matrix, cells, job->face, flows.high, flows.low);
    double gross = 0;
#pragma omp simd reduction(+ : gross)
    for (int i = 0; i < cells->count; i++) gross += fabs(flows.high[i] + flows.low[i]);
    const double_double net = hwi_wide_add(job->sum->net, hwi_wide_fold(flows.high, flows.low, cells->count));
    *job->sum = (wall_sum){hwi_two_sum(net.high, net.low), job->sum->gross + gross};
}

/* The threads' parts are added exactly, so their order does not matter. */
static void add_wall(const hwi_extended *self, const hwi_matrix *matrix, int face, hw_box cells, hw_sum *net,
                     hw_sum *gross)
{
    wall_sum own = {{0, 0}, 0};
    spans_visit(cells, measure_wall, &(wall_arguments){self, matrix, face, &own}, NULL);
#pragma omp critical(hwi_extended_flows)
    {
        hw_sum_add(net, (const double[]){own.net.high, own.net.low}, 2);
        hw_sum_add(gross, &own.gross, 1);
    }
}

hwi_wall_flows hwi_extended_flows(const hwi_extended *self, const hwi_matrix *matrix)
{
    hw_sum totals[1 + 6] = {0}, *gross = totals, *nets = totals + 1;
    int faces = 0;
    for (int face = 0; face < 6; face++) {
        if (!conducts(self, matrix, face)) continue;
        faces = face + 1;
        const hw_box cells = hwi_cells_beside_wall(matrix->grid, face);
        if (hw_box_cells(cells) < THREADED_CELLS) {
            add_wall(self, matrix, face, cells, &nets[face], gross);
            continue;
        }
#pragma omp parallel
        add_wall(self, matrix, face, box_for_thread(cells, omp_get_num_threads(), omp_get_thread_num()), &nets[face],
                 gross);
    }
    hw_sum_reduce(hw_grid_comm(matrix->grid), totals, 1 + faces);
    hwi_wall_flows flows = {.gross = hw_sum_value(gross)};
    for (int face = 0; face < faces; face++) flows.net[face] = hw_sum_value(&nets[face]);
    return flows;
}
