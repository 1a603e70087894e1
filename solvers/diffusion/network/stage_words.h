/* The words of a stage's text. Each field, number and law gets its symbol when it is first said. All calls are local.
 */
#ifndef SOLVERS_DIFFUSION_NETWORK_STAGE_WORDS_H
#define SOLVERS_DIFFUSION_NETWORK_STAGE_WORDS_H

#include "diffusion/network/stage_text.h"

#include <stdio.h>

typedef struct {
    const network *net;
    stage_text *result;
    FILE *stream;
} writer;

/* A cell, by its offset along a stored axis. */
typedef struct {
    int axis, offset;
} neighbour;

static const neighbour here = {0, 0};

__attribute__((format(printf, 2, 3))) void say(const writer *self, const char *format, ...);

/** `kept` is where the network keeps the field, which need not exist yet. */
void say_field(const writer *self, hw_field *const *kept, neighbour at);
void say_work(const writer *self, const char *before, work_field which, const char *after);

/** A number, or with a period one for each step. A table has one for each substep. */
void say_scalar(const writer *self, const double *values, hw_index period);
void say_table(const writer *self, const char *before, const double *values, const char *after);

/** The name of an expression, as a function of its first `count` variables. */
void say_function(const writer *self, expression law, int count);

/** With the place and the maps of one cell, and the u of another. */
void say_law(const writer *self, expression law, neighbour place_of, neighbour state_of);

#endif
