/* Random texts for stages, over fields a, b, c..., the scalars p and q, and some functions. */
#ifndef TESTS_RANDOM_UPDATE_H
#define TESTS_RANDOM_UPDATE_H

#include <halowave.h>

enum { MOST_FIELDS = 4, RADIUS = 2, FUNCTIONS = 3 };

typedef struct {
    int dimensions, field_count, flags;
    hw_type types[MOST_FIELDS];
    const char *names[MOST_FIELDS + 1];
    char text[8192];
} random_update;

/* Two tables, and a function of two arguments that reads one. They last as long as the program. */
const hw_function *random_functions(void);

void draw_update(uint64_t *seed, random_update *update);

double cell_value(hw_type type, const void *cells, hw_index index);

/* Mostly moderate numbers, and in floats a few awkward ones. */
void draw_cell(uint64_t *seed, hw_type type, void *cells, hw_index index);

#endif
