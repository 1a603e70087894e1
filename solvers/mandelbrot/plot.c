/* halowave plot: the set in colour, or a comparison's loads. */
#include "mandelbrot/mandelbrot.h"
#include "program/allocate.h"
#include "program/inspect/inspect.h"
#include "program/plot/chart.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_SIDE = 2400, SHADES = 1 << 14 };

typedef struct {
    const hw_array *counts;
    int32_t limit;
    hw_index shrink, width, height; /* a pixel of the picture is the mean of shrink x shrink counts */
    double shares[SHADES];
    float palette[SHADES + 1][3]; /* the last is for the inside */
    float (*sums)[4];
} painting;

/* Exact for small counts, and logarithmic for large ones. */
static int shade_of(const painting *self, int32_t count)
{
    enum { EXACT = SHADES / 2 };
    if (count >= self->limit) return SHADES;
    return count < EXACT ? (count > 0 ? count : 0) : EXACT + (int)(400 * log2((double)count / EXACT));
}

static void count_shade(painting *self, hw_index x, hw_index y, int shade)
{
    (void)x, (void)y;
    if (shade < SHADES) self->shares[shade]++;
}

static void add_colour(painting *self, hw_index x, hw_index y, int shade)
{
    float *sum = self->sums[(self->height - 1 - y / self->shrink) * self->width + x / self->shrink];
    for (int channel = 0; channel < 3; channel++) sum[channel] += self->palette[shade][channel];
    sum[3]++;
}

static hw_status each_count(painting *self, void (*visit)(painting *, hw_index, hw_index, int))
{
    int32_t *counts = allocate(HW_ARRAY_BLOCK, sizeof *counts);
    hw_status status = HW_OK;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(self->counts, NULL, &block);) {
        status = hw_array_read(self->counts, &block, HW_I32, counts);
        for (hw_index y = 0; y < block.count[0]; y++)
            for (hw_index x = 0; x < block.count[1]; x++)
                visit(self, block.start[1] + x, block.start[0] + y, shade_of(self, counts[y * block.count[1] + x]));
    }
    free(counts);
    return status;
}

/* Colours go by a count's rank among the pixels, so that any zoom and limit use them all. The power keeps the wide
 * outer bands dark and saves the bright colours for the filaments. */
static void mix_palette(painting *self)
{
    static const float stops[][3] = {{6, 8, 38},      {18, 52, 130},  {52, 148, 214},
                                     {232, 246, 250}, {255, 190, 48}, {196, 70, 18}};
    const int last = sizeof stops / sizeof *stops - 1;
    double total = 0, below = 0;
    for (int shade = 0; shade < SHADES; shade++) total += self->shares[shade];
    for (int shade = 0; shade < SHADES && total > 0; below += self->shares[shade++]) {
        const double rank = (below + self->shares[shade] / 2) / total;
        const double place = last * (0.55 * pow(rank, 2.5) + 0.45 * pow(rank, 30));
        const int stop = (int)fmin(place, last - 1);
        for (int channel = 0; channel < 3; channel++)
            self->palette[shade][channel] =
                stops[stop][channel] + (float)(place - stop) * (stops[stop + 1][channel] - stops[stop][channel]);
    }
}

static hw_status paint(painting *self, picture **page)
{
    HW_TRY(each_count(self, count_shade));
    mix_palette(self);
    HW_TRY(each_count(self, add_colour));
    HW_TRY(picture_create((int)self->width, (int)self->height, 1, 1, page));
    uint32_t *pixels = allocate(self->width * self->height, sizeof *pixels);
    for (hw_index pixel = 0; pixel < self->width * self->height; pixel++)
        for (int channel = 0; channel < 3; channel++)
            pixels[pixel] = pixels[pixel] << 8 | (uint32_t)lroundf(self->sums[pixel][channel] / self->sums[pixel][3]);
    chart_pixels(*page, pixels);
    free(pixels);
    return HW_OK;
}

static hw_status draw_set(const hw_reader *stored, int32_t limit, picture **page)
{
    const hw_array *counts = hw_reader_find(stored, "iterations");
    if (!counts || !counts->is_numeric || counts->dimensions != 2 || hw_array_count(counts, NULL) == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no /iterations (y, x) to draw.", stored->path);
    painting *self = allocate(1, sizeof *self);
    self->counts = counts;
    self->limit = limit;
    self->shrink = ((counts->shape[0] > counts->shape[1] ? counts->shape[0] : counts->shape[1]) - 1) / LONGEST_SIDE + 1;
    self->height = (counts->shape[0] - 1) / self->shrink + 1;
    self->width = (counts->shape[1] - 1) / self->shrink + 1;
    self->sums = allocate(self->width * self->height, sizeof *self->sums);
    const hw_status status = paint(self, page);
    free(self->sums);
    free(self);
    return status;
}

static const hw_array *find_in(const hw_reader *stored, const char *group, int schedule)
{
    char name[32];
    snprintf(name, sizeof name, "%s/%s", group, mandelbrot_schedules[schedule]);
    return hw_reader_find(stored, name);
}

static hw_status draw_loads(const hw_reader *stored, picture **page)
{
    static const int shown[MANDELBROT_SCHEDULES] = {HW_FARM_BLOCK, HW_FARM_CYCLIC, HW_FARM_DYNAMIC};
    HW_TRY(picture_create(480, 480, MANDELBROT_SCHEDULES, 1, page));
    double top = 0; /* the block schedule's, which is rarely beaten, so that the panels share a scale */
    for (int number = 0; number < MANDELBROT_SCHEDULES; number++) {
        const hw_array *loads = find_in(stored, "loads", shown[number]),
                       *seconds = find_in(stored, "seconds", shown[number]);
        if (!loads || !seconds) return hw_error_set(HW_ERR_ARGUMENT, "%s lacks a schedule's loads.", stored->path);
        hw_array_summary summary;
        HW_TRY(hw_array_summarise(loads, NULL, &summary));
        const hw_index workers = hw_array_count(loads, NULL);
        chart_bar *bars = allocate(workers, sizeof *bars);
        for (hw_index i = 0; i < workers; i++)
            bars[i] =
                (chart_bar){{(double)i - 0.4, (double)i + 0.4}, {0, hw_array_value(loads, i) / summary.mean}, number};
        top = fmax(top, 1.1 * summary.max / summary.mean);
        char *subtitle =
            allocate_text("%.3g s, imbalance %.3f", hw_array_value(seconds, 0), summary.max / summary.mean);
        const chart_layout layout = {mandelbrot_schedules[shown[number]],
                                     subtitle,
                                     {"worker", -0.6, (double)workers - 0.4, .whole = true},
                                     {"iterations over the mean", .high = top}};
        chart_bars(*page, &layout, bars, workers, NULL);
        free(subtitle);
        free(bars);
    }
    return HW_OK;
}

hw_status mandelbrot_plot(const run_file *file, const char *output, const char *path)
{
    mandelbrot_view view;
    HW_TRY(mandelbrot_read(file, &view));
    hw_reader *stored = NULL;
    picture *page = NULL;
    hw_status status = inspect_open(output, &stored);
    if (status == HW_OK)
        status =
            find_in(stored, "loads", HW_FARM_BLOCK) ? draw_loads(stored, &page) : draw_set(stored, view.limit, &page);
    if (status == HW_OK) status = picture_save(page, path);
    picture_destroy(page);
    hw_reader_close(stored);
    return status;
}
