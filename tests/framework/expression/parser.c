/* Random texts, with no more brackets than they need, against the values that they were drawn with. */
#include "expression/graph.h"
#include "numbers.h"

enum { TRIALS = 4000, DEPTH = 4, PARAMETERS = 3, TEXT_BYTES = 4096 };
typedef enum { CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM } level;

typedef struct {
    char text[TEXT_BYTES];
    double value;
    level level;
} term;

typedef struct {
    uint64_t seed;
    double at[2];
    term parameters[PARAMETERS];
    int parameter_count;
} drawing;

__attribute__((format(printf, 3, 4))) static term make(level own, double value, const char *format, ...)
{
    term made = {.value = value, .level = own};
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(made.text, sizeof made.text, format, arguments), 1, TEXT_BYTES - 1);
    va_end(arguments);
    return made;
}

static term at_least(level least, term part)
{
    return part.level >= least ? part : make(ATOM, part.value, "( %s)", part.text);
}

static const char *either(drawing *self, const char *one, const char *other)
{
    return random_between(&self->seed, 0, 1) ? one : other;
}

static term draw_atom(drawing *self)
{
    const int which = (int)random_between(&self->seed, 0, 3 + self->parameter_count);
    const double number = (double)random_between(&self->seed, 0, 12) / 4;
    if (which < 2) return make(ATOM, self->at[which], "%s", which ? either(self, "y", "Y") : "x");
    if (which == 2) return make(ATOM, number, "%g", number);
    if (which == 3) return make(ATOM, number / 10, "%ge-1", number);
    return make(ATOM, self->parameters[which - 4].value, "%s%d", either(self, "p", "P"), which - 4);
}

static term binary(level own, double value, term a, const char *sign, term b)
{
    return make(own, value, "%s%s%s", at_least(own + (own == COMPARISON), a).text, sign, at_least(own + 1, b).text);
}

static term call(const char *name, hwi_operation operation, term a, term b)
{
    const double value = hwi_operation_value(operation, a.value, b.value, 0);
    if (hwi_operand_count(operation) == 1) return make(ATOM, value, "%s(%s)", name, a.text);
    return make(ATOM, value, "%s (%s, %s)", name, a.text, b.text);
}

static term draw_logic(drawing *self, term a, term b, term c)
{
    const double x = a.value, y = b.value, z = c.value;
    switch (random_between(&self->seed, 0, 10)) {
    case 0: return binary(OR, x != 0 || y != 0, a, either(self, "||", " or "), b);
    case 1: return binary(AND, x != 0 && y != 0, a, either(self, "&&", " AND "), b);
    case 2: return make(NOT, x == 0, "not %s", at_least(NOT, a).text);
    case 3: return binary(COMPARISON, x < y, a, "<", b);
    case 4: return binary(COMPARISON, x >= y, a, " >= ", b);
    case 5: return binary(COMPARISON, x == y, a, "==", b);
    case 6: return binary(COMPARISON, x != y, a, "!=", b);
    case 7:
        return make(COMPARISON, x <= y && y < z, "%s <= %s < %s", at_least(SUM, a).text, at_least(SUM, b).text,
                    at_least(SUM, c).text);
    case 8:
        return make(COMPARISON, x > y && y > z, "%s>%s>%s", at_least(SUM, a).text, at_least(SUM, b).text,
                    at_least(SUM, c).text);
    default: return make(CHOICE, x != 0 ? y : z, "%s ? %s : %s", at_least(OR, a).text, b.text, c.text);
    }
}

static term draw_arithmetic(drawing *self, term a, term b)
{
    const double x = a.value, y = b.value;
    switch (random_between(&self->seed, 0, 11)) {
    case 0: return binary(SUM, x + y, a, " + ", b);
    case 1: return binary(SUM, x - y, a, "-", b);
    case 2: return binary(PRODUCT, x * y, a, "*", b);
    case 3: return binary(PRODUCT, x / y, a, "/", b);
    case 4: return binary(PRODUCT, hwi_operation_value(HWI_MOD, x, y, 0), a, " % ", b);
    case 5: return make(SIGN, -x, "-%s", at_least(SIGN, a).text);
    case 6: return make(POWER, x * x, "%s%s2", at_least(ATOM, a).text, either(self, "^", "**"));
    case 7: return make(POWER, hwi_operation_value(HWI_POWER, x, -self->at[0], 0), "%s^-x", at_least(ATOM, a).text);
    case 8: return call("sin", HWI_SIN, a, b);
    case 9: return call("Floor", HWI_FLOOR, a, b);
    case 10: return call("atan2", HWI_ATAN2, a, b);
    default: return make(ATOM, isnan(x) || isnan(y) ? NAN : y < x ? y : x, "min(%s,%s)", a.text, b.text);
    }
}

static term draw(drawing *self, int depth)
{
    if (depth == 0 || random_between(&self->seed, 0, 7) == 0) return draw_atom(self);
    const term a = draw(self, depth - 1), b = draw(self, depth - 1);
    if (random_between(&self->seed, 0, 2)) return draw_arithmetic(self, a, b);
    return draw_logic(self, a, b, draw(self, depth - 1));
}

static bool is_condition(const hwi_node *node)
{
    return node->operation == HWI_NOT || (node->operation >= HWI_LESS && node->operation <= HWI_OR);
}

static bool same_node(const hwi_node *a, const hwi_node *b)
{
    return a->operation == b->operation && a->variables == b->variables && same_bits(a->number, b->number) &&
           !isnan(a->number) && memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* What expression/graph.h promises. */
static void assert_tidy(const hwi_graph *graph)
{
    bool needed[TEXT_BYTES] = {false};
    needed[graph->count - 1] = true;
    for (int i = graph->count - 1; i >= 0; i--) {
        const hwi_node *node = &graph->nodes[i];
        const hwi_operation operation = node->operation;
        const bool is_logic = operation == HWI_NOT || operation == HWI_AND || operation == HWI_OR;
        assert_true(needed[i] && (node->variables == 0) == (operation == HWI_NUMBER));
        uint32_t variables = 0;
        for (int which = 0; which < hwi_operand_count(operation); which++) {
            const int operand = node->operands[which];
            assert_true(operand < i);
            if (is_logic || (operation == HWI_SELECT && which == 0)) assert_true(is_condition(&graph->nodes[operand]));
            needed[operand] = true;
            variables |= graph->nodes[operand].variables;
        }
        for (int which = hwi_operand_count(operation); which < 3; which++) assert_int_equal(node->operands[which], 0);
        if (operation != HWI_VARIABLE) assert_int_equal(node->variables, variables);
        for (int other = 0; other < i; other++) assert_false(same_node(node, &graph->nodes[other]));
    }
}

static void random_texts_mean_what_they_say(void **unused)
{
    (void)unused;
    drawing self = {.seed = 4};
    /* Each may use those after it. */
    const hw_parameter parameters[PARAMETERS] = {
        {"p2", self.parameters[2].text}, {"p1", self.parameters[1].text}, {"p0", self.parameters[0].text}};
    for (int trial = 0; trial < TRIALS; trial++) {
        self.at[0] = 3 * random_unit(&self.seed);
        self.at[1] = (double)random_between(&self.seed, -4, 4) / 2;
        for (self.parameter_count = 0; self.parameter_count < PARAMETERS; self.parameter_count++)
            self.parameters[self.parameter_count] = draw(&self, 2);
        const term whole = draw(&self, DEPTH);
        const hw_expression_desc desc = {.size = sizeof desc,
                                         .text = whole.text,
                                         .variables = (const char *[]){"x", "y", NULL},
                                         .parameters = parameters,
                                         .parameter_count = PARAMETERS};
        hw_expression *expression;
        assert_ok(hw_expression_create(&desc, &expression));
        double in_a_block;
        assert_ok(hw_expression_values(expression, hw_options_isa(NULL), (const double *[]){self.at, self.at + 1}, 1,
                                       &in_a_block));
        const double found = hw_expression_value(expression, self.at);
        if (!same_bits(found, whole.value) || !same_bits(in_a_block, found))
            fail_msg("%s is %a, and %a in a block, but should be %a", whole.text, found, in_a_block, whole.value);
        assert_tidy(hwi_expression_graph(expression));
        hw_expression_destroy(expression);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_texts_mean_what_they_say)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
