/* Expressions in x, y, z and t from a format, and their means over a lattice. */
#ifndef TESTS_QUADRATURE_FORMULA_H
#define TESTS_QUADRATURE_FORMULA_H

#include "../support.h"

#include <math.h>

#define assert_near(found, expected, tolerance)                                            \
    do {                                                                                   \
        const double found_ = (found), expected_ = (expected);                             \
        if (!(fabs(found_ - expected_) <= (tolerance)))                                    \
            fail_msg("%s gives %.12g in place of %.12g", formula_text, found_, expected_); \
    } while (0)

/* That of the latest formula. */
static char formula_text[8192];

/* Those that formulas may call. */
static hw_function formula_functions[4];
static int formula_function_count;

typedef struct {
    hw_expression *expression;
    hw_quadrature *quadrature;
} formula;

static inline hw_expression *parse(const char *text)
{
    static const char *const variables[] = {"x", "y", "z", "t", "w", NULL};
    hw_expression *expression;
    assert_ok(hw_expression_create(&(hw_expression_desc){sizeof(hw_expression_desc), text, .variables = variables,
                                                         .functions = formula_functions,
                                                         .function_count = formula_function_count},
                                   &expression));
    return expression;
}

__attribute__((format(printf, 1, 2))) static inline formula formula_create(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formula_text, sizeof formula_text, format, arguments);
    va_end(arguments);
    formula self = {parse(formula_text), NULL};
    assert_ok(hw_quadrature_create(self.expression, NULL, &self.quadrature));
    return self;
}

static inline void formula_destroy(formula self)
{
    hw_quadrature_destroy(self.quadrature);
    hw_expression_destroy(self.expression);
}

static inline double random_in(uint64_t *seed, double least, double most)
{
    return least + (most - least) * random_unit(seed);
}

/* From 0 to 1 along each axis. An axis of no cells is fixed at 0. */
static inline hw_lattice unit_lattice(hw_index x, hw_index y, hw_index z, hw_index t)
{
    hw_lattice lattice = {.cells = {x, y, z, t}};
    for (int axis = 0; axis < 4; axis++) {
        if (lattice.cells[axis] > 0) lattice.spacing[axis] = 1 / (double)lattice.cells[axis];
        if (lattice.cells[axis] == 0) lattice.cells[axis] = 1;
    }
    return lattice;
}

static inline hw_index count_cells(const hw_lattice *lattice)
{
    return lattice->cells[0] * lattice->cells[1] * lattice->cells[2] * lattice->cells[3];
}

/* Every cell, packed with x first. */
static inline hw_means_desc whole_request(hw_lattice lattice, hw_mean mean, double *values)
{
    hw_means_desc desc = {.size = sizeof desc, .lattice = lattice, .values = values, .mean = mean};
    if (mean == HW_MEAN_HARMONIC || mean == HW_MEAN_SERIES) desc.flags = HW_MEANS_POSITIVE;
    for (int axis = 0; axis < 4; axis++) {
        desc.hi[axis] = lattice.cells[axis];
        desc.stride[axis] = axis == 0 ? 1 : desc.stride[axis - 1] * lattice.cells[axis - 1];
    }
    return desc;
}

static inline hw_means_report take_means(formula self, hw_means_desc desc)
{
    hw_means_report report;
    if (hw_quadrature_means(self.quadrature, &desc, &report) != HW_OK)
        fail_msg("%s: %s", formula_text, hw_error_message());
    return report;
}

#endif
