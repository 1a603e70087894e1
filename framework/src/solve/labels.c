/* Connected components by union-find: within each thread's box, and then on every rank for the pieces that touch across
 * boxes. A root is the least member of its set, so a parent always comes before its children. */
#include "solve/parts.h"

#include "solve/allocate.h"

#include <limits.h>
#include <stdlib.h>

static int root_of(int *parents, int member)
{
    while (parents[member] != member) member = parents[member] = parents[parents[member]];
    return member;
}

static void unite(int *parents, int one, int other)
{
    one = root_of(parents, one);
    other = root_of(parents, other);
    parents[hwi_max(one, other)] = (int)hwi_min(one, other);
}

/* Replace a member's parent with the number of its set, once that has been done for all before it. */
static void number_set(int *parents, int member, int *sets)
{
    parents[member] = parents[member] == member ? (*sets)++ : parents[parents[member]];
}

/* Within a box */

typedef struct {
    const hwi_parts *parts;
    hw_box box;
    int *pieces; /* those numbered so far */
} box_labelling;

static void unite_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const box_labelling *job = context;
    const hwi_matrix *matrix = job->parts->matrix;
    int *parents = job->parts->labels;
    const int first = (int)hwi_cell_number(matrix->box, cells->at);
    double links[SPAN_CELLS];
    hwi_matrix_links(matrix, cells, links);
    const double *faces = hwi_matrix_faces(matrix, cells, HW_XMIN);
    for (int i = 0; i < cells->count; i++) {
        const bool continues = faces[i] > 0 && cells->at[0] + i > job->box.lo[0];
        parents[first + i] = continues ? parents[first + i - 1] : links[i] > 0 ? first + i : HWI_LONE;
    }
    for (int axis = 1, stride = 1; axis < matrix->shape.dimensions; axis++) {
        stride *= (int)(matrix->box.hi[axis - 1] - matrix->box.lo[axis - 1]);
        if (cells->at[axis] == job->box.lo[axis]) continue;
        const double *across = hwi_matrix_faces(matrix, cells, 2 * axis);
        const double *beside = faces - (axis == 1 ? matrix->faces[0].stride[1] : matrix->faces[0].stride[2]);
        for (int i = 0; i < cells->count; i++) {
            const bool is_known = i > 0 && across[i - 1] > 0 && faces[i] > 0 && beside[i] > 0;
            if (across[i] > 0 && !is_known) unite(parents, first + i, first + i - stride);
        }
    }
}

static void count_roots(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const box_labelling *job = context;
    const int *parents = job->parts->labels, first = (int)hwi_cell_number(job->parts->matrix->box, cells->at);
    int roots = 0;
    for (int cell = first; cell < first + cells->count; cell++) roots += parents[cell] == cell;
    *job->pieces += roots;
}

static void number_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const box_labelling *job = context;
    int *parents = job->parts->labels;
    const int first = (int)hwi_cell_number(job->parts->matrix->box, cells->at);
    for (int cell = first; cell < first + cells->count; cell++)
        if (parents[cell] != HWI_LONE) number_set(parents, cell, job->pieces);
}

static hw_box box_of(const hwi_parts *self, int box)
{
    return box_for_thread(self->matrix->box, self->boxes, box);
}

static void label_boxes(hwi_parts *self)
{
    int starts[self->boxes + 1];
#pragma omp parallel for schedule(static) if (self->boxes > 1)
    for (int box = 0; box < self->boxes; box++) {
        int roots = 0;
        const box_labelling job = {self, box_of(self, box), &roots};
        spans_visit(job.box, unite_span, &job, NULL);
        spans_visit(job.box, count_roots, &job, NULL);
        starts[box + 1] = roots;
    }
    starts[0] = 0;
    for (int box = 0; box < self->boxes; box++) starts[box + 1] += starts[box];
    self->pieces = starts[self->boxes];
#pragma omp parallel for schedule(static) if (self->boxes > 1)
    for (int box = 0; box < self->boxes; box++) {
        int next = starts[box];
        spans_visit(box_of(self, box), number_span, &(box_labelling){self, .pieces = &next}, NULL);
    }
}

/* Across boxes */

/* The numbers, over all ranks, of two pieces that touch. */
typedef struct {
    int64_t ends[2];
} contact;

typedef struct {
    const hwi_parts *parts;
    const hw_view *numbers;
    int64_t first; /* the number of this rank's first piece */
    int axis;
    contact *contacts;
    int *count;
} contact_search;

static void write_numbers(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const contact_search *job = context;
    const int *labels = hwi_parts_labels(job->parts, cells);
    double *numbers = span_in(job->numbers, cells);
    for (int i = 0; i < cells->count; i++) numbers[i] = (double)(job->first + labels[i]);
}

static void list_contacts(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const contact_search *job = context;
    const double *faces = hwi_matrix_faces(job->parts->matrix, cells, 2 * job->axis);
    const double *own = span_in(job->numbers, cells), *other = own - job->numbers->stride[job->axis];
    for (int i = 0; i < cells->count; i++)
        if (faces[i] > 0 && (i == 0 || !(faces[i - 1] > 0) || own[i] != own[i - 1] || other[i] != other[i - 1]))
            job->contacts[(*job->count)++] = (contact){{(int64_t)own[i], (int64_t)other[i]}};
}

/* The cells of a box whose low or high face leads to another box, or round to its other side. */
static hw_box layer_of(const hwi_parts *self, int box, int face)
{
    return hwi_matrix_inner_side(self->matrix, box_of(self, box), face);
}

static int compare_numbers(const void *one, const void *other)
{
    const int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;
    return (a > b) - (a < b);
}

static int compare_contacts(const void *one, const void *other)
{
    const int order = compare_numbers(one, other);
    return order ? order : compare_numbers((const int64_t *)one + 1, (const int64_t *)other + 1);
}

/* Returns how many are left. */
static int sort_distinct(void *items, int count, size_t size, int (*compare)(const void *, const void *))
{
    qsort(items, count, size, compare);
    char *bytes = items;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (kept == 0 || compare(bytes + (kept - 1) * size, bytes + i * size) != 0)
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

static hw_status find_contacts(contact_search *job, const hwi_vector *scratch)
{
    const hwi_parts *self = job->parts;
    hw_index room = 0;
    for (int box = 0; box < self->boxes; box++)
        for (int face = 0; face < 6; face++) {
            spans_visit(layer_of(self, box, face), write_numbers, job, NULL);
            if (face % 2 == 0) room += hw_box_cells(layer_of(self, box, face));
        }
    HW_TRY(hwi_vector_exchange(scratch, HW_STAR));
    hw_status status = HW_OK;
    job->contacts = hwi_allocate(&status, room, sizeof *job->contacts);
    HW_TRY(hw_error_agree(hw_grid_comm(self->matrix->grid), status));
    for (int box = 0; box < self->boxes; box++)
        for (job->axis = 0; job->axis < 3; job->axis++)
            spans_visit(layer_of(self, box, 2 * job->axis), list_contacts, job, NULL);
    *job->count = sort_distinct(job->contacts, *job->count, sizeof(contact), compare_contacts);
    return HW_OK;
}

/* `ends` holds both ends of every rank's contacts. `members` and `parents` have as much room. */
static void number_shared(hwi_parts *self, int64_t first, const int64_t *ends, int count, int64_t *members,
                          int *parents)
{
    const int distinct =
        sort_distinct(memcpy(members, ends, count * sizeof *ends), count, sizeof *ends, compare_numbers);
    for (int member = 0; member < distinct; member++) parents[member] = member;
    for (int end = 0; end < count; end += 2) {
        const int64_t *one = bsearch(ends + end, members, distinct, sizeof *members, compare_numbers);
        const int64_t *other = bsearch(ends + end + 1, members, distinct, sizeof *members, compare_numbers);
        unite(parents, (int)(one - members), (int)(other - members));
    }
    self->shared_count = 0;
    for (int piece = 0; piece < self->pieces; piece++) self->shared[piece] = -1;
    for (int member = 0; member < distinct; member++) {
        number_set(parents, member, &self->shared_count);
        const int64_t piece = members[member] - first;
        if (piece >= 0 && piece < self->pieces) self->shared[piece] = parents[member];
    }
}

static hw_status share_contacts(hwi_parts *self, const contact_search *own)
{
    const MPI_Comm comm = hw_grid_comm(self->matrix->grid);
    int ranks;
    MPI_Comm_size(comm, &ranks);
    int64_t total = 2 * (int64_t)*own->count;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, comm);
    hw_status status = total <= INT_MAX ? HW_OK : hwi_out_of_memory("the connected parts that ranks share");
    int *counts = hwi_allocate(&status, 2 * ranks, sizeof *counts);
    int *parents = hwi_allocate(&status, total, sizeof *parents);
    int64_t *ends = hwi_allocate(&status, 2 * total, sizeof *ends);
    self->shared = hwi_allocate(&status, self->pieces, sizeof *self->shared);
    status = hw_error_agree(comm, status);
    if (status == HW_OK) {
        hwi_gather_counts(comm, 2 * *own->count, counts, counts + ranks);
        MPI_Allgatherv(own->contacts, 2 * *own->count, MPI_INT64_T, ends, counts, counts + ranks, MPI_INT64_T, comm);
        number_shared(self, own->first, ends, (int)total, ends + total, parents);
    }
    free(counts);
    free(parents);
    free(ends);
    return status;
}

hw_status hwi_parts_label(hwi_parts *self, const hwi_vector *scratch)
{
    const MPI_Comm comm = hw_grid_comm(self->matrix->grid);
    hw_status status = HW_OK;
    self->labels = hwi_allocate(&status, hw_box_cells(self->matrix->box), sizeof *self->labels);
    HW_TRY(hw_error_agree(comm, status));
    label_boxes(self);
    int count = 0;
    contact_search job = {self, &scratch->view, .first = self->pieces, .count = &count};
    MPI_Scan(MPI_IN_PLACE, &job.first, 1, MPI_INT64_T, MPI_SUM, comm);
    job.first -= self->pieces;
    status = find_contacts(&job, scratch);
    if (status == HW_OK) status = share_contacts(self, &job);
    free(job.contacts);
    return status;
}
