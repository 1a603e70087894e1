/* Dates and times of day. The machine's time zone and language play no part. */
#ifndef SOLVERS_PROGRAM_TABLES_DATE_H
#define SOLVERS_PROGRAM_TABLES_DATE_H

#include "program/tables/table.h"

enum { DAY_FIRST, MONTH_FIRST, NO_DAY = -1, SECONDS_A_DAY = 86400 };

typedef struct {
    int32_t day[2]; /**< Days since the year 0, as read in each order; NO_DAY where there is no such date. */
    int32_t second; /**< Since midnight, less the zone's offset. */
    int32_t nanosecond;
    bool is_pair; /**< A time alone like 14:30. It is read as hours and minutes, but may be minutes and seconds. */
} moment;

typedef struct {
    moment when;
    bool has_date, has_time, has_zone;
    bool has_split_seconds;      /**< A pair with a fraction, like 14:30.5, which only minutes and seconds have. */
    int first_field, short_year; /**< Of a date like 24/03/01, whose year is taken to come last; else -1. */
} date;

/** Whether all of the text is a date, a time of day, or both. */
bool date_parse(const char *text, date *result);

#endif
