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
    return fabs(b / 2 - a / 2) > fmax(1e-14 * fmax(fabs(a), fabs(b)), 1e-300);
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

double axis_place(const chart_axis *axis, double value)
{
    if (axis->log) return (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low));
    return (value / 2 - axis->low / 2) / (axis->high / 2 - axis->low / 2);
}

/* `decimals` digits follow the point; a negative number of them asks for an exponent and at most that many figures. */
static void add_tick(tick_list *ticks, double value, int decimals)
{
    if (ticks->count == MOST_TICKS) return;
    char digits[28];
    if (decimals >= 0 || value == 0) {
        snprintf(digits, sizeof digits, "%.*f", decimals > 0 ? decimals : 0, fabs(value));
    } else {
        snprintf(digits, sizeof digits, "%.*e", -decimals - 1, fabs(value));
        char *exponent = strchr(digits, 'e');
        snprintf(exponent, digits + sizeof digits - exponent, "e%d", (int)strtol(exponent + 1, NULL, 10));
    }
    snprintf(ticks->labels[ticks->count], sizeof *ticks->labels, "%s%s", value < 0 ? "\u2212" : "", digits);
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
    const bool plain = largest >= -3 && largest < 6;
    const int decimals = plain ? (power < 0 ? -power : 0) : -(largest - power + 1);
    tick_list ticks = {0};
    const hw_index last = (hw_index)floor(high / step + 1e-6);
    for (hw_index multiple = (hw_index)ceil(low / step - 1e-6); multiple <= last; multiple++)
        add_tick(&ticks, (double)multiple * step, decimals);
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
                add_tick(&ticks, value, !plain ? -1 : power < 0 ? -power : 0);
        }
    return ticks;
}

tick_list axis_ticks(const chart_axis *axis, int wanted)
{
    const double low = fmin(axis->low, axis->high), high = fmax(axis->low, axis->high);
    wanted = wanted < 2 ? 2 : wanted > MOST_TICKS / 2 ? MOST_TICKS / 2 : wanted;
    return axis->log && high / 8 > low ? log_ticks(low, high, wanted) : linear_ticks(low, high, wanted, axis->whole);
}
