#include "expression/builder.h"

#include "expression/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 32, MOST_CAPACITY = 1 << 28 };

/* A whole power becomes a product, which costs far less than pow, but gains a rounding error with each factor. */
enum { MOST_FACTORS = 8, MOST_CONSTANT_FACTORS = 1024 };

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static bool same_node(const hwi_node *a, const hwi_node *b)
{
    return a->operation == b->operation && a->variables == b->variables && bits_of(a->number) == bits_of(b->number) &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* The table's entry for a node, which is 0 if the node is new. */
static int *find_entry(const hwi_builder *builder, const hwi_node *node)
{
    uint64_t hash = mix(mix(node->operation, bits_of(node->number)), node->variables);
    for (int which = 0; which < 3; which++) hash = mix(hash, node->operands[which]);
    for (;; hash++) {
        int *entry = &builder->table[hash & (2 * builder->capacity - 1)];
        if (!*entry || same_node(&builder->graph.nodes[*entry - 1], node)) return entry;
    }
}

static bool grow(hwi_builder *builder)
{
    const int capacity = builder->capacity ? 2 * builder->capacity : FIRST_CAPACITY;
    hwi_node *nodes = capacity > MOST_CAPACITY ? NULL : realloc(builder->graph.nodes, capacity * sizeof *nodes);
    if (!nodes) return false;
    builder->graph.nodes = nodes;
    free(builder->table);
    if (!(builder->table = calloc(2 * capacity, sizeof *builder->table))) return false;
    builder->capacity = capacity;
    for (int i = 0; i < builder->graph.count; i++) *find_entry(builder, &nodes[i]) = i + 1;
    return true;
}

static int add_node(hwi_builder *builder, hwi_node node)
{
    if (!builder->out_of_memory && builder->graph.count == builder->capacity) builder->out_of_memory = !grow(builder);
    if (builder->out_of_memory) return 0;
    int *entry = find_entry(builder, &node);
    if (!*entry) {
        builder->graph.nodes[builder->graph.count] = node;
        *entry = ++builder->graph.count;
    }
    return *entry - 1;
}

int hwi_build_whole(hwi_builder *builder, int64_t whole)
{
    return add_node(builder, (hwi_node){.operation = HWI_NUMBER, .whole = whole});
}

int hwi_build_number(hwi_builder *builder, double number)
{
    if (builder->is_whole) return hwi_build_whole(builder, (int64_t)number);
    return add_node(builder, (hwi_node){.operation = HWI_NUMBER, .number = number});
}

int hwi_build_variable(hwi_builder *builder, int bit, int which)
{
    return add_node(builder, (hwi_node){.operation = HWI_VARIABLE, .variables = UINT32_C(1) << bit, .number = which});
}

static bool is_number(const hwi_builder *builder, int position)
{
    return builder->graph.nodes[position].operation == HWI_NUMBER;
}

static double number_at(const hwi_builder *builder, int position)
{
    const hwi_node *node = &builder->graph.nodes[position];
    return builder->is_whole ? (double)node->whole : node->number;
}

static bool commutes(hwi_operation operation)
{
    return operation == HWI_ADD || operation == HWI_MULTIPLY || (operation >= HWI_EQUAL && operation <= HWI_OR);
}

/* A division by 0 or a negative power stays, since it is a fault only where it is reached. */
static int fold_whole(hwi_builder *builder, hwi_node node)
{
    const bool wraps = node.operation == HWI_ADD || node.operation == HWI_SUBTRACT || node.operation == HWI_MULTIPLY;
    int64_t values[3] = {0};
    for (int which = 0; which < hwi_operand_count(node.operation); which++) {
        if (!is_number(builder, node.operands[which])) return add_node(builder, node);
        values[which] = builder->graph.nodes[node.operands[which]].whole;
        if (builder->is_32_bit && values[which] != (int32_t)values[which] && !wraps && node.operation != HWI_NEGATE)
            return add_node(builder, node);
    }
    const bool divides = node.operation == HWI_DIVIDE || node.operation == HWI_MOD;
    if ((divides && values[1] == 0) || (node.operation == HWI_POWER && values[1] < 0)) return add_node(builder, node);
    const int64_t value = hwi_whole_value(node.operation, values[0], values[1], values[2]);
    const bool narrows = builder->is_32_bit && (node.operation != HWI_NEGATE || values[0] == INT32_MIN);
    return hwi_build_whole(builder, narrows ? (int32_t)value : value);
}

static int add_folded(hwi_builder *builder, hwi_operation operation, int a, int b, int c)
{
    const bool swapped = builder->sorts_operands && b < a && commutes(operation);
    hwi_node node = {.operation = operation, .operands = {swapped ? b : a, swapped ? a : b, c}};
    for (int which = 0; which < hwi_operand_count(operation); which++)
        node.variables |= builder->graph.nodes[node.operands[which]].variables;
    if (builder->is_whole) return fold_whole(builder, node);
    if (node.variables) return add_node(builder, node);
    return hwi_build_number(
        builder, hwi_operation_value(operation, number_at(builder, a), number_at(builder, b), number_at(builder, c)));
}

static int as_condition(hwi_builder *builder, int position)
{
    if (hwi_is_condition(builder->graph.nodes[position].operation)) return position;
    return add_folded(builder, HWI_NOT_EQUAL, position, hwi_build_number(builder, 0), 0);
}

static int build_logic(hwi_builder *builder, hwi_operation operation, int a, int b)
{
    a = as_condition(builder, a);
    b = as_condition(builder, b);
    const double decisive = operation == HWI_OR;
    if (is_number(builder, a)) return number_at(builder, a) == decisive ? a : b;
    if (is_number(builder, b) && number_at(builder, b) != decisive) return a;
    if (is_number(builder, b)) return builder->keeps_conditions ? add_folded(builder, HWI_SELECT, a, b, b) : b;
    return add_folded(builder, operation, a, b, 0);
}

static int build_select(hwi_builder *builder, int condition, int a, int b)
{
    condition = as_condition(builder, condition);
    if (is_number(builder, condition)) return number_at(builder, condition) != 0 ? a : b;
    return a == b && !builder->keeps_conditions ? a : add_folded(builder, HWI_SELECT, condition, a, b);
}

static int build_product(hwi_builder *builder, int base, int factors)
{
    if (factors == 1) return base;
    const int half = build_product(builder, base, factors / 2),
              square = add_folded(builder, HWI_MULTIPLY, half, half, 0);
    return factors % 2 ? add_folded(builder, HWI_MULTIPLY, square, base, 0) : square;
}

/* The sum of two doubles, of which the second is what rounding took from the first. */
typedef struct {
    double high, low;
} double_double;

static double_double multiply(double_double a, double_double b)
{
    const double product = a.high * b.high, rest = fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high);
    const double high = product + rest;
    return (double_double){high, rest - (high - product)};
}

/* A product in twice the precision, rounded once, so that 10^-5 is 1e-5. SLEEF's pow is often a last bit away. */
static double whole_power(double base, double power)
{
    double_double product = {1, 0}, square = {base, 0};
    for (int factors = (int)fabs(power); factors > 0; factors /= 2, square = multiply(square, square))
        if (factors % 2) product = multiply(product, square);
    if (!(fabs(product.high) > 1e-290 && fabs(product.high) < 1e290))
        return hwi_operation_value(HWI_POWER, base, power, 0);
    if (power >= 0) return product.high;
    const double inverse = 1 / product.high;
    return inverse + inverse * (fma(-product.high, inverse, 1) - product.low * inverse);
}

static int build_power(hwi_builder *builder, int base, int exponent)
{
    const double power = is_number(builder, exponent) ? number_at(builder, exponent) : NAN;
    if (builder->is_whole)
        return power >= 1 && power <= MOST_FACTORS ? build_product(builder, base, (int)power)
                                                   : add_folded(builder, HWI_POWER, base, exponent, 0);
    if (power != floor(power) || fabs(power) > (is_number(builder, base) ? MOST_CONSTANT_FACTORS : MOST_FACTORS))
        return add_folded(builder, HWI_POWER, base, exponent, 0);
    if (power == 0) return hwi_build_number(builder, 1);
    if (is_number(builder, base)) return hwi_build_number(builder, whole_power(number_at(builder, base), power));
    const int product = build_product(builder, base, (int)fabs(power));
    return power > 0 ? product : add_folded(builder, HWI_DIVIDE, hwi_build_number(builder, 1), product, 0);
}

/* The reciprocal of a power of two is exact, so the product has the quotient's bits. */
static int build_quotient(hwi_builder *builder, int a, int b)
{
    int exponent;
    if (builder->is_whole || !is_number(builder, b) || fabs(frexp(number_at(builder, b), &exponent)) != 0.5 ||
        abs(exponent) > 64)
        return add_folded(builder, HWI_DIVIDE, a, b, 0);
    return add_folded(builder, HWI_MULTIPLY, a, hwi_build_number(builder, 1 / number_at(builder, b)), 0);
}

int hwi_build_operation(hwi_builder *builder, hwi_operation operation, int a, int b, int c)
{
    if (builder->out_of_memory) return 0;
    switch (operation) {
    case HWI_NOT: return add_folded(builder, HWI_NOT, as_condition(builder, a), 0, 0);
    case HWI_NOT_EQUAL:
        return is_number(builder, b) && number_at(builder, b) == 0 &&
                       hwi_is_condition(builder->graph.nodes[a].operation)
                   ? a
                   : add_folded(builder, operation, a, b, 0);
    case HWI_AND:
    case HWI_OR: return build_logic(builder, operation, a, b);
    case HWI_SELECT: return build_select(builder, a, b, c);
    case HWI_DIVIDE: return build_quotient(builder, a, b);
    case HWI_POWER: return build_power(builder, a, b);
    default: return add_folded(builder, operation, a, b, c);
    }
}

int hwi_build_table(hwi_builder *builder, hwi_operation operation, hwi_table *table, int argument)
{
    if (builder->out_of_memory) return 0;
    if (is_number(builder, argument))
        return hwi_build_number(builder, hwi_table_value(table, operation, number_at(builder, argument)));
    return add_node(builder,
                    (hwi_node){operation, builder->graph.nodes[argument].variables, {argument}, .table = table});
}

int hwi_build_like(hwi_builder *builder, const hwi_node *node, const int operands[3])
{
    if (hwi_operand_count(node->operation) == 0) return add_node(builder, *node);
    if (hwi_is_table(node->operation)) return hwi_build_table(builder, node->operation, node->table, operands[0]);
    return hwi_build_operation(builder, node->operation, operands[0], operands[1], operands[2]);
}

int hwi_build_graph(hwi_builder *builder, const hwi_graph *graph, const int *arguments)
{
    int *built = calloc(graph->count, sizeof *built);
    builder->out_of_memory |= !built;
    for (int i = 0; built && i < graph->count; i++) {
        const hwi_node *node = &graph->nodes[i];
        int operands[3] = {0};
        for (int which = 0; which < hwi_operand_count(node->operation); which++)
            operands[which] = built[node->operands[which]];
        if (node->operation == HWI_VARIABLE && arguments)
            built[i] = arguments[hwi_variable_number(node)];
        else
            built[i] = hwi_build_like(builder, node, operands);
    }
    const int result = builder->out_of_memory ? 0 : built[graph->count - 1];
    free(built);
    return result;
}

/* Sets needed[i] to 1 for each node that a result needs, and counts them. */
static int mark_needed(const hwi_graph *graph, const int *results, int result_count, int *needed)
{
    int count = 0;
    for (int i = 0; i < result_count; i++) needed[results[i]] = 1;
    for (int i = graph->count - 1; i >= 0; i--) {
        if (!needed[i]) continue;
        count++;
        for (int which = 0; which < hwi_operand_count(graph->nodes[i].operation); which++)
            needed[graph->nodes[i].operands[which]] = 1;
    }
    return count;
}

hw_status hwi_builder_finish(const hwi_builder *builder, int *results, int result_count, hwi_graph *graph)
{
    const hwi_graph *all = &builder->graph;
    int *positions = builder->out_of_memory ? NULL : calloc(all->count, sizeof *positions);
    *graph = (hwi_graph){0};
    if (positions) graph->nodes = malloc((mark_needed(all, results, result_count, positions) + 1) * sizeof(hwi_node));
    for (int i = 0; graph->nodes && i < all->count; i++) {
        if (!positions[i]) continue;
        hwi_node node = all->nodes[i];
        for (int which = 0; which < hwi_operand_count(node.operation); which++)
            node.operands[which] = positions[node.operands[which]];
        positions[i] = graph->count;
        graph->nodes[graph->count++] = node;
    }
    for (int i = 0; graph->nodes && i < result_count; i++) results[i] = positions[results[i]];
    free(positions);
    hwi_graph_retain_tables(graph);
    return graph->nodes ? HW_OK : hwi_out_of_memory("an expression");
}

void hwi_builder_release(hwi_builder *builder)
{
    free(builder->graph.nodes);
    free(builder->table);
}
