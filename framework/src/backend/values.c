/* A public expression at any number of points. */
#include "backend/executable.h"
#include "backend/interpreter.h"
#include "expression/expression.h"

#include <stdlib.h>
#include <string.h>

static void release_compiled(hwi_executable *compiled)
{
    if (compiled) hwi_executable_release(compiled);
    free(compiled);
}

static hw_status describe(const hw_expression *expression, hwi_executable **described)
{
    if (!(*described = calloc(1, sizeof **described))) return hwi_out_of_memory("an expression");
    return hwi_update_from_graph(hwi_expression_graph(expression), &(*described)->update);
}

void hw_expression_compile(hw_expression *expression, MPI_Comm comm, const hw_options *options, double points)
{
    if (expression->compiled || hwi_expression_graph(expression)->count > HWI_MOST_UPDATE_NODES) return;
    hwi_executable *compiled;
    if (hw_error_agree(comm, describe(expression, &compiled)) != HW_OK ||
        hwi_executable_compile(compiled, comm, options, NULL, points) != HW_OK || !compiled->generated)
        return release_compiled(compiled);
    expression->compiled = compiled;
    expression->release_compiled = release_compiled;
}

void hw_expression_cache(const hw_expression *expression, const hw_options *options, double points)
{
    if (hwi_expression_graph(expression)->count > HWI_MOST_UPDATE_NODES) return;
    hwi_executable *described;
    if (describe(expression, &described) == HW_OK) hwi_update_cache(&described->update, options, NULL, points);
    release_compiled(described);
}

static void run_compiled(const hwi_executable *compiled, const double *const *variables, hw_index count, double *values)
{
    hw_tile tile;
    tile.box = (hw_box){{0}, {count, 1, 1}};
    tile.stride[1] = tile.stride[2] = 0;
    tile.out[0] = values;
    for (int i = 0; i < compiled->update.input_count; i++) tile.in[i] = variables[compiled->update.inputs[i].field];
    hwi_executable_run(compiled, &tile, NULL);
}

hw_status hw_expression_values(const hw_expression *expression, hw_isa isa, const double *const *variables,
                               hw_index count, double *values)
{
    if (expression->compiled && expression->compiled->isa == isa) {
        run_compiled(expression->compiled, variables, count, values);
        return HW_OK;
    }
    const hwi_graph *graph = hwi_expression_graph(expression);
    hwi_interpreter *interpreter = hwi_interpreter_create(isa);
    const bool loaded = interpreter && hwi_interpreter_load(interpreter, graph, UINT32_MAX);
    for (hw_index first = 0; loaded && first < count; first += HWI_BLOCK_POINTS) {
        const int length = (int)hwi_min(HWI_BLOCK_POINTS, count - first);
        const double *points[HW_EXPRESSION_MAX_VARIABLES] = {NULL};
        for (int variable = 0; variable < HW_EXPRESSION_MAX_VARIABLES; variable++)
            if (hw_expression_variables(expression) >> variable & 1) points[variable] = variables[variable] + first;
        hwi_interpreter_set_points(interpreter, points, length);
        memcpy(values + first, hwi_interpreter_run(interpreter, NULL), length * sizeof *values);
    }
    hwi_interpreter_destroy(interpreter);
    return loaded ? HW_OK : hwi_out_of_memory("an expression's values");
}
