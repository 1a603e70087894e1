/* A public expression at any number of points. */
#include "backend/interpreter.h"

#include <string.h>

hw_status hw_expression_values(const hw_expression *expression, hw_isa isa, const double *const *variables,
                               hw_index count, double *values)
{
    const hwi_graph *graph = hwi_expression_graph(expression);
    hwi_interpreter *interpreter = hwi_interpreter_create(isa);
    const bool loaded = interpreter && hwi_interpreter_load(interpreter, graph, UINT32_MAX);
    for (hw_index first = 0; loaded && first < count; first += HWI_BLOCK_POINTS) {
        const int length = (int)hwi_min(HWI_BLOCK_POINTS, count - first);
        const double *points[HW_EXPRESSION_MAX_VARIABLES] = {NULL};
        for (int variable = 0; variable < HW_EXPRESSION_MAX_VARIABLES; variable++)
            if (hw_expression_uses(expression, variable)) points[variable] = variables[variable] + first;
        hwi_interpreter_set_points(interpreter, points, length);
        memcpy(values + first, hwi_interpreter_run(interpreter, NULL), length * sizeof *values);
    }
    hwi_interpreter_destroy(interpreter);
    return loaded ? HW_OK : hwi_out_of_memory("an expression's values");
}
