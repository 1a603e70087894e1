/** Arithmetic given as text, such as "x < 0.5 ? 1 : k*exp(-t)". docs/run-files.md has the language.
 *
 *  A value has the same bits on any processor, at one point or among many. All calls but one are local and need no
 *  MPI, and any number of threads may evaluate one expression at the same time. */
#ifndef HALOWAVE_EXPRESSION_H
#define HALOWAVE_EXPRESSION_H

#include <halowave/options.h>

typedef struct hw_expression hw_expression;

enum { HW_EXPRESSION_MAX_VARIABLES = 32 };

/** A name for an expression, which may use the variables and other parameters. */
typedef struct hw_parameter {
    const char *name, *text;
} hw_parameter;

/** A name for an expression that the text may call, as in f(a, b). The call stands for that expression with its
 *  variable i replaced by argument i. It need not outlive what is made from it. */
typedef struct hw_function {
    const char *name;
    const hw_expression *expression;
    int64_t arguments; /**< From 1 to HW_EXPRESSION_MAX_VARIABLES. */
} hw_function;

/** Variables, parameters and functions share one set of names, which ignores letter case. */
typedef struct hw_expression_desc {
    size_t size;
    const char *text;
    const char *const *variables; /**< Their names, ending with NULL. */
    const char *const *reserved;  /**< Likewise, the problem's variables. Those not listed above are refused. */
    const hw_parameter *parameters;
    int64_t parameter_count;
    int64_t text_offset; /**< Characters before `text` in what the user wrote, for the place that a message gives. */
    int64_t *faulty_parameter; /**< If given, it receives the position of the parameter with a mistake, or else -1. */
    const hw_function *functions;
    int64_t function_count;
    int64_t *faulty_function; /**< Likewise for a function that is refused, as for its name. */
} hw_expression_desc;

/** Parse the text and the parameters that it uses, in time linear in their length. It keeps none of the strings.
 *
 *  A mistake fails with HW_ERR_ARGUMENT, and a message that gives its place and its cure. */
HW_API hw_status hw_expression_create(const hw_expression_desc *desc, hw_expression **expression);
HW_API void hw_expression_destroy(hw_expression *expression);

enum {
    /** The rows lie on the faces of the cells that means are taken over, or on their centres, as those of a graded
     *  grid's coordinate do. halowave/quadrature.h then takes the table and its slope as smooth, which is far faster.
     */
    HW_TABLE_SEAMLESS = 1
};

typedef struct hw_table_desc {
    size_t size;
    hw_index count;                   /**< Of rows, from 1 to 10^8. */
    const double *arguments, *values; /**< Finite, and the arguments never fall. */
    int64_t flags;
} hw_table_desc;

/** An expression of variable 0 that is linear between the rows, exact at them, and holds its end values outside them.
 *  A repeated argument is a jump, at which the later value holds. NaN gives NaN. Use it as an hw_function.
 *
 *  The rows are copied, into about 55 bytes each, and shared by everything that is made from the expression. */
HW_API hw_status hw_expression_create_table(const hw_table_desc *desc, hw_expression **expression);

/** Whether the expression reads `table` beyond its last row, past rounding, for some value of `variable` from `from` to
 *  `to`. If so `at`, unless it is NULL, receives about the first. Only arguments in that variable alone count, and only
 *  where no condition on it hides them: not in t < 100 ? air(t) : 0 after 100. It gives 0 for want of memory. */
HW_API int hw_expression_overruns(const hw_expression *expression, const hw_expression *table, int variable,
                                  double from, double to, double *at);

/** Whether the expression reads `table` at the variable without scaling it, as air(t), air(t + 5) and
 *  air(min(t, 60) % 10) do and air(t/60) does not. */
HW_API int hw_expression_looks_up(const hw_expression *expression, const hw_expression *table, int variable);

/** Fail like hw_expression_create on a mistake in any parameter or function, used or not. The text is ignored. */
HW_API hw_status hw_expression_check_parameters(const hw_expression_desc *desc);

/** Whether the text names the variable, parameter or function at a position, itself or through parameters. */
HW_API int hw_expression_uses(const hw_expression *expression, int variable);
HW_API int hw_expression_uses_parameter(const hw_expression *expression, int64_t parameter);
HW_API int hw_expression_uses_function(const hw_expression *expression, int64_t function);

/** A bit for each variable that is left after folding. One that a function ignores is not, nor the x of 0 ? x : 1. */
HW_API uint32_t hw_expression_variables(const hw_expression *expression);

/** How many of its operations are calls of functions or look-ups in tables, each of which costs as much as dozens of
 *  the others. */
HW_API int hw_expression_calls(const hw_expression *expression);

/** Whether both take the same operations on the same variables, however they were written. So a + b equals b + a, but
 *  (a + b) + c does not equal a + (b + c), nor one table another with the same rows. It gives 0 for want of memory. */
HW_API int hw_expression_equal(const hw_expression *a, const hw_expression *b);

/** The derivative by a variable, as an expression. It is 0 across a jump and one-sided at a kink: that to the right at
 * a table's row, and that of a where min(a, b) or max(a, b) has a tie. What does not change adds no NaN. */
HW_API hw_status hw_expression_derivative(const hw_expression *expression, int variable, hw_expression **derivative);

typedef struct hw_branch {
    hw_expression *where; /**< 1 or 0. It may be 0 everywhere. */
    hw_expression *value; /**< What is left of the expression there, with 0 * a and a + 0 folded. */
} hw_branch;

enum { HW_MAX_BRANCHES = 1024 };

typedef struct hw_branches {
    int64_t count;
    hw_branch *list;
} hw_branches;

/** Split an expression by its conditions on the `place` variables alone, wherever they stand. Sets have a bit for each
 *  variable. The branches cover every place once, and no two have equal values. A value with none of the `state`
 *  variables is not split further. A chain of n choices gives n + 1 branches, as does a sum over n separate boxes.
 *
 *  Fails with HW_ERR_ARGUMENT beyond HW_MAX_BRANCHES, or beyond 8 times as many cases on the way to them. */
HW_API hw_status hw_expression_branches(const hw_expression *expression, uint32_t place, uint32_t state,
                                        hw_branches *branches);
HW_API void hw_branches_release(hw_branches *branches);

/** The value at one point. Only those of hw_expression_variables are read.
 *
 *  It allocates only beyond 2000 operations, and then gives NaN for want of memory. */
HW_API double hw_expression_value(const hw_expression *expression, const double *variables);

/** The values at many points, with SIMD: values[i] is for variables[0][i], variables[1][i]...
 *
 *  `isa` comes from hw_options_isa. Only those of hw_expression_variables are read. Fails for want of memory only. */
HW_API hw_status hw_expression_values(const hw_expression *expression, hw_isa isa, const double *const *variables,
                                      hw_index count, double *values);

/** Let hw_expression_values run generated code for the options' instruction set, if about `points` values on each rank
 *  repay compiling; see halowave/compiler.h. The bits stay the same. Collective; no thread may be evaluating it. */
HW_API void hw_expression_compile(hw_expression *expression, MPI_Comm comm, const hw_options *options, double points);

/** Compile it into the cache for every instruction set instead, as before a job on nodes with no compiler. */
HW_API void hw_expression_cache(const hw_expression *expression, const hw_options *options, double points);

#endif
