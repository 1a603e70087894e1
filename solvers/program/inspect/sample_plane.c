/* A strip is a run of pixels that show the same cells: those whose centres lie in a pixel, and the one under its
 * middle. So a wide cell has a strip to itself, and a thin one is in the strip where it truly lies. */
#include "program/inspect/sample.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    hw_index first, end;
} cell_run;

typedef struct {
    const sample_window *window;
    double pixels;
    chart_strips *strips;
    cell_run *runs; /* for each strip */
} strip_plan;

/* Where a strip of each axis cross. The cells are weighted by their share of a pixel. */
typedef struct {
    double sum, least, greatest; /* of the finite values */
    float finite, blank, infinite;
} bin;

static double face_in_pixels(const strip_plan *plan, hw_index face)
{
    const sample_window *window = plan->window;
    return (stored_axis_face(window->axis, face) - window->low) / (window->high - window->low) * plan->pixels;
}

static double centre_in_pixels(const strip_plan *plan, hw_index cell)
{
    return (face_in_pixels(plan, cell) + face_in_pixels(plan, cell + 1)) / 2;
}

/* The first of the `cells` whose centre, or else whose far face, lies at or after that many pixels. */
static hw_index first_after(const strip_plan *plan, cell_run cells, double pixels, bool by_centre)
{
    while (cells.first < cells.end) {
        const hw_index middle = (cells.first + cells.end) / 2;
        if ((by_centre ? centre_in_pixels(plan, middle) : face_in_pixels(plan, middle + 1)) >= pixels)
            cells.end = middle;
        else
            cells.first = middle + 1;
    }
    return cells.first;
}

static cell_run cells_of_pixel(const strip_plan *plan, cell_run all, int pixel)
{
    const hw_index under = first_after(plan, (cell_run){all.first, all.end - 1}, pixel + 0.5, false);
    const hw_index first = first_after(plan, all, pixel, true), end = first_after(plan, all, pixel + 1, true);
    return (cell_run){first < under ? first : under, end > under ? end : under + 1};
}

static strip_plan plan_strips(const sample_window *window, const hw_slab *box, int pixels, chart_strips *strips)
{
    *strips =
        (chart_strips){0, allocate(pixels + 1, sizeof *strips->starts), allocate(pixels, sizeof *strips->centres)};
    const strip_plan plan = {window, pixels, strips, allocate(pixels, sizeof *plan.runs)};
    const cell_run all = {box->start[window->position], box->start[window->position] + box->count[window->position]};
    for (int pixel = 0; pixel < pixels; pixel++) {
        const cell_run run = cells_of_pixel(&plan, all, pixel);
        if (pixel == 0 || run.first != plan.runs[strips->count - 1].first ||
            run.end != plan.runs[strips->count - 1].end)
            plan.runs[strips->count++] = run;
        strips->starts[strips->count] = pixel + 1;
    }
    for (int strip = 0; strip < strips->count; strip++) {
        const cell_run run = plan.runs[strip];
        const double start = strips->starts[strip], end = strips->starts[strip + 1];
        const double centre = run.end - run.first == 1 ? centre_in_pixels(&plan, run.first) : (start + end) / 2;
        strips->centres[strip] =
            fmin(fmax(centre, strip > 0 ? start : -plan.pixels), strip + 1 < strips->count ? end : 2 * plan.pixels);
    }
    return plan;
}

static double weight_of(const strip_plan *plan, hw_index cell)
{
    return fmin(face_in_pixels(plan, cell + 1) - face_in_pixels(plan, cell), 1);
}

/* No bin's weights come to more than 9, so this keeps its sum finite. */
static const double headroom = 1.0 / 16;

/* Add a run of one row's `cells` to a row of bins. */
static void add_run(bin *row, const strip_plan *columns, cell_run cells, const double *values, const double *weights,
                    double row_weight)
{
    for (int strip = 0; strip < columns->strips->count && columns->runs[strip].first < cells.end; strip++) {
        const cell_run run = columns->runs[strip];
        bin *block = &row[strip];
        double finite = 0, blank = 0, infinite = 0;
        for (hw_index cell = run.first > cells.first ? run.first : cells.first; cell < run.end && cell < cells.end;
             cell++) {
            const double value = values[cell - cells.first], weight = row_weight * weights[cell - cells.first];
            *(isfinite(value) ? &finite : isnan(value) ? &blank : &infinite) += weight;
            if (!isfinite(value)) continue;
            block->sum += headroom * weight * value;
            if (value < block->least) block->least = value;
            if (value > block->greatest) block->greatest = value;
        }
        block->finite += finite;
        block->blank += blank;
        block->infinite += infinite;
    }
}

static hw_status fill_bins(const hw_array *dataset, const hw_slab *box, const strip_plan *columns,
                           const strip_plan *rows, bin *bins)
{
    const int across = columns->window->position, up = rows->window->position;
    double *values = allocate(2 * HW_ARRAY_BLOCK, sizeof *values), *weights = values + HW_ARRAY_BLOCK;
    hw_status status = HW_OK;
    int first_strip = 0;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(dataset, box, &block);) {
        status = hw_array_read(dataset, &block, HW_F64, values);
        const cell_run cells = {block.start[across], block.start[across] + block.count[across]};
        for (hw_index cell = cells.first; cell < cells.end; cell++)
            weights[cell - cells.first] = weight_of(columns, cell);
        for (hw_index line = 0, row = block.start[up]; line < block.count[up]; line++, row++) {
            while (first_strip < rows->strips->count && rows->runs[first_strip].end <= row) first_strip++;
            for (int strip = first_strip; strip < rows->strips->count && rows->runs[strip].first <= row; strip++)
                add_run(bins + (size_t)strip * columns->strips->count, columns, cells,
                        values + line * block.count[across], weights, weight_of(rows, row));
        }
    }
    free(values);
    return status;
}

/* Rounding may not take it outside its cells' values. */
static double mean_of(const bin *block)
{
    return block->finite > 0 ? fmin(fmax(block->sum / block->finite / headroom, block->least), block->greatest) : NAN;
}

/* The greatest value, or with `sign` -1 the negative of the least. */
static double signed_extreme(const bin *block, int sign)
{
    return sign > 0 ? block->greatest : -block->least;
}

/* How far a bin's extreme rises above the means of its two neighbours along one axis. It is 0 on a slope, and in a
 * pattern that fills all three alike. A neighbour beyond the edge is NULL. */
static double prominence(const bin *block, const bin *const neighbours[2], int sign)
{
    double surroundings = -INFINITY;
    bool higher = false;
    for (int side = 0; side < 2; side++) {
        if (!neighbours[side] || neighbours[side]->finite == 0) continue;
        if (signed_extreme(neighbours[side], sign) > signed_extreme(block, sign)) return 0;
        higher |= signed_extreme(neighbours[side], sign) < signed_extreme(block, sign);
        surroundings = fmax(surroundings, sign * mean_of(neighbours[side]));
    }
    return higher ? signed_extreme(block, sign) - surroundings : 0;
}

/* The share of a bin that is blank, or else the share that is not. */
static double share_of(const bin *block, bool blank)
{
    return (blank ? block->blank : block->finite + block->infinite) / (block->blank + block->finite + block->infinite);
}

/* As most of its cells are, but a slit or a wire that is thinner than a pixel still shows. */
static bool is_blank(const bin *block, const bin *const neighbours[2][2])
{
    const bool mostly = share_of(block, true) > 0.5;
    const double rest = share_of(block, !mostly);
    for (int axis = 0; axis < 2 && rest > 0; axis++) {
        if (!neighbours[axis][0] || !neighbours[axis][1]) continue;
        const double before = share_of(neighbours[axis][0], !mostly), after = share_of(neighbours[axis][1], !mostly);
        if (fmin(before, after) == 0 && fmax(before, after) <= rest) return !mostly;
    }
    return mostly;
}

static double shown_value(const bin *bins, int columns, int rows, int column, int row)
{
    const bin *block = &bins[(size_t)row * columns + column];
    const bin *const neighbours[2][2] = {{column > 0 ? block - 1 : NULL, column + 1 < columns ? block + 1 : NULL},
                                         {row > 0 ? block - columns : NULL, row + 1 < rows ? block + columns : NULL}};
    if (block->blank > 0 && is_blank(block, neighbours)) return NAN;
    if (block->infinite > 0) return INFINITY;
    double value = mean_of(block), most = 0;
    for (int sign = 1; sign >= -1 && block->least < block->greatest; sign -= 2)
        for (int axis = 0; axis < 2; axis++) {
            const double height = prominence(block, neighbours[axis], sign);
            if (height <= most) continue;
            most = height;
            value = sign * signed_extreme(block, sign);
        }
    return value;
}

hw_status sample_plane(const hw_array *dataset, const hw_slab *box, const sample_window *across,
                       const sample_window *up, int width, int height, chart_raster *raster)
{
    const strip_plan plans[2] = {plan_strips(across, box, width, &raster->columns),
                                 plan_strips(up, box, height, &raster->rows)};
    const int columns = raster->columns.count, rows = raster->rows.count;
    const size_t count = (size_t)rows * columns;
    bin *bins = allocate(count, sizeof *bins);
    for (size_t which = 0; which < count; which++) bins[which] = (bin){.least = INFINITY, .greatest = -INFINITY};
    const hw_status status = fill_bins(dataset, box, &plans[0], &plans[1], bins);
    double *value = raster->values = allocate(count, sizeof *raster->values);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) *value++ = shown_value(bins, columns, rows, column, row);
    free(bins);
    for (int axis = 0; axis < 2; axis++) free(plans[axis].runs);
    return status;
}

static void swap(double *one, double *other)
{
    const double kept = *one;
    *one = *other;
    *other = kept;
}

void sample_flip_rows(chart_raster *raster)
{
    chart_strips *rows = &raster->rows;
    const int height = rows->starts[rows->count];
    const size_t columns = raster->columns.count;
    for (int low = 0, high = rows->count; low <= high; low++, high--) {
        const int start = rows->starts[low];
        rows->starts[low] = height - rows->starts[high];
        rows->starts[high] = height - start;
    }
    for (int row = 0; row < rows->count; row++) rows->centres[row] = height - rows->centres[row];
    for (int low = 0, high = rows->count - 1; low < high; low++, high--) {
        swap(&rows->centres[low], &rows->centres[high]);
        for (size_t column = 0; column < columns; column++)
            swap(&raster->values[low * columns + column], &raster->values[high * columns + column]);
    }
}
