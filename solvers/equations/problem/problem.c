#include "equations/problem/problem.h"

#include "equations/problem/language.h"
#include "program/allocate.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static hw_status refuse_uneven_grid(const run_file *file)
{
    static const char *const kinds[] = {"cartesian", "cylindrical", "spherical", NULL};
    int kind = 0;
    for (const char *const *key = (const char *const[]){"grid.x", "grid.y", "grid.z", NULL}; *key; key++)
        if (run_file_find(file, *key))
            return run_file_error(file, *key,
                                  "is for solver = diffusion: equations need equal cells, and no graded grid. Give "
                                  "grid.cells and grid.size.");
    if (run_file_find(file, "grid.geometry")) HW_TRY(run_file_choice(file, "grid.geometry", kinds, &kind));
    if (kind == 0) return HW_OK;
    return run_file_error(file, "grid.geometry",
                          "is for solver = diffusion: equations are cartesian. Write the round form out, as in "
                          "dxx(u) + %sdx(u)/x, where x is the radius.",
                          kind == 2 ? "2*" : "");
}

static hw_status read_grid(equation_system *self)
{
    static const char *const precisions[] = {"double", "single", NULL};
    const run_file *file = self->file;
    int64_t order;
    int precision;
    HW_TRY(refuse_uneven_grid(file));
    HW_TRY(run_file_cells(file, &self->grid));
    HW_TRY(run_file_place_grid(file, NULL, &self->grid));
    HW_TRY(run_file_integer(file, "grid.order", INT_MIN, INT_MAX, &order));
    if (order < 2 || order > 8 || order % 2) return run_file_error(file, "grid.order", "must be 2, 4, 6 or 8.");
    HW_TRY(run_file_choice(file, "grid.precision", precisions, &precision));
    self->dimensions = (int)self->grid.dimensions;
    self->order = (int)order;
    self->type = precision ? HW_F32 : HW_F64;
    for (int axis = 0; axis < 3; axis++) self->spacing[axis] = hw_cell_width(&self->grid, axis, 0);
    return HW_OK;
}

/* For free(): the name in a key. Its primes may be typeset ones, as in text from a paper. */
static char *split_primes(const char *key, int *primes)
{
    static const struct {
        const char *sign;
        int primes;
    } signs[] = {{" ", 0}, {"\t", 0}, {"'", 1}, {"\"", 2}, {"’", 1}, {"′", 1}, {"´", 1}, {"″", 2}, {"”", 2}};
    char *name = allocated(strdup(strchr(key, '.') + 1));
    *primes = 0;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        const size_t length = strlen(name), sign = strlen(signs[i].sign);
        if (length < sign || strcmp(name + length - sign, signs[i].sign) != 0) continue;
        name[length - sign] = '\0';
        *primes += signs[i].primes;
        i = SIZE_MAX;
    }
    return name;
}

static int find_field(const equation_system *self, const char *name)
{
    for (int i = 0; i < self->field_count; i++)
        if (strcasecmp(self->unknowns[i].name, name) == 0) return i;
    return -1;
}

static hw_status add_field(equation_system *self, const char *key, int *primes)
{
    const run_file *file = self->file;
    if (self->field_count == MOST_FIELDS)
        return run_file_error(file, key, "is over the limit of %d fields.", MOST_FIELDS);
    char *name = split_primes(key, primes);
    const int earlier = find_field(self, name);
    self->unknowns[self->field_count] = (unknown){name, key, -1, .initial = NO_TERM};
    self->unknown_count = ++self->field_count;
    if (earlier >= 0) return run_file_error(file, key, "is a second equation for %s.", name);
    if (self->method == METHOD_UPDATES)
        return *primes ? run_file_error(file, key, "is a derivative in time, which belongs under [equations].") : HW_OK;
    if (*primes > 2)
        return run_file_error(file, key, "is beyond second order in time. Give the derivatives fields of their own.");
    if (*primes > 0) return HW_OK;
    return run_file_error(file, key,
                          "has no derivative in time. Write u' = or u'' = for a field u. A name for a part of an "
                          "equation belongs under [parameters], and a stencil of your own under [updates].");
}

static hw_status list_unknowns(equation_system *self)
{
    const char *equation = run_file_key_at(self->file, "equations", 0), *key;
    const char *update = run_file_key_at(self->file, "updates", 0);
    int orders[MOST_FIELDS + 1];
    if (equation && update)
        return run_file_error(self->file, update, "conflicts with [equations]. Give one of the two.");
    if (!equation && !update)
        return run_file_error(self->file, "[equations]",
                              "is missing. Give a line such as u' = laplace(u), or [updates].");
    if (update) self->method = METHOD_UPDATES;
    for (int i = 0; (key = run_file_key_at(self->file, update ? "updates" : "equations", i)); i++)
        HW_TRY(add_field(self, key, &orders[i]));
    for (int i = 0; i < self->field_count; i++) {
        unknown *field = &self->unknowns[i];
        if (orders[i] != 2) continue;
        field->partner = self->unknown_count++;
        self->unknowns[field->partner] =
            (unknown){allocate_text("%s'", field->name), field->key, i, .initial = NO_TERM};
    }
    return HW_OK;
}

static hw_status read_equations(equation_system *self)
{
    for (int i = 0; i < self->field_count; i++) {
        unknown *field = &self->unknowns[i], *highest = field->partner < 0 ? field : &self->unknowns[field->partner];
        HW_TRY(language_parse(self, field->key, run_file_find(self->file, field->key),
                              (text_use){.kind = TEXT_EQUATION, .field = i}, &highest->value));
        if (highest != field) field->value = term_symbol(self->terms, HW_SYMBOL_FIELD, field->partner);
    }
    return HW_OK;
}

hw_status system_find_field(const equation_system *self, const char *key, const char *name, int *field)
{
    if ((*field = find_field(self, name)) >= 0) return HW_OK;
    const unknown *nearest = self->unknowns;
    for (const unknown *next = nearest; next < self->unknowns + self->field_count; next++)
        if (hw_spelling_distance(name, next->name) < hw_spelling_distance(name, nearest->name)) nearest = next;
    return run_file_error(self->file, key, "names no field: %.64s has no equation. The nearest field is %s.", name,
                          nearest->name);
}

static hw_status find_initial(const equation_system *self, const char *key, int *field, int *target)
{
    int primes;
    char *name = split_primes(key, &primes);
    const hw_status status = system_find_field(self, key, name, field);
    free(name);
    HW_TRY(status);
    const unknown *found = &self->unknowns[*field];
    *target = primes ? found->partner : *field;
    if (primes <= (found->partner >= 0)) return HW_OK;
    return run_file_error(self->file, key, "follows from the equation of %s, so it cannot be given.", found->name);
}

static hw_status read_initial(equation_system *self, const char *key, int field, int *term)
{
    if (!run_file_names_map(self->file, key))
        return language_parse(self, key, run_file_find(self->file, key),
                              (text_use){.kind = TEXT_INITIAL, .field = field}, term);
    if (language_add_map(self, (cell_map){.key = key, .is_used = true}, term) == HW_OK) return HW_OK;
    return run_file_error(self->file, key, "cannot be read: %s.", hw_error_message());
}

static hw_status read_initials(equation_system *self)
{
    bool is_given[MOST_UNKNOWNS] = {false};
    const char *key;
    int field, target;
    for (int i = 0; (key = run_file_key_at(self->file, "initial", i)); i++) {
        HW_TRY(find_initial(self, key, &field, &target));
        if (is_given[target]) return run_file_error(self->file, key, "is repeated.");
        is_given[target] = true;
    }
    for (int i = 0; i < self->unknown_count; i++)
        if (!is_given[i]) self->unknowns[i].initial = ZERO;
    for (int i = 0; (key = run_file_key_at(self->file, "initial", i)); i++) {
        int term;
        HW_TRY(find_initial(self, key, &field, &target));
        HW_TRY(read_initial(self, key, field, &term));
        self->unknowns[target].initial = term;
        self->unknowns[target].initial_key = key;
    }
    return HW_OK;
}

static hw_status read_extra_fields(equation_system *self)
{
    if (!run_file_find(self->file, "output.fields")) return HW_OK;
    self->wants_peaks = run_file_is(self->file, "output.fields", "peak");
    if (self->wants_peaks) return HW_OK;
    return run_file_error(self->file, "output.fields",
                          "is not valid: equations write all their fields, and can add only peak.");
}

static hw_status check_tables_outside_operators(const equation_system *self, const char *key, int term, double end)
{
    if (!(term_uses(self->terms, term) & USES_TIME)) return HW_OK;
    hw_expression *expression = term_express(self->terms, term);
    hw_status status = run_file_check_table_units(self->file, key, expression, 3);
    if (status == HW_OK && end >= 0) status = run_file_check_tables(self->file, key, expression, 3, end);
    hw_expression_destroy(expression);
    return status;
}

static hw_status check_term_tables(const equation_system *self, const char *key, int term, double end)
{
    if (term == NO_TERM || !(term_uses(self->terms, term) & USES_TIME)) return HW_OK;
    for (int index = 0; index < algebra_call_count(self->terms); index++) {
        const operator_call call = algebra_call(self->terms, index);
        if (!term_contains(self->terms, term, term_symbol(self->terms, SYMBOL_OPERATOR, index))) continue;
        for (int i = 0; i < call.count; i++) HW_TRY(check_tables_outside_operators(self, key, call.arguments[i], end));
    }
    return check_tables_outside_operators(self, key, term, end);
}

hw_status system_check_tables(const equation_system *self, double end)
{
    if (!run_file_key_at(self->file, "tables", 0)) return HW_OK;
    for (const unknown *next = self->unknowns; next < self->unknowns + self->unknown_count; next++) {
        HW_TRY(check_term_tables(self, next->key, next->value, end));
        for (const edge_rule *edge = next->edges; edge < next->edges + 6; edge++)
            HW_TRY(check_term_tables(self, edge->key, edge->value, end));
    }
    for (const reading *next = self->readings; next < self->readings + self->reading_count; next++)
        HW_TRY(check_term_tables(self, next->key, next->term, end));
    return HW_OK;
}

hw_status system_read(const run_file *file, equation_system *self)
{
    *self = (equation_system){.file = file, .terms = algebra_create(), .map_count = run_file_map_count(file)};
    for (int i = 0; i < self->map_count; i++) self->maps[i].key = run_file_map_key(file, i);
    HW_TRY(read_grid(self));
    HW_TRY(list_unknowns(self));
    HW_TRY(language_check_names(self));
    HW_TRY(read_equations(self));
    HW_TRY(read_initials(self));
    HW_TRY(system_read_edges(self));
    HW_TRY(system_read_probes(self));
    HW_TRY(system_read_time(self));
    HW_TRY(read_extra_fields(self));
    return system_check_tables(self, self->end);
}

void system_release(equation_system *self)
{
    for (int i = 0; i < self->unknown_count; i++) free(self->unknowns[i].name);
    free(self->readings);
    algebra_destroy(self->terms);
}
