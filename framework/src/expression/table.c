/* Making a table, and looking values up in it. */
#include "expression/table.h"

#include <stdlib.h>

enum { MOST_ROWS = 100000000 };

static hw_status check_rows(const hw_table_desc *desc)
{
    if (desc->flags & ~HW_TABLE_SEAMLESS) return hw_error_set(HW_ERR_ARGUMENT, "hw_table_desc has an unknown flag.");
    if (desc->count < 1 || desc->count > MOST_ROWS)
        return hw_error_set(HW_ERR_ARGUMENT, "a table has 1 to %d rows, but this one has %lld.", MOST_ROWS,
                            (long long)desc->count);
    const double *arguments = desc->arguments, *values = desc->values;
    if (!arguments || !values) return hw_error_set(HW_ERR_ARGUMENT, "hw_table_desc lacks its arguments or its values.");
    for (int row = 0; row < desc->count; row++) {
        if (!isfinite(arguments[row]) || !isfinite(values[row]))
            return hw_error_set(HW_ERR_ARGUMENT, "row %d of the table is %g %g, but both must be finite.", row + 1,
                                arguments[row], values[row]);
        const double run = row > 0 ? arguments[row] - arguments[row - 1] : 0;
        if (run < 0)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the table's argument falls from %.15g to %.15g at row %d. Sort the rows.",
                                arguments[row - 1], arguments[row], row + 1);
        if (run > 0 && (isinf(arguments[row] - arguments[0]) || isinf((values[row] - values[row - 1]) / run)))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the table's length or slope overflows at row %d. Use other units, or repeat an "
                                "argument for a jump.",
                                row + 1);
    }
    return HW_OK;
}

static void list_pieces(hwi_table *self, const hw_table_desc *desc)
{
    const double *arguments = desc->arguments, *values = desc->values;
    self->pieces[self->count++] = (hwi_table_piece){.value = values[0], .end_value = values[0]};
    for (int row = 0; row < desc->count; row++) {
        const bool is_last = row + 1 == desc->count;
        if (!is_last && arguments[row + 1] == arguments[row]) continue;
        hwi_table_piece piece = {arguments[row], values[row], 0, values[row + !is_last]};
        if (!is_last) piece.slope = (piece.end_value - piece.value) / (arguments[row + 1] - piece.start);
        const hwi_table_piece *before = &self->pieces[self->count - 1];
        const bool stays_level =
            before->value == piece.value && before->end_value == piece.value && piece.end_value == piece.value;
        if (!stays_level || (is_last && self->count == 1)) self->pieces[self->count++] = piece;
    }
    self->pieces[0].start = self->pieces[1].start;
}

/* It never falls as the argument rises, whatever the rounding. */
static inline int bucket_of(const hwi_table *self, double argument)
{
    const double bucket = (argument - self->pieces[0].start) * self->buckets_per_unit;
    return (int)hwi_lesser(hwi_greater(bucket, 0), self->count - 1);
}

/* With a larger scale, the bucket of an argument could depend on whether subnormal numbers are flushed. */
static void fill_buckets(hwi_table *self)
{
    const double length = self->pieces[self->count - 1].start - self->pieces[0].start;
    self->buckets_per_unit = length > 1e-200 && length < 1e200 ? self->count / length : 0;
    for (int bucket = 0, piece = 0; bucket <= self->count; bucket++) {
        while (piece + 1 < self->count && bucket_of(self, self->pieces[piece + 1].start) < bucket) piece++;
        self->buckets[bucket] = piece;
    }
}

hw_status hwi_table_create(const hw_table_desc *desc, hwi_table **created)
{
    HW_TRY(check_rows(desc));
    hwi_table *self = malloc(sizeof *self);
    if (!self) return hwi_out_of_memory("a table");
    *self = (hwi_table){.references = 1,
                        .is_seamless = desc->flags & HW_TABLE_SEAMLESS,
                        .arguments = {desc->arguments[0], desc->arguments[desc->count - 1]},
                        .pieces = calloc(desc->count + 1, sizeof *self->pieces),
                        .buckets = calloc(desc->count + 2, sizeof *self->buckets)};
    if (self->pieces && self->buckets) {
        list_pieces(self, desc);
        fill_buckets(self);
    }
    if (self->count == 0 || !hwi_table_build_tree(self)) {
        hwi_table_release(self);
        return hwi_out_of_memory("a table");
    }
    *created = self;
    return HW_OK;
}

void hwi_table_retain(hwi_table *table)
{
    atomic_fetch_add(&table->references, 1);
}

void hwi_table_release(hwi_table *table)
{
    if (atomic_fetch_sub(&table->references, 1) > 1) return;
    free(table->pieces);
    free(table->buckets);
    free(table->tree);
    free(table);
}

static inline int find(const hwi_table *self, double argument)
{
    const int *bucket = &self->buckets[bucket_of(self, argument)];
    int low = bucket[0], high = bucket[1];
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(self->pieces[middle].start <= argument ? &low : &high) = middle;
    }
    return self->pieces[high].start <= argument ? high : low;
}

int hwi_table_find(const hwi_table *table, double argument)
{
    return find(table, argument);
}

static inline double look_up(const hwi_table *self, hwi_operation operation, double argument)
{
    if (isnan(argument)) return argument;
    const hwi_table_piece *piece = &self->pieces[find(self, argument)];
    return operation == HWI_TABLE ? hwi_table_piece_value(piece, argument) : piece->slope;
}

double hwi_table_value(const hwi_table *table, hwi_operation operation, double argument)
{
    return look_up(table, operation, argument);
}

/* Neighbouring cells mostly lie in one piece, which then needs no search. */
void hwi_table_values(const hwi_table *table, hwi_operation operation, double *results, const double *arguments,
                      int count)
{
    const hwi_table_piece *piece = table->pieces;
    for (int i = 0, end; i < count; i = end) {
        if (!isnan(arguments[i])) piece = &table->pieces[find(table, arguments[i])];
        const hwi_table_piece own = *piece;
        const double low = piece > table->pieces ? own.start : -INFINITY;
        const double high = piece + 1 < table->pieces + table->count ? piece[1].start : INFINITY;
        results[i] = isnan(arguments[i])      ? arguments[i]
                     : operation == HWI_TABLE ? hwi_table_piece_value(&own, arguments[i])
                                              : own.slope;
        for (end = i + 1; end < count && arguments[end] >= low && arguments[end] < high; end++)
            results[end] = operation == HWI_TABLE ? hwi_table_piece_value(&own, arguments[end]) : own.slope;
    }
}
