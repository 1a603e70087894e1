#include "program/inspect/view.h"

#include <math.h>
#include <string.h>

hw_index view_time_index(const hw_array *times, double time)
{
    hw_index below = 0, above = times->shape[0];
    while (above - below > 1) {
        const hw_index middle = (below + above) / 2;
        *(hw_array_value(times, middle) <= time ? &below : &above) = middle;
    }
    return below;
}

static hw_index nearest_frame(const hw_array *times, double time)
{
    const hw_index below = view_time_index(times, time);
    return below + (below + 1 < times->shape[0] &&
                    hw_array_value(times, below + 1) - time <= time - hw_array_value(times, below));
}

static hw_status choose_frame(view *chosen, const view_request *request)
{
    const hw_index frames = chosen->file->frames;
    const char *text = request->frame ? request->frame : request->time;
    chosen->frame = frames - 1;
    chosen->frame_chosen = text != NULL;
    if (!text) return HW_OK;
    if (request->frame && request->time) return hw_error_set(HW_ERR_ARGUMENT, "give --frame or --time, not both.");
    if (!chosen->dataset || !chosen->dataset->in_time)
        return hw_error_set(HW_ERR_ARGUMENT, "--frame and --time are for a field that has frames.");
    double number;
    const bool valid = view_take_number(&text, &number) && !*text;
    if (request->frame) {
        if (!valid || number != floor(number) || number < (double)-frames || number >= (double)frames)
            return hw_error_set(HW_ERR_ARGUMENT, "there is no frame %s: %s has frames 0 to %lld, and -1 is the last.",
                                request->frame, chosen->file->path, (long long)frames - 1);
        chosen->frame = (hw_index)number + (number < 0 ? frames : 0);
        return HW_OK;
    }
    const hw_array *time = chosen->file->time;
    const double first = hw_array_value(time, 0), last = hw_array_value(time, frames - 1),
                 slack = 0.01 * (last - first);
    if (!valid || number < first - slack || number > last + slack)
        return hw_error_set(HW_ERR_ARGUMENT, "--time %s is not among the times of %s, which run from %g to %g.",
                            request->time, chosen->file->path, first, last);
    chosen->frame = nearest_frame(time, number);
    return HW_OK;
}

static hw_status count_shown_frames(view *chosen, bool animate)
{
    enum { MOST_ANIMATED = 400 };
    chosen->shown_frames = 1;
    if (!animate) return HW_OK;
    if (!chosen->dataset || !chosen->dataset->in_time || chosen->frame_chosen)
        return hw_error_set(HW_ERR_ARGUMENT, "an animation shows all frames of a field, so it needs a field with "
                                             "frames and takes no --frame, --time or --probes.");
    chosen->shown_frames = chosen->file->frames < MOST_ANIMATED ? chosen->file->frames : MOST_ANIMATED;
    return HW_OK;
}

hw_index view_spread_frame(const view *chosen, hw_index number, hw_index count)
{
    return count > 1 ? number * (chosen->file->frames - 1) / (count - 1) : chosen->frame;
}

hw_slab view_frame_box(const view *chosen, hw_index frame)
{
    hw_slab box = chosen->box;
    if (chosen->dataset->in_time) box.start[0] = frame;
    return box;
}

double view_frame_time(const view *chosen, hw_index frame)
{
    return hw_array_value(chosen->file->time, frame);
}

hw_status view_choose(const hw_reader *file, const view_request *request, view *chosen)
{
    *chosen = (view){.file = file, .request = request, .settings = inspect_settings(file), .extremes = SUMMARY_EMPTY};
    if (file->frames == 0 && file->reserved_frames > 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no finished frame yet.", file->path);
    HW_TRY(view_choose_data(chosen));
    HW_TRY(choose_frame(chosen, request));
    HW_TRY(count_shown_frames(chosen, request->animate));
    const double end = file->frames > 0 ? view_frame_time(chosen, file->frames - 1) : 0;
    HW_TRY(
        caption_choose_unit(chosen->settings, CAPTION_TIME, file->time, request->time_units, end, &chosen->time_unit));
    HW_TRY(view_choose_window(chosen));
    return view_choose_style(chosen);
}

void view_release(view *chosen)
{
    for (size_t position = 0; position < sizeof chosen->axes / sizeof *chosen->axes; position++)
        stored_axis_release(&chosen->axes[position].cells);
    run_file_destroy(chosen->settings);
}
