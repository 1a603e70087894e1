/* Expressions in x, y, z, t, u and m that may call functions, and random texts for them. */
#ifndef TESTS_EXPRESSION_TEXTS_H
#define TESTS_EXPRESSION_TEXTS_H

#include "numbers.h"

enum { X, Y, Z, T, U, M, VARIABLES };

static inline hw_expression_desc describe_text(const char *text, const hw_function *functions, int count)
{
    static const char *const variables[] = {"x", "y", "z", "t", "u", "m", NULL};
    return (hw_expression_desc){sizeof(hw_expression_desc), text, variables, .functions = functions,
                                .function_count = count};
}

static inline hw_expression *parse_calling(const char *text, const hw_function *functions, int count)
{
    const hw_expression_desc desc = describe_text(text, functions, count);
    hw_expression *expression;
    if (hw_expression_create(&desc, &expression) != HW_OK) fail_msg("%s: %s", text, hw_error_message());
    return expression;
}

static inline hw_expression *parse_text(const char *text)
{
    return parse_calling(text, NULL, 0);
}

/* Each # in a form is another form, or at the last level a leaf. Both lists end with NULL. */
typedef struct {
    const char *const *forms, *const *leaves;
} grammar;

static inline const char *pick_text(uint64_t *seed, const char *const *list)
{
    int count = 0;
    while (list[count]) count++;
    return list[random_between(seed, 0, count - 1)];
}

/* Returns the end of the text. */
static inline char *draw_text(uint64_t *seed, grammar rules, int depth, char *text)
{
    *text++ = '(';
    for (const char *form = pick_text(seed, depth > 0 ? rules.forms : rules.leaves); *form; form++) {
        if (*form == '#')
            text = draw_text(seed, rules, depth - 1 - (random_between(seed, 0, 3) == 0), text);
        else
            *text++ = *form;
    }
    return stpcpy(text, ")");
}

#endif
