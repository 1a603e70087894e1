/* From a column of dates or times to seconds since the earliest. */
#include "program/tables/samples.h"

static int64_t whole_seconds(const moment *when, int order)
{
    return (int64_t)when->day[order] * SECONDS_A_DAY + when->second;
}

/* One rounding, so that 0.1 s after the start has the bits of 0.1. */
static double seconds_between(const moment *from, const moment *to, int order)
{
    const double whole = (double)(whole_seconds(to, order) - whole_seconds(from, order));
    return to->nanosecond == from->nanosecond ? whole : (whole * 1e9 + (to->nanosecond - from->nanosecond)) / 1e9;
}

/* The first line with a date that does not exist when read in that order, or 0. */
static int line_against(const samples *self, int order)
{
    for (int row = 0; row < self->rows->count; row++)
        if (self->moments[row].day[order] == NO_DAY) return self->lines[row];
    return 0;
}

/* The first line whose time since the first row depends on the order, or 0. */
static int line_that_differs(const samples *self)
{
    const int32_t *first = self->moments[0].day;
    for (int row = 1; row < self->rows->count; row++) {
        const int32_t *day = self->moments[row].day;
        if (day[DAY_FIRST] - first[DAY_FIRST] != day[MONTH_FIRST] - first[MONTH_FIRST]) return self->lines[row];
    }
    return 0;
}

static hw_status choose_order(const samples *self, unsigned options, int *order)
{
    const int against[] = {line_against(self, DAY_FIRST), line_against(self, MONTH_FIRST)};
    if (against[DAY_FIRST] && against[MONTH_FIRST])
        return hw_error_set(HW_ERR_ARGUMENT,
                            "the date on line %d has its month first, and that on line %d its day. Write all dates "
                            "like 2024-03-31.",
                            against[DAY_FIRST], against[MONTH_FIRST]);
    if (options & (WITH_DAY_FIRST | WITH_MONTH_FIRST)) {
        *order = options & WITH_DAY_FIRST ? DAY_FIRST : MONTH_FIRST;
        if (!against[*order]) return HW_OK;
        return hw_error_set(HW_ERR_ARGUMENT, "the date on line %d cannot have its %s first.", against[*order],
                            *order == DAY_FIRST ? "day" : "month");
    }
    *order = against[DAY_FIRST] ? MONTH_FIRST : DAY_FIRST;
    if (self->short_year_varies && !self->first_field_varies)
        return hw_error_set(
            HW_ERR_ARGUMENT,
            "its dates are ambiguous: a year of two digits could come first or last. Write them like "
            "2024-03-31, or if it is last, add 'with day first' or 'with month first' to the key's value.");
    if (against[DAY_FIRST] || against[MONTH_FIRST] || !line_that_differs(self)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "its dates are ambiguous: that on line %d could have the day or the month first. Add 'with day "
                        "first' or 'with month first' to the key's value, or write ISO dates like 2024-03-31.",
                        line_that_differs(self));
}

/* -1, 0 or 1: the days to add so that a step between two times of day is the shorter way round the clock. */
static int midnights_between(const moment *from, const moment *to)
{
    const int step = to->second - from->second;
    return (step < -SECONDS_A_DAY / 2) - (step > SECONDS_A_DAY / 2);
}

/* Times of day that fall somewhere pass midnight, if that puts them all in order. */
static void pass_midnights(moment *times, int count)
{
    bool falls = false, forwards = true, backwards = true;
    for (int row = 1; row < count; row++) {
        if (times[row].second > SECONDS_A_DAY) return;
        const int step = times[row].second - times[row - 1].second;
        const int shorter = step + SECONDS_A_DAY * midnights_between(&times[row - 1], &times[row]);
        falls |= step < 0;
        forwards &= shorter >= 0;
        backwards &= shorter <= 0;
    }
    for (int row = 1; falls && (forwards || backwards) && row < count; row++)
        times[row].day[DAY_FIRST] = times[row - 1].day[DAY_FIRST] + midnights_between(&times[row - 1], &times[row]);
}

/* 14:30 is minutes and seconds if the header says so, or if some row has a fraction. */
static hw_status settle_pairs(const samples *self)
{
    const table_heading *heading = &self->rows->heading;
    const bool is_stopwatch = heading->is_stopwatch || self->has_split_seconds;
    for (int row = 0; row < self->rows->count; row++) {
        if (!self->moments[row].is_pair) continue;
        if (is_stopwatch)
            self->moments[row].second /= 60;
        else if (heading->unit && heading->unit->seconds < 3600)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the time on line %d is ambiguous under '%s'. Head the column mm:ss or hh:mm.",
                                self->lines[row], heading->text);
    }
    return HW_OK;
}

hw_status samples_count_seconds(const samples *self, unsigned options)
{
    table_rows *rows = self->rows;
    int order = DAY_FIRST;
    HW_TRY(settle_pairs(self));
    if (self->first.has_date)
        HW_TRY(choose_order(self, options, &order));
    else
        pass_midnights(self->moments, rows->count);
    const moment *earliest = self->moments;
    for (int row = 1; row < rows->count; row++)
        if (seconds_between(earliest, &self->moments[row], order) < 0) earliest = &self->moments[row];
    for (int row = 0; row < rows->count; row++)
        rows->arguments[row] = seconds_between(earliest, &self->moments[row], order);
    rows->dated = true;
    return HW_OK;
}
