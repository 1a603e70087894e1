#include "diffusion/inputs/rows.h"

typedef struct {
    const row_pass *pass;
    const hw_view *views;
    row_totals totals;
    hw_sum exact;
} thread_share;

static void visit_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    thread_share *own = (thread_share *)context;
    const int *from = own->pass->order->stored;
    row next = {{{cells->at[from[0]], cells->at[from[1]], cells->at[from[2]]}, cells->count},
                .greatest = own->totals.greatest,
                .sums = own->totals.sums,
                .exact = &own->exact};
    for (int field = 0; field < ROW_FIELDS; field++)
        if (own->pass->fields[field]) next.values[field] = span_in(&own->views[field], cells);
    own->pass->work(own->pass->context, &next);
}

static thread_share start_share(const row_pass *pass, const hw_view *views)
{
    thread_share own = {.pass = pass, .views = views};
    for (int i = 0; i < ROW_TOTALS; i++) own.totals.greatest[i] = -INFINITY;
    return own;
}

static void visit_in_threads(thread_share *all, hw_box box)
{
    const int threads = omp_get_max_threads();
#pragma omp parallel for ordered schedule(static, 1)
    for (int thread = 0; thread < threads; thread++) {
        thread_share own = start_share(all->pass, all->views);
        spans_visit(box_for_thread(box, threads, thread), visit_span, &own, NULL);
#pragma omp ordered
        {
            for (int i = 0; i < ROW_TOTALS; i++) {
                all->totals.greatest[i] = greater(own.totals.greatest[i], all->totals.greatest[i]);
                all->totals.sums[i] += own.totals.sums[i];
            }
            hw_sum_merge(&all->exact, &own.exact);
        }
    }
}

static void reduce(MPI_Comm comm, thread_share *all)
{
    int ranks;
    MPI_Comm_size(comm, &ranks);
    if (ranks > 1) {
        MPI_Allreduce(MPI_IN_PLACE, all->totals.greatest, ROW_TOTALS, MPI_DOUBLE, MPI_MAX, comm);
        MPI_Allreduce(MPI_IN_PLACE, all->totals.sums, ROW_TOTALS, MPI_DOUBLE, MPI_SUM, comm);
        hw_sum_reduce(comm, &all->exact, 1);
    }
    all->totals.exact = hw_sum_value(&all->exact);
}

hw_status rows_each(const row_pass *pass, row_totals *totals)
{
    hw_view views[ROW_FIELDS] = {0};
    for (int field = 0; field < ROW_FIELDS; field++)
        if (pass->fields[field])
            HW_TRY(hw_field_map(pass->fields[field], field < pass->written ? HW_READ_WRITE : HW_READ, &views[field]));
    thread_share all = start_share(pass, views);
    if (hw_box_cells(views->owned) < THREADED_CELLS)
        spans_visit(views->owned, visit_span, &all, NULL);
    else
        visit_in_threads(&all, views->owned);
    for (int field = 0; field < ROW_FIELDS; field++)
        if (pass->fields[field]) hw_field_unmap(pass->fields[field]);
    if (!totals) return HW_OK;
    reduce(hw_grid_comm(hw_field_grid(pass->fields[0])), &all);
    *totals = all.totals;
    return HW_OK;
}

static void copy_row(const void *context, const row *next)
{
    (void)context;
    const size_t bytes = next->cells.count * sizeof(double);
    if (next->values[1])
        memcpy(next->values[0], next->values[1], bytes);
    else
        memset(next->values[0], 0, bytes);
}

hw_status rows_copy(const axis_order *order, hw_field *to, hw_field *from)
{
    return rows_each(&(row_pass){order, copy_row, NULL, 1, {to, from}}, NULL);
}

hw_status cell_array_create(hw_grid *grid, const axis_order *order, const char *name, int ghosts, cell_array *self)
{
    *self = (cell_array){0};
    HW_TRY(hw_field_create(grid, name, HW_F64, ghosts, &self->field));
    return axis_order_map(order, self->field, HW_READ_WRITE, &self->view);
}

void cell_array_release(cell_array *self)
{
    if (self->field) hw_field_unmap(self->field);
    hw_field_destroy(self->field);
    *self = (cell_array){0};
}

hw_status cell_array_exchange(const cell_array *self)
{
    HW_TRY(hw_halo_begin(self->field, 1, HW_STAR, 0));
    return hw_halo_end(self->field);
}
