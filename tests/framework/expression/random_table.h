/* Random tables, and their values by a plain search. */
#ifndef TESTS_EXPRESSION_RANDOM_TABLE_H
#define TESTS_EXPRESSION_RANDOM_TABLE_H

#include "../support.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int count;
    double *arguments, *values;
    hw_expression *expression;
} table;

static inline table table_allocate(int count)
{
    return (table){count, calloc(count, sizeof(double)), calloc(count, sizeof(double)), NULL};
}

static inline table table_finish(table self, int flags)
{
    const hw_table_desc desc = {sizeof desc, self.count, self.arguments, self.values, flags};
    assert_ok(hw_expression_create_table(&desc, &self.expression));
    return self;
}

static inline void table_destroy(table self)
{
    hw_expression_destroy(self.expression);
    free(self.arguments);
    free(self.values);
}

/* Values from 1 to 2 at uneven arguments, with bunched rows, level stretches and perhaps jumps. */
static inline table table_draw(uint64_t *seed, int count, double from, double to, bool jumps)
{
    table self = table_allocate(count);
    double length = 0;
    for (int row = 0; row < count; row++) {
        const hw_index kind = random_between(seed, 0, 9);
        if (row > 0 && !(jumps && kind == 0))
            length += (kind == 1 ? 1e-3 : kind == 2 ? 8 : 1) * (0.1 + random_unit(seed));
        self.arguments[row] = length;
        self.values[row] = row > 0 && kind >= 8 ? self.values[row - 1] : 1 + random_unit(seed);
    }
    for (int row = 0; row < count; row++)
        self.arguments[row] = from + (length > 0 ? self.arguments[row] / length * (to - from) : 0);
    return table_finish(self, 0);
}

static inline double table_at(table self, double argument)
{
    int row = 0;
    while (row < self.count && self.arguments[row] <= argument) row++;
    if (row == 0 || row == self.count) return isnan(argument) ? NAN : self.values[row - (row > 0)];
    const double share = (argument - self.arguments[row - 1]) / (self.arguments[row] - self.arguments[row - 1]);
    return self.values[row - 1] + share * (self.values[row] - self.values[row - 1]);
}

#endif
