#include "solve/parts.h"

#include "solve/allocate.h"

#include <stdlib.h>

static void add_to(hwi_part_sums *total, const hwi_part_sums *term)
{
    const double_double net = hwi_wide_add(total->net, term->net);
    total->net = hwi_two_sum(net.high, net.low);
    for (int i = 0; i < HWI_PART_SIZES; i++) total->sizes[i] += term->sizes[i];
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void add_sums(void *terms, void *totals, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++) add_to((hwi_part_sums *)totals + i, (const hwi_part_sums *)terms + i);
}

hw_status hwi_parts_create(const hwi_matrix *matrix, const hwi_vector *scratch, hwi_parts *self)
{
    const int boxes = hw_box_cells(matrix->box) < THREADED_CELLS ? 1 : omp_get_max_threads();
    *self = (hwi_parts){.matrix = matrix, .boxes = boxes, .pieces = boxes, .shared_count = 1};
    MPI_Type_contiguous(sizeof(hwi_part_sums) / sizeof(double), MPI_DOUBLE, &self->sums_type);
    MPI_Type_commit(&self->sums_type);
    MPI_Op_create(add_sums, true, &self->add_sums);
    hw_status status = HW_OK;
    if (scratch)
        HW_TRY(hwi_parts_label(self, scratch));
    else
        self->shared = hwi_allocate(&status, boxes, sizeof *self->shared);
    self->sums = hwi_allocate(&status, self->pieces, sizeof *self->sums);
    self->shared_sums = hwi_allocate(&status, self->shared_count, sizeof *self->shared_sums);
    double **arrays[] = {&self->to_walls, &self->mass, &self->links, &self->amounts, &self->shares};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = hwi_allocate(&status, self->pieces, sizeof(double));
    return hw_error_agree(hw_grid_comm(matrix->grid), status);
}

void hwi_parts_release(hwi_parts *self)
{
    if (!self->matrix) return;
    MPI_Type_free(&self->sums_type);
    MPI_Op_free(&self->add_sums);
    void *arrays[] = {self->labels, self->shared, self->sums,    self->shared_sums, self->to_walls,
                      self->mass,   self->links,  self->amounts, self->shares};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
}

typedef struct {
    const hwi_parts *parts;
    const hwi_part_summation *job;
    int box;
} box_summation;

static hwi_part_sums sums_of_run(const hwi_part_summation *job, hwi_part_terms *terms, int begin, int end)
{
    hwi_part_sums run = {0};
    if (job->has_net) run.net = hwi_wide_fold(terms->high + begin, terms->low + begin, end - begin);
    for (int size = 0; size < job->sizes; size++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = begin; i < end; i++) sum += terms->sizes[size][i];
        run.sizes[size] = sum;
    }
    return run;
}

/* Lone cells end no run: their terms become 0. */
static int end_of_run(const int *labels, int begin, int count, const hwi_part_summation *job, hwi_part_terms *terms)
{
    int end = begin;
    while (end < count && (labels[end] == labels[begin] || labels[end] == HWI_LONE)) end++;
    for (int i = begin; job->has_net && i < end; i++) {
        terms->high[i] = labels[i] == HWI_LONE ? 0 : terms->high[i];
        terms->low[i] = labels[i] == HWI_LONE ? 0 : terms->low[i];
    }
    for (int size = 0; size < job->sizes; size++)
        for (int i = begin; i < end; i++) terms->sizes[size][i] = labels[i] == HWI_LONE ? 0 : terms->sizes[size][i];
    return end;
}

static void add_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const box_summation *self = context;
    const int *labels = hwi_parts_labels(self->parts, cells);
    hwi_part_terms terms;
    self->job->work(self->job->context, cells, &terms);
    int begin = 0;
    while (labels && begin < cells->count && labels[begin] == HWI_LONE) begin++;
    for (int end; begin < cells->count; begin = end) {
        end = labels ? end_of_run(labels, begin, cells->count, self->job, &terms) : cells->count;
        const hwi_part_sums run = sums_of_run(self->job, &terms, begin, end);
        add_to(&self->parts->sums[labels ? labels[begin] : self->box], &run);
    }
}

static void add_box(const hwi_parts *self, const hwi_part_summation *job, int box)
{
    spans_visit(box_for_thread(self->matrix->box, self->boxes, box), add_span, &(box_summation){self, job, box}, NULL);
}

void hwi_parts_total(const hwi_parts *self, const hwi_part_summation *job)
{
    memset(self->sums, 0, self->pieces * sizeof *self->sums);
    if (self->boxes == 1) {
        add_box(self, job, 0);
    } else {
#pragma omp parallel for schedule(static)
        for (int box = 0; box < self->boxes; box++) add_box(self, job, box);
    }
    memset(self->shared_sums, 0, self->shared_count * sizeof *self->shared_sums);
    for (int piece = 0; piece < self->pieces; piece++)
        if (self->shared[piece] >= 0) add_to(&self->shared_sums[self->shared[piece]], &self->sums[piece]);
    MPI_Allreduce(MPI_IN_PLACE, self->shared_sums, self->shared_count, self->sums_type, self->add_sums,
                  hw_grid_comm(self->matrix->grid));
    for (int piece = 0; piece < self->pieces; piece++)
        if (self->shared[piece] >= 0) self->sums[piece] = self->shared_sums[self->shared[piece]];
}

static void give_coefficients(const void *context, const span *cells, hwi_part_terms *terms)
{
    const hwi_matrix *matrix = context;
    hwi_matrix_wall_conductance(matrix, cells, terms->sizes[0]);
    memcpy(terms->sizes[1], span_in(&matrix->mass, cells), cells->count * sizeof(double));
}

static void give_links_too(const void *context, const span *cells, hwi_part_terms *terms)
{
    give_coefficients(context, cells, terms);
    hwi_matrix_links(context, cells, terms->sizes[2]);
}

void hwi_parts_measure(hwi_parts *self, bool with_links)
{
    hwi_parts_total(self, &(hwi_part_summation){with_links ? give_links_too : give_coefficients, self->matrix,
                                                .sizes = 2 + with_links});
    for (int piece = 0; piece < self->pieces; piece++) {
        self->to_walls[piece] = self->sums[piece].sizes[0];
        self->mass[piece] = self->sums[piece].sizes[1];
        if (with_links) self->links[piece] = self->sums[piece].sizes[2];
    }
}

bool hwi_parts_any_within(const hwi_parts *self, double limit)
{
    int found = false;
    for (int piece = 0; piece < self->pieces; piece++) found |= hwi_parts_row_sum(self, piece) <= limit;
    MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_LOR, hw_grid_comm(self->matrix->grid));
    return found;
}

void hwi_parts_spread(const hwi_parts *self, const span *cells, const double *by_piece, double *restrict values)
{
    const int *labels = hwi_parts_labels(self, cells);
    if (labels)
        for (int i = 0; i < cells->count; i++) values[i] = labels[i] == HWI_LONE ? 0 : by_piece[labels[i]];
    else
        for (int i = 0; i < cells->count; i++) values[i] = by_piece[0];
}

typedef struct {
    const hwi_parts *parts;
    const hw_view *x;
} addition;

static void add_amounts(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const addition *job = context;
    double *x = span_in(job->x, cells), amounts[SPAN_CELLS];
    hwi_parts_spread(job->parts, cells, job->parts->amounts, amounts);
    for (int i = 0; i < cells->count; i++) x[i] += amounts[i];
}

void hwi_parts_add_amounts(const hwi_parts *self, const hw_view *x)
{
    spans_each(self->matrix->box, add_amounts, &(addition){self, x});
}

void hwi_parts_find_cell(const hwi_parts *self, int piece, hw_index cell[3])
{
    const hw_box box = self->matrix->box;
    hw_index number = 0;
    while (self->labels && self->labels[number] != piece) number++;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index width = box.hi[axis] - box.lo[axis];
        cell[axis] = self->labels ? box.lo[axis] + number % width : 0;
        if (self->labels) number /= width;
    }
}
