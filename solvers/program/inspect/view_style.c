/* How a view is drawn: the range of its values, its contours and its proportions. */
#include "program/inspect/view.h"

#include <stdlib.h>
#include <string.h>

bool view_take_number(const char **text, double *number)
{
    char *end;
    *number = strtod(*text, &end);
    const bool taken = end != *text && isfinite(*number);
    *text = end + strspn(end, " ,:");
    return taken;
}

static hw_status choose_range(view *chosen)
{
    chart_axis *values = &chosen->values;
    const char *text = chosen->request->range;
    values->log = chosen->request->log;
    if (!text) return HW_OK;
    if (view_take_number(&text, &values->low) && view_take_number(&text, &values->high) && !*text &&
        values->low < values->high && (!values->log || values->low > 0))
        return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "--range %s should be two rising%s numbers, as in --range 20,100.",
                        chosen->request->range, values->log ? ", positive" : "");
}

static hw_status read_levels(const char *given, bool log, chart_contours *contours)
{
    *contours = (chart_contours){.listed = true};
    for (const char *text = given; *text;) {
        double level;
        if (contours->count == CHART_MOST_CONTOURS || !view_take_number(&text, &level) || (log && level <= 0) ||
            (contours->count > 0 && level <= contours->levels[contours->count - 1]))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "--levels %s should be 1 to %d rising%s numbers, as in --levels 300,1700.", given,
                                CHART_MOST_CONTOURS, log ? ", positive" : "");
        contours->levels[contours->count++] = level;
    }
    return HW_OK;
}

static hw_status choose_contours(view *chosen)
{
    enum { USUAL_CONTOURS = 8 };
    const view_request *request = chosen->request;
    if (request->contours && request->levels)
        return hw_error_set(HW_ERR_ARGUMENT, "give --contours or --levels, not both.");
    if (request->levels) return read_levels(request->levels, request->log, &chosen->contours);
    const bool is_field = !chosen->dataset->is_integer && chosen->axes[chosen->across].cells.centres &&
                          !view_is_gather(chosen) && !inspect_is_wave(chosen->settings, chosen->dataset->name);
    const char *text = request->contours;
    double count = is_field ? USUAL_CONTOURS : 0;
    if (text && (!view_take_number(&text, &count) || *text || count != floor(count) || count < 0 ||
                 count > CHART_MOST_CONTOURS))
        return hw_error_set(
            HW_ERR_ARGUMENT,
            "--contours %s should be a count from 0 to %d. For lines at given values, write --levels %s.",
            request->contours, CHART_MOST_CONTOURS, request->contours);
    chosen->contours = (chart_contours){.count = (int)count, .optional = !request->contours};
    return HW_OK;
}

bool view_is_gather(const view *chosen)
{
    return chosen->up >= 0 && chosen->axes[chosen->up].is_time;
}

double view_aspect(const view *chosen)
{
    if (view_is_gather(chosen)) return 0.85; /* it has no true proportions */
    const view_axis *up = &chosen->axes[chosen->up], *across = &chosen->axes[chosen->across];
    const double aspect = fabs((up->high - up->low) / (across->high - across->low));
    return isnormal(aspect) ? aspect : 1;
}

/* The least of 1, 2, 5, 10, 20 and so on that is at least `needed`. */
static double round_factor(double needed)
{
    const double least = fmax(0.999 * needed, 1), decade = pow(10, floor(log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

static hw_status choose_stretch(view *chosen)
{
    enum { MOST_SLENDER = 25, ONCE_STRETCHED = 6 };
    const double aspect = view_aspect(chosen), slenderness = fmax(aspect, 1 / aspect), most = ceil(4 * slenderness);
    const char *text = chosen->request->stretch;
    if (!text)
        chosen->stretch = slenderness < MOST_SLENDER * 1.001 ? 1 : round_factor(slenderness / ONCE_STRETCHED);
    else if (strcmp(text, "fill") == 0)
        chosen->stretch = round_factor(slenderness / 2.5);
    else if (!view_take_number(&text, &chosen->stretch) || *text || chosen->stretch < 1 || chosen->stretch > most)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "--stretch %s should be fill, or a factor from 1 to %g for the short side.",
                            chosen->request->stretch, most);
    return HW_OK;
}

static hw_status check_colours(const view *chosen)
{
    const char *colours = chosen->request->colours;
    if (!colours) return HW_OK;
    if (strcmp(colours, "sequential") != 0 && strcmp(colours, "diverging") != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "--colours %s should be sequential or diverging.", colours);
    return chosen->up >= 0
               ? HW_OK
               : hw_error_set(HW_ERR_ARGUMENT,
                              "--colours is for heat maps, so name a field or a line of receivers with --dataset.");
}

hw_status view_choose_style(view *chosen)
{
    enum { LEAST_DPI = 50, MOST_DPI = 600 };
    const view_request *request = chosen->request;
    HW_TRY(choose_range(chosen));
    HW_TRY(check_colours(chosen));
    if (request->dpi && (request->dpi < LEAST_DPI || request->dpi > MOST_DPI))
        return hw_error_set(HW_ERR_ARGUMENT, "--dpi %d should be from %d to %d.", request->dpi, LEAST_DPI, MOST_DPI);
    if (request->title && request->no_title)
        return hw_error_set(HW_ERR_ARGUMENT, "give --title or --no-title, not both.");
    if (request->time_axis && strcmp(request->time_axis, "log") != 0 && strcmp(request->time_axis, "linear") != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "--time-axis %s should be linear or log.", request->time_axis);
    if (request->time_axis && !chosen->series)
        return hw_error_set(HW_ERR_ARGUMENT, "--time-axis is for histories, and this picture has none.");
    if (chosen->up >= 0) {
        HW_TRY(choose_contours(chosen));
        return choose_stretch(chosen);
    }
    if (!request->contours && !request->levels && !request->stretch) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "--contours, --levels and --stretch are for heat maps, and this picture has curves only.");
}
