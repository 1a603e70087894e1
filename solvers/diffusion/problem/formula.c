#include "diffusion/problem/formula.h"

#include "program/allocate.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct pooled {
    struct pooled *next;
    hw_expression *made;
    max_align_t memory[];
} pooled;

struct formula_pool {
    pooled *latest;
};

static const char *const names[VARIABLES + 1] = {
    "x",   "y",   "z",   "t",   "u",   "m0",  "m1",  "m2",  "m3",  "m4",  "m5",  "m6",  "m7",  "m8",  "m9",  "m10",
    "m11", "m12", "m13", "m14", "m15", "m16", "m17", "m18", "m19", "m20", "m21", "m22", "m23", "m24", "m25", "m26"};

formula_pool *formula_pool_create(void)
{
    return allocate(1, sizeof(formula_pool));
}

void formula_pool_destroy(formula_pool *self)
{
    for (pooled *next, *item = self ? self->latest : NULL; item; item = next) {
        next = item->next;
        hw_expression_destroy(item->made);
        free(item);
    }
    free(self);
}

void *formula_pool_allocate(formula_pool *self, size_t count, size_t size)
{
    pooled *item = allocate(1, sizeof *item + count * size);
    item->next = self->latest;
    self->latest = item;
    return item->memory;
}

expression formula_keep(formula_pool *self, hw_expression *made)
{
    if (!made) return NULL;
    formula_pool_allocate(self, 0, 0);
    return self->latest->made = made;
}

/* Each part is a function of all the variables, and has a parameter that calls it. */
typedef struct {
    int count;
    hw_function functions[VARIABLES + 1];
    hw_parameter calls[VARIABLES + 1];
    char names[VARIABLES + 1][2][16], texts[VARIABLES + 1][8 * VARIABLES];
} part_list;

/* A variable that the part does not use is not named, so the result does not count as using it. */
static void add_part(part_list *self, const char *name, expression part, const char *const arguments[VARIABLES])
{
    const int number = self->count++;
    char *function = self->names[number][0], *parameter = self->names[number][1], *text = self->texts[number];
    snprintf(function, sizeof self->names[0][0], "f%d", number);
    snprintf(parameter, sizeof self->names[0][1], "%s", name);
    int length = snprintf(text, sizeof self->texts[0], "f%d", number);
    for (int variable = 0; variable < VARIABLES; variable++)
        length += snprintf(text + length, sizeof self->texts[0] - length, "%c%s%s", variable ? ',' : '(',
                           formula_uses(part, UINT32_C(1) << variable) ? arguments[variable] : "0",
                           variable == VARIABLES - 1 ? ")" : "");
    self->functions[number] = (hw_function){function, part, VARIABLES};
    self->calls[number] = (hw_parameter){parameter, text};
}

/* The text is valid, so only memory can be lacking. */
static expression parse(formula_pool *self, const char *text, const part_list *parts)
{
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .text = text,
                                     .variables = names,
                                     .parameters = parts ? parts->calls : NULL,
                                     .parameter_count = parts ? parts->count : 0,
                                     .functions = parts ? parts->functions : NULL,
                                     .function_count = parts ? parts->count : 0};
    hw_expression *made;
    hw_expression_create(&desc, &made);
    return formula_keep(self, allocated(made));
}

expression formula_compose(formula_pool *self, const char *text, const expression *parts)
{
    part_list list = {0};
    for (char name[] = "a"; *parts; name[0]++) add_part(&list, name, *parts++, names);
    return parse(self, text, &list);
}

expression formula_number(formula_pool *self, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", number);
    return parse(self, digits, NULL);
}

expression formula_variable(formula_pool *self, int variable)
{
    return parse(self, names[variable], NULL);
}

expression formula_replace(formula_pool *self, expression whole, const expression by[VARIABLES])
{
    part_list list = {0};
    const char *arguments[VARIABLES];
    for (int variable = 0; variable < VARIABLES; variable++) {
        arguments[variable] = names[variable];
        if (!by[variable] || !formula_uses(whole, UINT32_C(1) << variable)) continue;
        char name[16];
        snprintf(name, sizeof name, "r%d", variable);
        add_part(&list, name, by[variable], names);
        arguments[variable] = list.calls[list.count - 1].name;
    }
    if (list.count == 0) return whole;
    add_part(&list, "whole", whole, arguments);
    return parse(self, "whole", &list);
}
