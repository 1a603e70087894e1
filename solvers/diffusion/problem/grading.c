#include "diffusion/problem/grading.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SEGMENTS = 2000, MOST_CELLS = 10000000 };

typedef struct {
    double length, ratio;
    hw_index cells;
} segment;

static hw_status refuse_segment(const run_file *file, const char *key, int number, const char *problem)
{
    return run_file_error(file, key,
                          "is not valid: segment %d %s. Write each as LENGTH:CELLS or LENGTH:CELLS:RATIO, as in "
                          "0.5e-3:10 5e-3:20:4, where RATIO is the last cell's width over the first's.",
                          number + 1, problem);
}

/* It cuts the word at its colons. */
static hw_status read_segment(const run_file *file, const char *key, int number, char *word, segment *self)
{
    double numbers[3] = {0, 0, 1};
    char *parts[4];
    int count = 0;
    for (bool more = true; more && count < 4; word++) {
        parts[count++] = word;
        word += run_length_before(word, ":");
        more = *word;
        *word = '\0';
    }
    if (count < 2 || count > 3) return refuse_segment(file, key, number, count < 2 ? "has no colon" : "is too long");
    for (int part = 0; part < count; part++) {
        if (!*parts[part]) return refuse_segment(file, key, number, "has nothing beside a colon");
        HW_TRY(run_file_constant(file, key, parts[part], &numbers[part]));
    }
    const double cells = round(numbers[1]);
    if (!(numbers[0] > 0)) return refuse_segment(file, key, number, "needs a length greater than 0");
    if (cells < 1 || fabs(numbers[1] - cells) > 4 * DBL_EPSILON * cells)
        return refuse_segment(file, key, number, "needs a whole number of cells, at least 1");
    if (cells > MOST_CELLS) return run_file_error(file, key, "is past the limit of 1e7 cells on such an axis.");
    if (!(numbers[2] >= 1e-9 && numbers[2] <= 1e9))
        return refuse_segment(file, key, number, "needs a ratio from 1e-9 to 1e9");
    if (cells == 1 && numbers[2] != 1) return refuse_segment(file, key, number, "has a ratio, but only one cell");
    *self = (segment){numbers[0], numbers[2], (hw_index)cells};
    return HW_OK;
}

/* `faces[0]` is given. The widths form a geometric series. */
static void place_faces(const segment *part, expression power, double *faces)
{
    const double growth =
        hw_expression_value(power, (const double[]){part->ratio, 1 / fmax(1, (double)part->cells - 1)});
    double width = 1, total = 0;
    for (hw_index cell = 0; cell < part->cells; cell++, width *= growth) faces[cell + 1] = total += width;
    for (hw_index cell = 1; cell <= part->cells; cell++) faces[cell] = faces[0] + part->length * (faces[cell] / total);
}

static hw_status join_segments(const run_file *file, const char *key, const segment *parts, int count,
                               formula_pool *pool, graded_axis *self)
{
    const double first_width = parts->length / (double)parts->cells;
    bool equal = true;
    for (const segment *part = parts; part < parts + count; part++) {
        self->cells += part->cells;
        self->size += part->length;
        equal &= part->ratio == 1 && fabs(part->length / (double)part->cells / first_width - 1) <= 4 * DBL_EPSILON;
    }
    if (self->cells > MOST_CELLS) return run_file_error(file, key, "is past the limit of 1e7 cells on such an axis.");
    if (equal) return HW_OK;
    double *next = self->faces = formula_pool_allocate(pool, self->cells + 1, sizeof *self->faces);
    const expression power = formula_compose(pool, "x^y", (const expression[]){NULL});
    for (const segment *part = parts; part < parts + count; next += part++->cells) place_faces(part, power, next);
    return HW_OK;
}

hw_status grading_read(const run_file *file, const char *key, formula_pool *pool, graded_axis *self)
{
    *self = (graded_axis){0};
    char **words;
    int count;
    HW_TRY(run_file_split_list(file, key, MOST_SEGMENTS, &words, &count));
    segment *parts = formula_pool_allocate(pool, count, sizeof *parts);
    hw_status status = HW_OK;
    for (int number = 0; number < count && status == HW_OK; number++)
        status = read_segment(file, key, number, words[number], &parts[number]);
    free(words);
    HW_TRY(status);
    return join_segments(file, key, parts, count, pool, self);
}
