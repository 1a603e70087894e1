/* Ranges and ticks. Spans are halved before they are subtracted, so that no finite data overflows them. */
#include "program/plot/canvas.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool axis_shows(const chart_axis *axis, double value)
{
    return isfinite(value) && (!axis->log || value > 0);
}

void axis_include(const chart_axis *axis, data_range *range, double value)
{
    if (axis_shows(axis, value)) *range = (data_range){fmin(range->low, value), fmax(range->high, value)};
}

static bool distinct(double a, double b)
{
    return fabs(b / 2 - a / 2) > fmax(1e-12 * fmax(fabs(a), fabs(b)), 1e-300);
}

chart_axis axis_fit(chart_axis axis, data_range range, double margin)
{
    if (axis_shows(&axis, axis.low) && axis_shows(&axis, axis.high) && distinct(axis.low, axis.high)) return axis;
    if (range.low > range.high) range = (data_range){1, 1};
    if (axis.log) {
        const double factor = distinct(range.low, range.high) ? exp(margin * (log(range.high) - log(range.low))) : 2;
        axis.low = fmax(range.low / factor, DBL_TRUE_MIN);
        axis.high = fmin(range.high * factor, DBL_MAX);
        return axis;
    }
    double pad = 2 * margin * (range.high / 2 - range.low / 2);
    if (!distinct(range.low, range.high)) pad = fabs(range.low) > 1e-290 ? 0.05 * fabs(range.low) : 1;
    axis.low = fmax(range.low - pad, -DBL_MAX);
    axis.high = fmin(range.high + pad, DBL_MAX);
    return axis;
}

chart_axis chart_fit_axis(chart_axis axis, double least, double greatest, double margin)
{
    return axis_fit(axis, (data_range){least, greatest}, margin);
}

double chart_axis_place(const chart_axis *axis, double value)
{
    if (axis->log) return (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low));
    return (value / 2 - axis->low / 2) / (axis->high / 2 - axis->low / 2);
}

/* From what printf makes of a number's size. */
static chart_number typeset(const char *printed, bool negative, bool bare_power)
{
    static const char *const raised[] = {"\u2070", "\u00b9", "\u00b2", "\u00b3", "\u2074",
                                         "\u2075", "\u2076", "\u2077", "\u2078", "\u2079"};
    chart_number number;
    const char *exponent = strchr(printed, 'e');
    const bool bare = exponent && bare_power && strncmp(printed, "1e", 2) == 0;
    size_t used = snprintf(number.text, sizeof number.text, "%s%.*s%s%s", negative ? "\u2212" : "",
                           bare ? 0 : (int)strcspn(printed, "e"), printed,
                           !exponent ? ""
                           : bare    ? "10"
                                     : "\u00d710",
                           exponent && exponent[1] == '-' ? "\u207b" : "");
    for (const char *digit = exponent ? exponent + strspn(exponent, "e+-0") : ""; *digit; digit++)
        used += snprintf(number.text + used, sizeof number.text - used, "%s", raised[*digit - '0']);
    return number;
}

chart_number chart_format_number(double value, int figures)
{
    char printed[28];
    snprintf(printed, sizeof printed, "%.*g", figures, fabs(value));
    return typeset(printed, value < 0, true);
}

/* The label is the value over 10 to the `exponent`, with `decimals` digits after the point. */
static void add_tick(tick_list *ticks, double value, int decimals, int exponent, bool bare_power)
{
    if (ticks->count == MOST_TICKS) return;
    char printed[28];
    if (exponent == 0 || value == 0)
        snprintf(printed, sizeof printed, "%.*f", exponent == 0 ? decimals : 0, fabs(value));
    else
        snprintf(printed, sizeof printed, "%.*fe%+d", decimals, fabs(value) / pow(10, exponent), exponent);
    ticks->labels[ticks->count] = typeset(printed, value < 0, bare_power);
    ticks->values[ticks->count++] = value;
}

static tick_list linear_ticks(double low, double high, int wanted, bool whole)
{
    const double rough = fmax((high / 2 - low / 2) / wanted * 2, whole ? 1 : DBL_MIN);
    int power = (int)floor(log10(rough));
    const double leading = rough / pow(10, power);
    if (leading > 7) power++;
    const double step = pow(10, power) * (leading > 7 || leading <= 1.4 ? 1 : leading <= 3 ? 2 : 5);
    const int largest = (int)floor(log10(fmax(fmax(fabs(low), fabs(high)), step)) + 1e-9);
    const int exponent = largest >= -3 && largest < 6 ? 0 : largest, decimals = exponent > power ? exponent - power : 0;
    tick_list ticks = {0};
    const hw_index last = (hw_index)floor(high / step + 1e-6);
    for (hw_index multiple = (hw_index)ceil(low / step - 1e-6); multiple <= last; multiple++)
        add_tick(&ticks, (double)multiple * step, decimals, exponent, false);
    return ticks;
}

static tick_list log_ticks(double low, double high, int wanted)
{
    const double decades = log10(high) - log10(low);
    const int stride = (int)ceil(decades / (wanted + 2)), subdivisions = 3 * decades <= wanted + 2 ? 3 : 1;
    const bool plain = low >= 1e-4 && high < 1e6;
    tick_list ticks = {0};
    for (int power = (int)floor(log10(low) / stride) * stride; power <= log10(high) + 1e-9; power += stride)
        for (int which = 0; which < subdivisions; which++) {
            const double value = (double[]){1, 2, 5}[which] * pow(10, power);
            if (value >= low * (1 - 1e-9) && value / (1 + 1e-9) <= high)
                add_tick(&ticks, value, plain && power < 0 ? -power : 0, plain ? 0 : power, true);
        }
    return ticks;
}

static tick_list given_ticks(const chart_axis *axis)
{
    const double least_gap = 0.04; /* of the axis */
    tick_list ticks = {0};
    for (const double *value = axis->ticks; value < axis->ticks + axis->tick_count; value++) {
        const double place = chart_axis_place(axis, *value);
        bool fits = place >= 0 && place <= 1;
        for (int tick = 0; tick < ticks.count; tick++)
            fits &= fabs(place - chart_axis_place(axis, ticks.values[tick])) >= least_gap;
        if (fits) add_tick(&ticks, *value, 0, 0, false);
    }
    return ticks;
}

tick_list axis_ticks(const chart_axis *axis, int wanted)
{
    if (axis->tick_count > 0) return given_ticks(axis);
    const double low = fmin(axis->low, axis->high), high = fmax(axis->low, axis->high);
    wanted = wanted < 2 ? 2 : wanted > MOST_TICKS / 2 ? MOST_TICKS / 2 : wanted;
    return axis->log && high / 8 > low ? log_ticks(low, high, wanted) : linear_ticks(low, high, wanted, axis->whole);
}

tick_list ticks_thin(tick_list ticks, const chart_axis *axis, double length, double apart)
{
    while (ticks.count > 2 &&
           length * fabs(chart_axis_place(axis, ticks.values[1]) - chart_axis_place(axis, ticks.values[0])) < apart) {
        /* Even multiples of the step are the rounder ones. */
        const int first =
            ticks.count > 3 && !axis->log && llround(ticks.values[0] / (ticks.values[1] - ticks.values[0])) % 2 != 0;
        ticks.count = (ticks.count + 1 - first) / 2;
        for (int tick = 0; tick < ticks.count; tick++) {
            ticks.values[tick] = ticks.values[first + 2 * tick];
            ticks.labels[tick] = ticks.labels[first + 2 * tick];
        }
    }
    return ticks;
}
