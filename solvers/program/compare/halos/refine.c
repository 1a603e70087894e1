#include "program/compare/halos/refine.h"

#include "program/allocate.h"
#include "program/commands/solvers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *refine_obstacle(const run_file *file, const trial_state *state)
{
    const char *key;
    for (int position = 0; run_file_input_at(file, position, &key); position++)
        if (strncmp(key, "tables.", strlen("tables.")) != 0) return "a map fits only the grid that it was made for";
    if (state->kind != STEPS_ADAPTIVE) return NULL;
    return "on a finer grid an adaptive step does other work. Another time.scheme has it";
}

/* Each prime factor goes to the axis that is least refined so far, the largest first. An axis of one cell stays so,
 * unless all are. */
static void share_factor(const trial_state *state, int factor, int by_axis[3])
{
    int primes[32], count = 0;
    for (int prime = 2; factor > 1; prime++)
        for (; factor % prime == 0; factor /= prime) primes[count++] = prime;
    by_axis[0] = by_axis[1] = by_axis[2] = 1;
    while (count > 0) {
        int chosen = -1;
        for (int axis = 0; axis < state->dimensions; axis++)
            if (state->cells[axis] > 1 && (chosen < 0 || by_axis[axis] <= by_axis[chosen])) chosen = axis;
        by_axis[chosen < 0 ? 0 : chosen] *= primes[--count];
    }
}

/* Each LENGTH:CELLS[:RATIO] keeps its length and its ratio. */
static hw_status print_segments(FILE *stream, const run_file *file, const char *key, int factor)
{
    char **segments;
    int count;
    HW_TRY(run_file_split_list(file, key, RUN_LINE_BYTES, &segments, &count));
    fprintf(stream, "%s=", key);
    for (int at = 0; at < count; at++) {
        const char *cells = segments[at] + run_length_before(segments[at], ":") + 1;
        const int length = (int)run_length_before(cells, ":");
        fprintf(stream, " %.*s%d*(%.*s)%s", (int)(cells - segments[at]), segments[at], factor, length, cells,
                cells + length);
    }
    free((void *)segments);
    return HW_OK;
}

/* One a line. A limit shrinks as the square of a cell's width; the halving allows for the smallest cell of a graded
 * axis. How long a step is has no bearing on its cost. */
static hw_status print_overrides(FILE *stream, const run_file *file, const trial_state *state, const int by_axis[3])
{
    const bool is_graded = !run_file_find(file, "grid.cells");
    if (!is_graded) fputs("grid.cells=", stream);
    for (int axis = 0; axis < state->dimensions; axis++) {
        if (is_graded)
            HW_TRY(print_segments(stream, file, (const char *[]){"grid.x", "grid.y", "grid.z"}[axis], by_axis[axis]));
        else
            fprintf(stream, " %lld", (long long)state->cells[axis] * by_axis[axis]);
        if (is_graded || axis == state->dimensions - 1) fputc('\n', stream);
    }
    if (state->kind != STEPS_WITH_A_LIMIT || run_file_is(file, "time.step", "auto")) return HW_OK;
    const double most = fmax(by_axis[0], fmax(by_axis[1], by_axis[2]));
    double step;
    HW_TRY(run_file_positive(file, "time.step", &step));
    fprintf(stream, "time.step=%.17g\n", step / (2 * most * most));
    return HW_OK;
}

hw_status refine_problem(const run_file *file, const trial_state *state, int factor, run_file **refined)
{
    int by_axis[3], count = 0;
    share_factor(state, factor, by_axis);
    char *lines, *overrides[4], *text = run_file_format(file);
    size_t length;
    FILE *stream = allocated(open_memstream(&lines, &length));
    hw_status status = print_overrides(stream, file, state, by_axis);
    allocated(fclose(stream) == 0 ? lines : NULL);
    for (char *rest = lines; status == HW_OK && *rest;) overrides[count++] = strsep(&rest, "\n");
    const solver *chosen;
    if (status == HW_OK) status = solver_load("the refined problem", text, count, overrides, refined, &chosen);
    if (status == HW_OK) status = solver_check(*refined, chosen);
    free(text);
    free(lines);
    return status;
}
