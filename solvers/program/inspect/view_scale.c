/* The ends and the colours of a view's scale of values. */
#include "program/allocate.h"
#include "program/inspect/view.h"

#include <stdlib.h>
#include <string.h>

/* Magnitudes are counted in bins by the first 16 bits of a double: 16 bins to each power of two. */
enum { BIN_SHIFT = 48, BINS = 0x7ff0, BINS_A_DOUBLING = 16 };

static double bin_end(int bin)
{
    const uint64_t bits = (uint64_t)(bin + 1) << BIN_SHIFT;
    double end;
    memcpy(&end, &bits, sizeof end);
    return end;
}

static hw_status count_magnitudes(const view *chosen, hw_index *counts, double *values)
{
    for (hw_index number = 0; number < chosen->shown_frames; number++) {
        const hw_slab box = view_frame_box(chosen, view_spread_frame(chosen, number, chosen->shown_frames));
        for (hw_slab block = {0}; hw_array_next_block(chosen->dataset, &box, &block);) {
            HW_TRY(hw_array_read(chosen->dataset, &block, HW_F64, values));
            for (hw_index at = 0, count = hw_array_count(chosen->dataset, &block); at < count; at++) {
                uint64_t bits;
                memcpy(&bits, &values[at], sizeof bits);
                if (isnormal(values[at])) counts[bits << 1 >> (BIN_SHIFT + 1)]++;
            }
        }
    }
    return HW_OK;
}

/* The least end of a scale beyond which lie at most a tenth of the values that would show on it: those over 1/64 of it.
 * A plain percentile would depend on how much of the map the wave has not reached. 0 if there are only zeros. */
static double clip_from(const hw_index *counts)
{
    enum { SHOWN = 6 * BINS_A_DOUBLING, DEEPEST = 30 * BINS_A_DOUBLING, ONE_IN = 10 };
    int top = BINS - 1;
    while (top > 0 && counts[top] == 0) top--;
    hw_index beyond = 0, shown = 0;
    double clip = 0;
    for (int bin = top, counted = top; bin > 0 && bin > top - DEEPEST; beyond += counts[bin--]) {
        for (; counted > 0 && counted > bin - SHOWN; counted--) shown += counts[counted];
        if (beyond * ONE_IN <= shown) clip = bin_end(bin);
    }
    return clip;
}

/* Lower `reach`, the largest magnitude, if a few values lie far beyond the rest, as they do near a source. */
static hw_status clip_outliers(const view *chosen, double *reach)
{
    hw_index *counts = allocate(BINS, sizeof *counts);
    double *values = allocate(HW_ARRAY_BLOCK, sizeof *values);
    const hw_status status = count_magnitudes(chosen, counts, values);
    const double clip = clip_from(counts);
    if (clip > 0 && clip < *reach / 4) *reach = clip;
    free(values);
    free(counts);
    return status;
}

const hw_array *view_field(const view *chosen)
{
    if (!inspect_is_line(chosen->dataset)) return chosen->dataset;
    const caption measure = caption_of_measure(chosen->file, chosen->settings, chosen->dataset);
    return caption_measured_field(chosen->file, chosen->settings, &measure);
}

static bool is_wave(const view *chosen)
{
    return view_field(chosen) && inspect_is_wave(chosen->settings, view_field(chosen)->name);
}

/* A temperature may have both signs, but its 0 means nothing. A wave's does, even while it has one sign. */
static bool diverges(const view *chosen, double low, double high)
{
    const view_request *request = chosen->request;
    if (request->colours) return strcmp(request->colours, "diverging") == 0;
    if (request->log || low >= high || !(view_is_gather(chosen) || inspect_has_solver(chosen->file, "equations")))
        return false;
    if (request->range) return low == -high;
    return fmin(-low, high) >= (is_wave(chosen) ? -0.1 : 0.1) * fmax(-low, high);
}

static hw_status fit_map(view *chosen)
{
    chart_axis *values = &chosen->values;
    const hw_array_summary *all = &chosen->extremes;
    if (chosen->request->range || values->log || all->min >= all->max) {
        values->diverging = diverges(chosen, values->low, values->high);
        return HW_OK;
    }
    double reach = fmax(-all->min, all->max);
    if (view_is_gather(chosen) || is_wave(chosen)) HW_TRY(clip_outliers(chosen, &reach));
    values->low = fmax(all->min, -reach);
    values->high = fmin(all->max, reach);
    values->diverging = diverges(chosen, values->low, values->high);
    if (values->diverging) {
        values->low = -reach;
        values->high = reach;
    }
    return HW_OK;
}

hw_status view_fit_values(view *chosen)
{
    chart_axis *values = &chosen->values;
    hw_array_summary *all = &chosen->extremes;
    for (hw_index number = 0; values->low == values->high && number < chosen->shown_frames; number++) {
        const hw_slab box = view_frame_box(chosen, view_spread_frame(chosen, number, chosen->shown_frames));
        hw_array_summary summary;
        HW_TRY(hw_array_summarise(chosen->dataset, &box, &summary));
        summary_widen(all, &summary);
    }
    if (chosen->up >= 0) HW_TRY(fit_map(chosen));
    *values =
        chart_fit_axis(*values, values->log ? all->least_positive : all->min, all->max, chosen->up < 0 ? 0.05 : 0);
    return HW_OK;
}
