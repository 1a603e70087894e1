/* A range of a sweep: "KEY from A to B", and then "step S", "factor F", "count N" or "count N log".
 *
 * It has no '=', so it cannot be mistaken for a value. */
#ifndef SOLVERS_PROGRAM_SUBMIT_RANGE_H
#define SOLVERS_PROGRAM_SUBMIT_RANGE_H

#include <halowave/base.h>
#include <stdbool.h>

typedef struct {
    char *key;
    long double first, last; /**< `last` is a value only if the steps reach it. */
    long double stride;      /**< The difference between neighbours, or their ratio. */
    bool geometric;
    int digits; /**< Significant digits of the values between the ends. */
    int count;
} sweep_range;

/** One sentence on how to write a range. */
extern const char range_advice[];

/** Read a range of at most `most` values, which all differ. The caller frees its key, after a failure too. */
hw_status range_parse(const char *text, int most, sweep_range *self);

/** "KEY=VALUE" for one of the values, for free(). It is the decimal that a person would write: 0.3 after 0.2. */
char *range_assignment(const sweep_range *self, int which);

#endif
