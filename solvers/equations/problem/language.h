/* The words of equations, and what each kind of value may use of them. */
#ifndef SOLVERS_EQUATIONS_PROBLEM_LANGUAGE_H
#define SOLVERS_EQUATIONS_PROBLEM_LANGUAGE_H

#include "equations/problem/problem.h"

/** The coordinates, t and the operators. */
enum { LANGUAGE_WORDS = 14 };
extern const hw_word language_words[LANGUAGE_WORDS];

typedef enum {
    TEXT_EQUATION,
    TEXT_INITIAL, /**< A field stands for its initial value, which must be known already. */
    TEXT_WALL,    /**< In x, y, z and t. */
    TEXT_LEVEL,   /**< In x, y, z and maps. */
    TEXT_PROBE,
    TEXT_PARAMETER /**< Anything. */
} text_kind;

typedef struct {
    text_kind kind;
    int field;      /**< Whose equation or initial value it is. */
    int face;       /**< Of a wall. */
    uint8_t *usage; /**< A run_usage in place of the system's, or NULL. */
} text_use;

/** `text` is the key's value, or a part of it. */
hw_status language_parse(equation_system *system, const char *key, const char *text, text_use use, int *term);

/** Refuse a field, parameter, table or map whose name is taken or malformed, and a mistake in any parameter. */
hw_status language_check_names(equation_system *system);

/** The term of a map, after adding it if it is new. */
hw_status language_add_map(equation_system *system, cell_map map, int *term);

#endif
