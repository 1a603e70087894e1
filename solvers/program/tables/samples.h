/* A table's rows as its file has them, before the whole file has settled what they mean. */
#ifndef SOLVERS_PROGRAM_TABLES_SAMPLES_H
#define SOLVERS_PROGRAM_TABLES_SAMPLES_H

#include "program/tables/date.h"
#include "program/tables/layout.h"

enum { ARGUMENT, VALUE };

typedef struct {
    table_rows *rows;    /**< The value is NaN in a gap. The arguments are not set where there are moments. */
    int *lines;          /**< These three have an element for each row. */
    uint8_t (*forms)[2]; /**< The number_form of the argument and of the value. */
    moment *moments;     /**< NULL unless the arguments are dates or times. */
    date first;          /**< The first row's. */
    bool first_field_varies, short_year_varies, has_split_seconds;
} samples;

/** Read up to `capacity` rows. Release them after a failure too. */
hw_status samples_read(records *rows, const table_layout *layout, const table_request *request, int capacity,
                       samples *self);
void samples_release(samples *self);

/** Set the arguments from the moments. The rows have their heading. */
hw_status samples_count_seconds(const samples *self, unsigned options);

#endif
