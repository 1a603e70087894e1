#include "solve/sparse_level.h"

#include <omp.h>
#include <string.h>

/* Fewer entries than this do not pay for a thread. */
enum { THREAD_ENTRIES = 16384, SUMS = 3 };

typedef struct {
    const hwi_sparse_level *on;
    const double *x, *y, *z;
    double *out;
    const int *aggregate;
    double numbers[3];
} operands;

/* Works on the slices from `begin` up to `end`, and may add to the sums. */
typedef void slice_work(const operands *job, int begin, int end, double *sums);

static void work_on_share(slice_work *work, const operands *job, int begin, int end, int threads, int thread,
                          double *sums)
{
    for (const int *start = job->on->colour_starts + begin; start < job->on->colour_starts + end; start++)
        work(job, *start + (int)hwi_share(start[1] - *start, threads, thread),
             *start + (int)hwi_share(start[1] - *start, threads, thread + 1), sums);
}

/* Cover some colours. Each thread takes a share of each, and so stays in one region of the grid. `totals` may be NULL.
 */
static void each_slice(slice_work *work, const operands *job, int begin, int end, double totals[SUMS])
{
    const hwi_sparse_level *level = job->on;
    const int *starts = level->colour_starts;
    const hw_index entries = level->first[starts[end]] - level->first[starts[begin]];
    const int threads =
        entries < 2 * THREAD_ENTRIES ? 1 : (int)hwi_min(entries / THREAD_ENTRIES, omp_get_max_threads());
    double sums[threads][SUMS];
    memset(sums, 0, sizeof sums);
    if (threads == 1) {
        work(job, starts[begin], starts[end], sums[0]);
    } else {
#pragma omp parallel for schedule(static)
        for (int thread = 0; thread < threads; thread++)
            work_on_share(work, job, begin, end, threads, thread, sums[thread]);
    }
    for (int i = 0; totals && i < SUMS; i++) {
        totals[i] = 0;
        for (int thread = 0; thread < threads; thread++) totals[i] += sums[thread][i];
    }
}

/* Unless the level is exact, a link to another rank is relaxed from both ends at once. Counting it more damps the
 * oscillation that would follow. */
static void add_up_links(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    const hwi_sparse_level *self = job->on;
    const bool is_damped = !self->is_exact && self->borders.ghosts > 0;
    for (int slice = begin; slice < end; slice++) {
        double links[HWI_SLICE] = {0};
        for (hw_index entry = self->first[slice]; entry < self->first[slice + 1]; entry += HWI_SLICE)
            for (int lane = 0; lane < HWI_SLICE; lane++)
                links[lane] +=
                    (is_damped && self->to[entry + lane] >= self->rows ? 1.5 : 1) * self->conductance[entry + lane];
        memcpy(self->links + slice * HWI_SLICE, links, sizeof links);
    }
}

void hwi_sparse_level_add_up_links(const hwi_sparse_level *self)
{
    each_slice(add_up_links, &(operands){.on = self}, 0, self->colours, NULL);
}

static void invert_diagonal(const operands *job, int begin, int end, double *sums)
{
    const hwi_sparse_level self = *job->on;
    const double shift = job->numbers[0], negligible = job->numbers[1], dominance = job->numbers[2];
    double weak_rows = 0;
#pragma omp simd reduction(+ : weak_rows)
    for (int row = begin * HWI_SLICE; row < end * HWI_SLICE; row++) {
        const double row_sum = self.row_sum[row] = self.to_walls[row] + shift * self.mass[row];
        const double diagonal = row_sum + self.links[row], is_smoothed = diagonal > negligible ? 1 : 0;
        self.inverse[row] = is_smoothed / (diagonal + (1 - is_smoothed));
        weak_rows += self.links[row] > dominance * row_sum ? 1 : 0;
    }
    sums[0] += weak_rows;
}

bool hwi_sparse_level_shift(const hwi_sparse_level *self, double shift, double negligible, double dominance)
{
    double sums[SUMS];
    each_slice(invert_diagonal, &(operands){self, .numbers = {shift, negligible, dominance}}, 0, self->colours, sums);
    hwi_borders_total(&self->borders, sums, 1);
    return sums[0] == 0;
}

/* It is summed from differences of x, so it stays accurate where x is large and smooth. */
HW_INLINE void multiply_slice(const hwi_sparse_level *self, int slice, const double *x, double product[HWI_SLICE])
{
    const double *own = x + slice * HWI_SLICE, *row_sum = self->row_sum + slice * HWI_SLICE;
    for (int lane = 0; lane < HWI_SLICE; lane++) product[lane] = row_sum[lane] * own[lane];
    for (hw_index entry = self->first[slice]; entry < self->first[slice + 1]; entry += HWI_SLICE) {
        const int *to = self->to + entry;
        const double *conductance = self->conductance + entry;
        __builtin_prefetch(to + HWI_ENTRIES_AHEAD);
        __builtin_prefetch(conductance + HWI_ENTRIES_AHEAD);
        for (int lane = 0; lane < HWI_SLICE; lane++) product[lane] += conductance[lane] * (own[lane] - x[to[lane]]);
    }
}

static void start(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    const double *b = job->y, *inverse = job->on->inverse;
    double *restrict x = job->out;
    for (int row = begin * HWI_SLICE; row < end * HWI_SLICE; row++) x[row] = b[row] * inverse[row];
}

static void clear(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    memset(job->out + begin * HWI_SLICE, 0, (size_t)(end - begin) * HWI_SLICE * sizeof *job->out);
}

static void relax(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    const hwi_sparse_level self = *job->on;
    const double *b = job->y;
    double *x = job->out;
    for (int slice = begin, row = begin * HWI_SLICE; slice < end; slice++, row += HWI_SLICE) {
        double values[HWI_SLICE];
        multiply_slice(&self, slice, x, values);
        for (int lane = 0; lane < HWI_SLICE; lane++)
            values[lane] = x[row + lane] + (b[row + lane] - values[lane]) * self.inverse[row + lane];
        memcpy(x + row, values, sizeof values);
    }
}

static void relax_colour(const operands *job, int colour, bool exchanges)
{
    if (exchanges) hwi_borders_exchange(&job->on->borders, job->on->rows, job->out);
    each_slice(relax, job, colour, colour + 1, NULL);
}

void hwi_sparse_level_sweep_up(const hwi_sparse_level *self, const double *b, double *x)
{
    const operands job = {self, .y = b, .out = x};
    each_slice(start, &job, 0, 1, NULL);
    each_slice(clear, &job, 1, self->colours, NULL);
    memset(x + self->rows, 0, self->borders.ghosts * sizeof *x);
    for (int colour = 1; colour < self->colours; colour++) relax_colour(&job, colour, self->is_exact);
}

void hwi_sparse_level_sweep_down(const hwi_sparse_level *self, const double *b, double *x)
{
    const operands job = {self, .y = b, .out = x};
    for (int colour = self->colours; colour-- > 0;)
        relax_colour(&job, colour, self->is_exact || colour == self->colours - 1);
}

static int unsettled_colours(const hwi_sparse_level *self)
{
    return self->colours - (self->is_exact || self->borders.ghosts == 0);
}

int hwi_sparse_level_unsettled_rows(const hwi_sparse_level *self)
{
    return self->colour_starts[unsettled_colours(self)] * HWI_SLICE;
}

static void find_residual(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    const operands given = *job;
    const hwi_sparse_level self = *job->on;
    for (int slice = begin, row = begin * HWI_SLICE; slice < end; slice++, row += HWI_SLICE) {
        double values[HWI_SLICE];
        multiply_slice(&self, slice, given.x, values);
        for (int lane = 0; lane < HWI_SLICE; lane++) values[lane] = given.y[row + lane] - values[lane];
        memcpy(given.out + row, values, sizeof values);
    }
}

void hwi_sparse_level_residual(const hwi_sparse_level *self, const double *b, double *x, double *residual)
{
    hwi_borders_exchange(&self->borders, self->rows, x);
    each_slice(find_residual, &(operands){self, x, b, .out = residual}, 0, unsettled_colours(self), NULL);
}

static void prolong(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    const operands given = *job;
    for (int row = begin * HWI_SLICE; row < end * HWI_SLICE; row++) given.out[row] += given.x[given.aggregate[row]];
}

void hwi_sparse_level_prolong(const hwi_sparse_level *self, const int *aggregate, const double *coarse, double *x)
{
    each_slice(prolong, &(operands){self, coarse, .out = x, .aggregate = aggregate}, 0, unsettled_colours(self), NULL);
}

static void apply(const operands *job, int begin, int end, double *sums)
{
    const operands given = *job;
    const hwi_sparse_level self = *job->on;
    double dots[SUMS][HWI_SLICE] = {{0}};
    for (int slice = begin, row = begin * HWI_SLICE; slice < end; slice++, row += HWI_SLICE) {
        double product[HWI_SLICE];
        multiply_slice(&self, slice, given.x, product);
        for (int lane = 0; lane < HWI_SLICE; lane++) {
            dots[0][lane] += given.x[row + lane] * product[lane];
            dots[1][lane] += given.x[row + lane] * given.y[row + lane];
            dots[2][lane] += given.x[row + lane] * given.z[row + lane];
        }
        memcpy(given.out + row, product, sizeof product);
    }
    for (int i = 0; i < SUMS; i++)
        for (int lane = 0; lane < HWI_SLICE; lane++) sums[i] += dots[i][lane];
}

void hwi_sparse_level_apply(const hwi_sparse_level *self, double *x, double *product, const double *one,
                            const double *other, double dots[3])
{
    hwi_borders_exchange(&self->borders, self->rows, x);
    each_slice(apply, &(operands){self, x, one, other, .out = product}, 0, self->colours, dots);
    hwi_borders_total(&self->borders, dots, SUMS);
}

static void combine(const operands *job, int begin, int end, double *sums)
{
    (void)sums;
    const operands given = *job;
#pragma omp simd
    for (int row = begin * HWI_SLICE; row < end * HWI_SLICE; row++)
        given.out[row] = given.numbers[0] * given.x[row] + given.numbers[1] * given.y[row];
}

void hwi_sparse_level_combine(const hwi_sparse_level *self, double x_factor, const double *x, double y_factor,
                              const double *y, double *out)
{
    each_slice(combine, &(operands){self, x, y, .out = out, .numbers = {x_factor, y_factor}}, 0, self->colours, NULL);
}
