/* The secant method, kept inside a bracket that it must halve every third step. */
#include "quadrature/survey.h"

typedef struct {
    double x, y;
} sample;

/* The workspace holds the function's nodes at another point of the line. Only those that vary along it are computed. */
static sample take(hwi_workspace *work, const hwi_graph *function, double level, double point[HWI_AXES], int axis,
                   double x)
{
    double *values = work->values;
    point[axis] = x;
    work->effort += function->count;
    for (int position = 0; position < function->count; position++) {
        const hwi_node *node = &function->nodes[position];
        if (!(node->variables >> axis & 1)) continue;
        if (node->operation == HWI_VARIABLE) {
            values[position] = x;
            continue;
        }
        const double a = values[node->operands[0]], b = values[node->operands[1]];
        if (node->operation == HWI_ADD || node->operation == HWI_SUBTRACT)
            values[position] = node->operation == HWI_ADD ? a + b : a - b;
        else if (node->operation == HWI_MULTIPLY)
            values[position] = a * b;
        else
            values[position] = hwi_node_value(node, a, b, values[node->operands[2]]);
    }
    return (sample){x, values[function->count - 1] - level};
}

bool hwi_find_level(hwi_workspace *work, const hwi_graph *function, double level, double point[HWI_AXES], int axis,
                    hwi_interval ends, double tolerance)
{
    enum { MOST_STEPS = 400 };
    point[axis] = ends.lo;
    sample low = {ends.lo, hwi_graph_at(work, function, point) - level};
    sample high = take(work, function, level, point, axis, ends.hi);
    if (!(low.y < 0 && high.y > 0) && !(low.y > 0 && high.y < 0)) return false;
    sample older = low, newer = high;
    double promised = ends.hi - ends.lo;
    for (int step = 1; step <= MOST_STEPS; step++) {
        double x = newer.x - (newer.x - older.x) * (newer.y / (newer.y - older.y));
        const double width = high.x - low.x, middle = low.x + width / 2;
        const bool slow = step % 3 == 0 && step > 3 && width > promised / 2;
        if (step % 3 == 0) promised = width;
        if (slow || !(x >= low.x && x <= high.x)) x = middle;
        const double least = 0x1p-52 * fabs(x);
        point[axis] = x;
        if (width <= 2 * least || (step > 1 && fabs(x - newer.x) <= tolerance)) break;
        older = newer;
        newer = take(work, function, level, point, axis, hwi_lesser(hwi_greater(x, low.x + least), high.x - least));
        if (newer.y == 0) break;
        *((newer.y < 0) == (low.y < 0) ? &low : &high) = newer;
    }
    return true;
}
