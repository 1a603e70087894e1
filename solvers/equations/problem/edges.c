/* [boundary]: each field's condition on each face. */
#include "equations/problem/language.h"
#include "program/allocate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ALL_FACES = 6, ALL_FIELDS = MOST_FIELDS };

static const char *const face_names[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax", "all"};
static const char *const kind_names[] = {"insulated", "periodic", "fixed", "gradient", "absorbing", "ghost"};

/* The keys that are given, by field and face. */
typedef const char *edge_keys[ALL_FIELDS + 1][ALL_FACES + 1];

static hw_status find_face(const equation_system *self, const char *key, const char *name, int *face)
{
    *face = ALL_FACES;
    for (int next = 0; next < ALL_FACES; next++)
        if (hw_spelling_distance(name, face_names[next]) < hw_spelling_distance(name, face_names[*face])) *face = next;
    if (strcasecmp(name, face_names[*face]) != 0)
        return run_file_error(self->file, key,
                              "names no face. Use all, xmin, xmax, ymin, ymax, zmin or zmax, for one field as in "
                              "%s.%s.",
                              self->unknowns[0].name, face_names[*face]);
    if (*face == ALL_FACES || *face < 2 * self->dimensions) return HW_OK;
    return run_file_error(self->file, key, "names a face that a %dD grid lacks.", self->dimensions);
}

static hw_status file_key(const equation_system *self, const char *key, edge_keys keys)
{
    const char *name = strchr(key, '.') + 1, *dot = strrchr(name, '.');
    int field = ALL_FIELDS, face;
    HW_TRY(find_face(self, key, dot ? dot + 1 : name, &face));
    if (dot) {
        char *copy = allocated(strndup(name, dot - name));
        const hw_status status = system_find_field(self, key, copy, &field);
        free(copy);
        HW_TRY(status);
    }
    keys[field][face] = key;
    return HW_OK;
}

static hw_status read_kind(const equation_system *self, edge_rule *edge, const char **rest)
{
    const char *text = run_file_find(self->file, edge->key);
    const bool updates = self->method == METHOD_UPDATES;
    size_t length = 0;
    while (isalpha((unsigned char)text[length])) length++;
    *rest = text + length + strspn(text + length, " \t,");
    if (length == strlen("closed") && strncasecmp(text, "closed", length) == 0 && !updates) {
        edge->is_closed = true;
        edge->kind = strncasecmp(*rest, "gradient", strlen("gradient")) == 0 ? EDGE_GRADIENT : EDGE_INSULATED;
        *rest += edge->kind == EDGE_GRADIENT ? strlen("gradient") : 0;
        return HW_OK;
    }
    for (edge->kind = EDGE_INSULATED; edge->kind <= EDGE_GHOST; edge->kind++) {
        if (strlen(kind_names[edge->kind]) != length || strncasecmp(text, kind_names[edge->kind], length) != 0)
            continue;
        if (edge->kind != (updates ? EDGE_ABSORBING : EDGE_GHOST)) return HW_OK;
    }
    return run_file_error(self->file, edge->key,
                          "is not valid. Under [%s] use insulated, periodic, fixed VALUE, gradient VALUE or %s.",
                          updates ? "updates" : "equations",
                          updates ? "ghost VALUE" : "absorbing WIDTH, or closed, or closed gradient VALUE");
}

static hw_status read_layer(equation_system *self, const char *text, edge_rule *edge)
{
    const size_t length = run_length_before(text, ",");
    char *width = allocated(strndup(text, length));
    const hw_status status = run_file_constant(self->file, edge->key, width, &edge->width);
    free(width);
    HW_TRY(status);
    edge->value = NO_TERM;
    if (!text[length]) return HW_OK;
    if (isdigit((unsigned char)text[length + 1]))
        return run_file_error(self->file, edge->key, "has a comma inside a number. Write numbers like 1000 and 7.5.");
    return language_parse(self, edge->key, text + length + 1, (text_use){.kind = TEXT_LEVEL}, &edge->value);
}

static hw_status read_edge(equation_system *self, const char *key, int face, edge_rule *edge)
{
    const text_use use = {.kind = TEXT_WALL, .face = face};
    const char *rest;
    *edge = (edge_rule){.key = key};
    HW_TRY(read_kind(self, edge, &rest));
    const char *name = edge->is_closed && edge->kind == EDGE_INSULATED ? "closed" : kind_names[edge->kind];
    if (edge->kind <= EDGE_PERIODIC)
        return *rest ? run_file_error(self->file, key, "is not valid: %s takes no value%s.", name,
                                      edge->is_closed ? ", but closed gradient does" : "")
                     : HW_OK;
    if (!*rest)
        return run_file_error(self->file, key, "needs a value, as in %s%s %s.", edge->is_closed ? "closed " : "", name,
                              edge->kind == EDGE_ABSORBING ? "0.1" : "0");
    if (edge->kind == EDGE_ABSORBING) return read_layer(self, rest, edge);
    HW_TRY(language_parse(self, key, rest, use, &edge->value));
    if (edge->kind == EDGE_GRADIENT && edge->value == ZERO) edge->kind = EDGE_INSULATED;
    return HW_OK;
}

static hw_status check_layer(const equation_system *self, int axis, const edge_rule *edge, double both_widths)
{
    const double least = 2 * self->spacing[axis], extent = self->grid.extent[axis];
    if (edge->width < least * (1 - 1e-9))
        return run_file_error(self->file, edge->key, "needs a width of 2 cells or more, which along %c is %g.",
                              "xyz"[axis], least);
    if (both_widths < extent) return HW_OK;
    return run_file_error(self->file, edge->key,
                          "leaves nothing of the grid, which is %g long along %c. The width is a length, and not a "
                          "count of cells.",
                          extent, "xyz"[axis]);
}

static hw_status check_axis(equation_system *self, int axis)
{
    const edge_rule *first = &self->unknowns[0].edges[2 * axis];
    self->grid.periodic[axis] = first->kind == EDGE_PERIODIC;
    for (const unknown *field = self->unknowns; field < self->unknowns + self->field_count; field++) {
        const edge_rule *pair = &field->edges[2 * axis];
        for (const edge_rule *edge = pair; edge < pair + 2; edge++) {
            if (edge->kind == EDGE_ABSORBING) HW_TRY(check_layer(self, axis, edge, pair[0].width + pair[1].width));
            if ((edge->kind == EDGE_PERIODIC) == self->grid.periodic[axis]) continue;
            const bool is_named = !run_file_is_default(self->file, edge->key);
            return run_file_error(self->file, is_named ? edge->key : first->key,
                                  "does not match %s: along %c, both faces of every field are periodic, or none.",
                                  is_named ? first->key : edge->key, "xyz"[axis]);
        }
    }
    return HW_OK;
}

/* A rate meets the derivatives of its field's walls. */
static void derive_edges(equation_system *self, unknown *rate)
{
    algebra *terms = self->terms;
    int variables[4] = {[3] = term_symbol(terms, SYMBOL_TIME, 0)};
    for (int axis = 0; axis < 3; axis++) variables[axis] = term_symbol(terms, SYMBOL_COORDINATE, axis);
    for (int face = 0; face < 6; face++) {
        edge_rule *edge = memcpy(&rate->edges[face], &self->unknowns[rate->partner].edges[face], sizeof *edge);
        hw_expression *value = term_express(terms, edge->kind == EDGE_ABSORBING ? ZERO : edge->value), *slope;
        hw_expression_derivative(value, 3, &slope);
        edge->value = hw_graph_call(algebra_graph(terms), allocated(slope), variables);
        hw_expression_destroy(slope);
        hw_expression_destroy(value);
    }
}

hw_status system_read_edges(equation_system *self)
{
    edge_keys keys = {{NULL}};
    const char *key;
    for (int i = 0; (key = run_file_key_at(self->file, "boundary", i)); i++) HW_TRY(file_key(self, key, keys));
    for (int field = 0; field < self->field_count; field++)
        for (int face = 0; face < 2 * self->dimensions; face++) {
            const char *const choices[] = {keys[field][face], keys[field][ALL_FACES], keys[ALL_FIELDS][face],
                                           keys[ALL_FIELDS][ALL_FACES]};
            /* Those that are overridden are read too, so that a mistake in one never goes unseen. */
            for (int i = 3; i >= 0; i--) {
                edge_rule *edge = &self->unknowns[field].edges[face];
                if (choices[i]) HW_TRY(read_edge(self, choices[i], face, edge));
            }
        }
    for (int axis = 0; axis < self->dimensions; axis++) HW_TRY(check_axis(self, axis));
    for (int rate = self->field_count; rate < self->unknown_count; rate++) derive_edges(self, &self->unknowns[rate]);
    return HW_OK;
}
