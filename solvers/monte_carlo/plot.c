/* halowave plot: the estimate and its standard error against the number of samples. */
#include "monte_carlo/monte_carlo.h"
#include "program/allocate.h"
#include "program/inspect/inspect.h"
#include "program/plot/chart.h"

#include <math.h>
#include <stdlib.h>

/* More than 2^62 samples take under any method. */
enum { MOST_ROUNDS = 256 };

typedef struct {
    hw_index rounds;
    double samples[MOST_ROUNDS], estimate[MOST_ROUNDS], error[MOST_ROUNDS];
} history;

static hw_status read_series(const hw_reader *file, const char *name, double *values)
{
    const hw_array *series = hw_reader_find(file, name);
    if (!series || !series->is_numeric || series->dimensions != 1 || series->shape[0] != file->frames ||
        file->frames < 1 || file->frames > MOST_ROUNDS)
        return hw_error_set(HW_ERR_ARGUMENT, "%s lacks the /%s of a Monte Carlo run.", file->path, name);
    return hw_array_read(series, NULL, HW_F64, values);
}

static hw_status read_history(const hw_reader *file, history *past)
{
    past->rounds = file->frames;
    HW_TRY(read_series(file, "samples", past->samples));
    HW_TRY(read_series(file, "estimate", past->estimate));
    return read_series(file, "standard_error", past->error);
}

/* The estimate to the second digit of its error. */
static char *describe(double value, double error, const char *method)
{
    const double digits = error > 0 && value != 0 ? floor(log10(fabs(value))) - floor(log10(error)) + 2 : 15;
    return allocate_text("%#.*g \u00b1 %.2g, by %s sampling", (int)fmin(fmax(digits, 2), 17), value, error, method);
}

static void draw_estimate(picture *page, const run_file *file, const history *past)
{
    const hw_index last = past->rounds - 1;
    double low[MOST_ROUNDS], high[MOST_ROUNDS];
    for (hw_index round = 0; round <= last; round++) {
        low[round] = past->estimate[round] - 2 * past->error[round];
        high[round] = past->estimate[round] + 2 * past->error[round];
    }
    const bool is_pi = run_file_is(file, "monte-carlo.integrand", "pi");
    const double level = is_pi ? M_PI : past->estimate[last];
    const chart_curve curves[] = {{"estimate", past->samples, past->estimate, past->rounds, CHART_LINE_AND_DOTS, 0, 0},
                                  {"\u00b1 2 standard errors", past->samples, low, past->rounds, CHART_DASHES, 0, 0},
                                  {NULL, past->samples, high, past->rounds, CHART_DASHES, 0, 0},
                                  {is_pi ? "\u03c0" : "last estimate",
                                   (double[]){past->samples[0], past->samples[last]}, (double[]){level, level}, 2,
                                   CHART_LINE, 1, 0}};
    char *summary = describe(past->estimate[last], past->error[last], run_file_find(file, "monte-carlo.method"));
    const chart_layout layout = {.title = summary,
                                 .subtitle = run_file_find(file, "monte-carlo.integrand"),
                                 .x = {"samples", .log = true},
                                 .y = {.label = "estimate"}};
    chart_curves(page, &layout, curves, 4);
    free(summary);
}

static void draw_error(picture *page, const run_file *file, const history *past)
{
    const hw_index last = past->rounds - 1;
    const double ends[] = {past->samples[0], past->samples[last]}, error = past->error[last];
    double tolerance;
    if (run_file_number(file, "monte-carlo.tolerance", &tolerance) != HW_OK) tolerance = 0;
    const chart_curve curves[] = {
        {"standard error", past->samples, past->error, past->rounds, CHART_LINE_AND_DOTS, 0, 0},
        {"slope of 1/\u221asamples", ends, (double[]){error * sqrt(ends[1] / ends[0]), error}, 2, CHART_DASHES, 1, 0},
        {"tolerance", ends, (double[]){tolerance, tolerance}, 2, CHART_LINE, 2, 0}};
    const chart_layout layout = {
        .title = "Convergence", .x = {"samples", .log = true}, .y = {"standard error", .log = error > 0}};
    chart_curves(page, &layout, curves, tolerance > 0 ? 3 : 2);
}

hw_status monte_carlo_plot(const run_file *file, const char *output, const char *path)
{
    hw_reader *stored = NULL;
    history past;
    hw_status status = inspect_open(output, &stored);
    if (status == HW_OK) status = read_history(stored, &past);
    hw_reader_close(stored);
    HW_TRY(status);
    picture *page;
    HW_TRY(picture_create(1000, 450, 1, 2, &page));
    draw_estimate(page, file, &past);
    draw_error(page, file, &past);
    status = picture_save(page, path);
    picture_destroy(page);
    return status;
}
