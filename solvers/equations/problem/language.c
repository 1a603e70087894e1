#include "equations/problem/language.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORD_X,
    WORD_T = WORD_X + 3,
    WORD_DX,
    WORD_DXX = WORD_DX + 3,
    WORD_LAPLACE = WORD_DXX + 3,
    WORD_DIFFUSE,
    WORD_ADVECT,
    WORD_DELTA,
    FIXED_WORDS
};

_Static_assert((int)FIXED_WORDS == (int)LANGUAGE_WORDS, "each word is listed");

/* The fields and the maps follow these, and then the words that give way to any of the user's names. */
const hw_word language_words[] = {{"x", 0, 0, 0},      {"y", 0, 0, 0},    {"z", 0, 0, 0},       {"t", 0, 0, 0},
                                  {"dx", 1, 1, 0},     {"dy", 1, 1, 0},   {"dz", 1, 1, 0},      {"dxx", 1, 1, 0},
                                  {"dyy", 1, 1, 0},    {"dzz", 1, 1, 0},  {"laplace", 1, 1, 0}, {"diffuse", 2, 2, 0},
                                  {"advect", 2, 4, 0}, {"delta", 1, 3, 0}};

enum { WORD_RANDOM, WORD_STEP, WORD_I, DEFAULT_WORDS = WORD_I + 3 };
static const hw_word default_words[DEFAULT_WORDS] = {
    {"random", 1, 1, 1}, {"step", 0, 0, 1}, {"i", 0, 0, 1}, {"j", 0, 0, 1}, {"k", 0, 0, 1}};

enum { DEEPEST_DERIVATIVE = 8 };

typedef struct {
    equation_system *system;
    text_use use;
    hw_word words[FIXED_WORDS + MOST_FIELDS + RUN_FILE_MAPS + DEFAULT_WORDS];
    int first_map, first_default, count;
} vocabulary;

#define REFUSE(...) hw_error_set(HW_ERR_ARGUMENT, __VA_ARGS__)

static hw_status check_axis(const vocabulary *self, const hw_mention *mention, int axis)
{
    if (axis < self->system->dimensions || self->use.kind == TEXT_PARAMETER) return HW_OK;
    return REFUSE("%s needs the %c axis, but the grid is %dD", self->words[mention->word].name, "xyz"[axis],
                  self -> system -> dimensions);
}

static hw_status build_coordinate(const vocabulary *self, const hw_mention *mention, int index, int *term)
{
    const int axis = index & COORDINATE_AXIS;
    HW_TRY(check_axis(self, mention, axis));
    if (self->use.kind == TEXT_WALL && index == self->use.face / 2)
        *term = term_number(self->system->terms, system_wall_place(self->system, self->use.face));
    else
        *term = term_symbol(self->system->terms, SYMBOL_COORDINATE, index);
    return HW_OK;
}

static hw_status build_time(const vocabulary *self, int kind, int index, int *term)
{
    if (self->use.kind == TEXT_LEVEL) return REFUSE("a layer's level cannot change with time");
    *term = self->use.kind == TEXT_INITIAL ? ZERO : term_symbol(self->system->terms, kind, index);
    return HW_OK;
}

static hw_status build_field(const vocabulary *self, const hw_mention *mention, int *term)
{
    const equation_system *system = self->system;
    const unknown *field = &system->unknowns[mention->word - FIXED_WORDS];
    if (self->use.kind == TEXT_WALL || self->use.kind == TEXT_LEVEL)
        return REFUSE("a wall's value cannot use the field %s", field->name);
    if (mention->primes > (field->partner >= 0))
        return REFUSE("%s%.*s is what its own equation gives. Make that a parameter, and use it in both places",
                      field->name, mention->primes > 2 ? 2 : mention->primes, "''");
    hw_symbol symbol = {HW_SYMBOL_FIELD, mention->primes ? field->partner : mention->word - FIXED_WORDS, {0}};
    memcpy(symbol.offset, mention->offset, sizeof symbol.offset);
    *term = self->use.kind == TEXT_INITIAL ? system->unknowns[symbol.index].initial
                                           : hw_graph_symbol(algebra_graph(system->terms), symbol);
    return *term != NO_TERM ? HW_OK : REFUSE("the initial value of %s must stand on an earlier line", field->name);
}

hw_status language_add_map(equation_system *system, cell_map map, int *term)
{
    int index = 0;
    while (index < system->map_count && (system->maps[index].key != map.key || system->maps[index].seed != map.seed))
        index++;
    if (index == MOST_CELL_MAPS) return REFUSE("the limit is %d maps and random seeds in all", MOST_CELL_MAPS);
    if (index == system->map_count) system->maps[system->map_count++] = map;
    system->maps[index].is_used |= map.is_used;
    *term = term_symbol(system->terms, SYMBOL_MAP, index);
    return HW_OK;
}

static hw_status build_map(const vocabulary *self, const hw_mention *mention, cell_map map, int *term)
{
    if (self->use.kind == TEXT_WALL) return REFUSE("a wall's value cannot use a map, or random");
    map.is_used = self->use.kind != TEXT_PROBE && self->use.kind != TEXT_PARAMETER;
    HW_TRY(language_add_map(self->system, map, term));
    hw_symbol symbol = term_node(self->system->terms, *term).symbol;
    memcpy(symbol.offset, mention->offset, sizeof symbol.offset);
    *term = hw_graph_symbol(algebra_graph(self->system->terms), symbol);
    return HW_OK;
}

static hw_status build_random(const vocabulary *self, const hw_mention *mention, int *term)
{
    const hw_node seed = term_node(self->system->terms, mention->arguments[0]);
    if (seed.kind != HW_NODE_NUMBER || seed.number != floor(seed.number) || !(fabs(seed.number) < 0x1p53))
        return REFUSE("random takes a seed, which is a whole number, as in random(1)");
    return build_map(self, mention, (cell_map){.seed = (uint64_t)(int64_t)seed.number}, term);
}

static hw_status check_source(const vocabulary *self, const hw_mention *mention)
{
    const equation_system *system = self->system;
    if (self->use.kind == TEXT_PARAMETER) return HW_OK;
    if (mention->count != system->dimensions)
        return REFUSE("the grid is %dD, so delta takes %d coordinate%s", system->dimensions, system->dimensions,
                      system->dimensions > 1 ? "s" : "");
    for (int axis = 0; axis < mention->count; axis++) {
        const hw_node place = term_node(system->terms, mention->arguments[axis]);
        const double low = system_wall_place(system, 2 * axis), high = system_wall_place(system, 2 * axis + 1);
        const double slack = 1e-9 * system->spacing[axis];
        if (term_uses(system->terms, mention->arguments[axis]) & (USES_PLACE | USES_FIELD))
            return REFUSE("delta takes the source's position, which may depend on t alone: write delta(0.5) for "
                          "delta(x - 0.5)");
        if (place.kind == HW_NODE_NUMBER && !(place.number >= low - slack && place.number <= high + slack))
            return REFUSE("the source lies outside the grid, where %c goes from %.15g to %.15g", "xyz"[axis], low,
                          high);
    }
    return HW_OK;
}

/* The highest in each term so far, for free(). */
static int *find_orders(const algebra *terms)
{
    static const int own[] = {1, 2, 2, 2, 1, 0, 2};
    const int count = hw_graph_count(algebra_graph(terms));
    int *orders = allocate(count, sizeof *orders);
    for (int term = 0; term < count; term++) {
        const hw_node node = term_node(terms, term);
        const operator_call call = term_call(terms, node);
        for (int i = 0; i < node.count + call.count; i++) {
            const int order = i < node.count ? orders[node.operands[i]] : own[call.kind] + orders[call.arguments[i]];
            if (order > orders[term]) orders[term] = order;
        }
    }
    return orders;
}

/* A central difference of another would never link a cell to its neighbours, and would leave a chequerboard. */
static int differentiate(algebra *terms, int axis, int argument)
{
    int sum = ZERO;
    for (int index = algebra_call_count(terms) - 1; index >= 0; index--) {
        const operator_call inner = algebra_call(terms, index);
        int factor, rest;
        if (inner.kind != OPERATOR_FIRST || inner.axis != axis) continue;
        if (!term_separate(terms, argument, term_symbol(terms, SYMBOL_OPERATOR, index), &factor, &rest) ||
            factor == ZERO)
            continue;
        const term_factors parts = term_factorise(terms, factor);
        const int varying = term_product(terms, parts.steady, parts.rest), *operand = inner.arguments;
        const operator_call whole = varying == ONE
                                        ? (operator_call){OPERATOR_SECOND, axis, 1, .arguments = {*operand}}
                                        : (operator_call){OPERATOR_NESTED, axis, 2, .arguments = {varying, *operand}};
        sum = term_sum(terms, sum, term_product(terms, parts.uniform, term_operator(terms, whole)));
        argument = rest;
    }
    return argument == ZERO
               ? sum
               : term_sum(terms, sum,
                          term_operator(terms, (operator_call){OPERATOR_FIRST, axis, 1, .arguments = {argument}}));
}

static int extrapolate_map(void *context, int term, hw_node node)
{
    (void)term;
    if (!term_is_symbol(node, SYMBOL_MAP)) return NO_TERM;
    node.symbol.index |= EXTRAPOLATED;
    return hw_graph_symbol(algebra_graph(context), node.symbol);
}

static hw_status build_operator(const vocabulary *self, const hw_mention *mention, int *term)
{
    const int word = mention->word;
    operator_call call = {OPERATOR_LAPLACE + (word - WORD_LAPLACE), .count = mention->count};
    if (self->use.kind == TEXT_WALL)
        return REFUSE("a wall's value cannot use %s, but only x, y, z and t", self->words[word].name);
    if (word < WORD_LAPLACE) {
        call.kind = word < WORD_DXX ? OPERATOR_FIRST : OPERATOR_SECOND;
        HW_TRY(check_axis(self, mention, call.axis = (word - WORD_DX) % 3));
    } else if (word == WORD_DIFFUSE && term_uses(self->system->terms, mention->arguments[0]) & USES_FIELD &&
               !(term_uses(self->system->terms, mention->arguments[1]) & (USES_PLACE | USES_FIELD))) {
        return REFUSE("diffuse takes the conductivity first, and then what diffuses");
    } else if (word == WORD_ADVECT) {
        HW_TRY(check_axis(self, mention, mention->count - 2));
    } else if (word == WORD_DELTA) {
        HW_TRY(check_source(self, mention));
        call.axis = self->use.field;
    }
    memcpy(call.arguments, mention->arguments, mention->count * sizeof *call.arguments);
    int *differentiated = &call.arguments[call.count - 1];
    if (word != WORD_ADVECT && word != WORD_DELTA && !(term_uses(self->system->terms, *differentiated) & USES_FIELD))
        *differentiated = term_rewrite(self->system->terms, *differentiated, extrapolate_map, self->system->terms);
    if (hw_graph_count(algebra_graph(self->system->terms)) > MOST_WRITTEN_TERMS)
        return REFUSE("the limit is %d operations, for all values together", MOST_WRITTEN_TERMS);
    const bool is_first = call.kind == OPERATOR_FIRST && self->system->method != METHOD_UPDATES;
    *term = is_first ? differentiate(self->system->terms, call.axis, call.arguments[0])
                     : term_operator(self->system->terms, call);
    int *orders = find_orders(self->system->terms);
    const int order = orders[*term];
    free(orders);
    if (order <= DEEPEST_DERIVATIVE) return HW_OK;
    return REFUSE("the limit is a derivative of order %d, such as laplace four times", DEEPEST_DERIVATIVE);
}

static hw_status check_marks(const vocabulary *self, const hw_mention *mention)
{
    const bool is_field = mention->word >= FIXED_WORDS && mention->word < self->first_map;
    const bool is_map = mention->word >= self->first_map && mention->word < self->first_default;
    const bool updates = self->system->method == METHOD_UPDATES;
    if (mention->primes && (!is_field || updates)) return REFUSE("only a field of [equations] takes a '");
    if (!mention->has_offset) return HW_OK;
    if (!is_field && !is_map) return REFUSE("only a field or a map takes offsets. Group terms with ( and )");
    if (!updates) return REFUSE("offsets belong in [updates]. In [equations] write derivatives, such as dx(u)");
    return is_map || self->use.kind != TEXT_INITIAL ? HW_OK : REFUSE("an initial value cannot read a field's offsets");
}

static hw_status build(void *context, const hw_mention *mention, int *term)
{
    const vocabulary *self = context;
    const int word = mention->word, optional = word - self->first_default;
    HW_TRY(check_marks(self, mention));
    if (word < WORD_T) return build_coordinate(self, mention, word, term);
    if (word == WORD_T) return build_time(self, SYMBOL_TIME, 0, term);
    if (word < FIXED_WORDS) return build_operator(self, mention, term);
    if (word < self->first_map) return build_field(self, mention, term);
    if (optional == WORD_RANDOM) return build_random(self, mention, term);
    if (optional >= 0 && self->use.kind == TEXT_WALL) return REFUSE("a wall's value can use only x, y, z and t");
    if (optional == WORD_STEP) return build_time(self, HW_SYMBOL_SCALAR, SCALAR_STEP, term);
    if (optional >= WORD_I) return build_coordinate(self, mention, (optional - WORD_I) | COUNTS_CELLS, term);
    if (self->use.kind != TEXT_PARAMETER) run_file_use_map(self->system->file, word - self->first_map);
    return build_map(self, mention, self->system->maps[word - self->first_map], term);
}

static void list_words(vocabulary *self)
{
    const equation_system *system = self->system;
    memcpy(self->words, language_words, sizeof language_words);
    self->count = FIXED_WORDS;
    for (int i = 0; i < system->field_count; i++) self->words[self->count++].name = system->unknowns[i].name;
    self->first_map = self->count;
    for (int i = 0; i < run_file_map_count(system->file); i++)
        self->words[self->count++].name = run_file_map_name(system->file, i);
    self->first_default = self->count;
    for (int i = 0; i < (system->method == METHOD_UPDATES ? WORD_I + system->dimensions : WORD_STEP); i++)
        self->words[self->count++] = default_words[i];
}

hw_status language_parse(equation_system *system, const char *key, const char *text, text_use use, int *term)
{
    vocabulary self = {.system = system, .use = use};
    list_words(&self);
    const hw_language language = {.words = self.words,
                                  .word_count = self.count,
                                  .dimensions = system->dimensions,
                                  .build = build,
                                  .context = &self};
    hw_graph *graph = algebra_graph(system->terms);
    HW_TRY(run_file_term(system->file, key, text, graph, language, use.usage ? use.usage : system->usage, term));
    if (hw_graph_count(graph) <= MOST_WRITTEN_TERMS) return HW_OK;
    return run_file_error(system->file, key, "is over the limit of %d operations, for all values together.",
                          MOST_WRITTEN_TERMS);
}
