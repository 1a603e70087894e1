/* A table's rows, wherever they came from: their order and their checksum. */
#include "program/tables/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void table_release(table_rows *rows)
{
    free(rows->arguments);
    free(rows->values);
}

/* Most steps decide, so that the row blamed for a disorder is the odd one. */
static bool mostly_falls(const table_rows *rows)
{
    int balance = 0;
    for (int row = 1; row < rows->count; row++)
        balance +=
            (rows->arguments[row] > rows->arguments[row - 1]) - (rows->arguments[row] < rows->arguments[row - 1]);
    return balance < 0;
}

static hw_status check_direction(const table_rows *rows, const int *places, const char *noun, bool falls)
{
    for (int row = 1; row < rows->count; row++) {
        const double before = rows->arguments[row - 1], now = rows->arguments[row];
        const double back = falls ? now - before : before - now;
        if (back <= 0) continue;
        if (!rows->dated)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "%s %d is out of order: its argument %.15g follows %.15g. Sort the rows.", noun,
                                places[row], now, before);
        /* When clocks go back an hour, the step is that hour less the usual one. */
        const double usual = row > 1 ? fabs(before - rows->arguments[row - 2]) : 0;
        const bool clock_change = back <= 3600 && back + usual >= 3000 && back + usual <= 4200;
        return hw_error_set(HW_ERR_ARGUMENT, "%s %d is out of order: its time is %.15g s %s that of %s %d. %s", noun,
                            places[row], back, falls ? "after" : "before", noun, places[row - 1],
                            clock_change ? "That looks like the end of daylight saving time. Write the times in UTC, "
                                           "or with their offsets as in 02:30+01:00."
                                         : "Sort the rows.");
    }
    return HW_OK;
}

/* Gaps go, and so does a row that only repeats the one before. Of three with one argument the middle would be lost. */
static hw_status keep_distinct_rows(table_rows *rows, const int *places, const char *noun)
{
    double *arguments = rows->arguments, *values = rows->values;
    int kept = 0;
    for (int row = 0; row < rows->count; row++) {
        if (isnan(values[row]) ||
            (kept > 0 && arguments[row] == arguments[kept - 1] && values[row] == values[kept - 1]))
            continue;
        if (kept > 1 && arguments[row] == arguments[kept - 2])
            return hw_error_set(HW_ERR_ARGUMENT,
                                "%s %d is the third with the same %s. Two make a jump, but a third has no meaning.%s",
                                noun, places[row], rows->dated ? "time" : "argument",
                                rows->dated ? " Save the times with all their digits." : "");
        arguments[kept] = arguments[row] + 0.0; /* -0 becomes 0 */
        values[kept++] = values[row] + 0.0;
    }
    rows->count = kept;
    if (kept >= 2) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "it has %s row of numbers, but a table needs two or more.",
                        kept ? "one" : "no");
}

static void reverse(double *numbers, int count)
{
    for (int low = 0, high = count - 1; low < high; low++, high--) {
        const double kept = numbers[low];
        numbers[low] = numbers[high];
        numbers[high] = kept;
    }
}

hw_status table_order(table_rows *rows, const int *places, const char *noun)
{
    const bool falls = mostly_falls(rows);
    HW_TRY(check_direction(rows, places, noun, falls));
    HW_TRY(keep_distinct_rows(rows, places, noun));
    if (falls) {
        reverse(rows->arguments, rows->count);
        reverse(rows->values, rows->count);
    }
    return HW_OK;
}

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t sum, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    sum = (sum ^ bits) + 0x9E3779B97F4A7C15U;
    sum = (sum ^ sum >> 30) * 0xBF58476D1CE4E5B9U;
    sum = (sum ^ sum >> 27) * 0x94D049BB133111EBU;
    return sum ^ sum >> 31;
}

uint64_t table_checksum(const table_rows *rows)
{
    uint64_t sum = 0;
    for (int row = 0; row < rows->count; row++) sum = mix(mix(sum, rows->arguments[row]), rows->values[row]);
    return sum;
}
