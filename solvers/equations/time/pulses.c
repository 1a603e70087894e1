#include "equations/time/pulses.h"

#include "equations/engine/cells.h"

enum { TIME_INDEX = 3, FIRST_HELD = 4 };

typedef struct {
    equation_pulses *found;
    steady_terms *maps;
    const char *key;
    hw_status status;
} pulse_search;

static int number_variable(void *context, hw_symbol symbol)
{
    equation_pulses *self = context;
    if (symbol.kind == SYMBOL_COORDINATE) return symbol.index & COORDINATE_AXIS;
    if (symbol.kind == SYMBOL_TIME) return TIME_INDEX;
    for (int number = 0; number < self->symbol_count; number++)
        if (self->symbols[number].kind == symbol.kind && self->symbols[number].index == symbol.index)
            return FIRST_HELD + number;
    if (FIRST_HELD + self->symbol_count == CELL_VARIABLES) return -1;
    self->symbols[self->symbol_count] = symbol;
    return FIRST_HELD + self->symbol_count++;
}

static void add_cells(const pulse_search *self, uint32_t maps, const hw_view *views, cell_sampler *into)
{
    const equation_system *system = self->found->system;
    const hw_box box = hw_grid_owned(self->maps->work->grid);
    double values[CELL_VARIABLES] = {0};
    for (hw_index cell[3] = {[2] = box.lo[2]}; cell[2] < box.hi[2]; cell[2]++)
        for (cell[1] = box.lo[1]; cell[1] < box.hi[1]; cell[1]++)
            for (cell[0] = box.lo[0]; cell[0] < box.hi[0]; cell[0]++) {
                for (int axis = 0; axis < 3; axis++)
                    values[axis] = system->grid.origin[axis] + ((double)cell[axis] + 0.5) * system->spacing[axis];
                for (uint32_t left = maps; left; left &= left - 1)
                    values[__builtin_ctz(left)] = *(double *)view_cell(&views[__builtin_ctz(left)], HW_F64, cell);
                cell_sampler_add(into, values);
            }
}

static hw_status sample_maps(void *context, uint32_t variables, cell_sampler *into)
{
    const pulse_search *self = context;
    hw_field *fields[CELL_VARIABLES] = {0};
    hw_view views[CELL_VARIABLES];
    uint32_t mapped = 0;
    hw_status status = HW_OK;
    for (int variable = FIRST_HELD; variable < CELL_VARIABLES && status == HW_OK; variable++) {
        if (!(variables >> variable & 1)) continue;
        status = steady_map(self->maps, self->found->symbols[variable - FIRST_HELD].index, &fields[variable]);
        if (status == HW_OK) status = hw_field_map(fields[variable], HW_READ, &views[variable]);
        if (status == HW_OK) mapped |= UINT32_C(1) << variable;
    }
    if (status == HW_OK) add_cells(self, mapped, views, into);
    for (; mapped; mapped &= mapped - 1) hw_field_unmap(fields[__builtin_ctz(mapped)]);
    return status;
}

/* A factor that is no function of the cell's own values sets no time. */
static int drop_operator(void *context, int term, hw_node node)
{
    (void)context, (void)term;
    const bool is_local = node.kind != HW_NODE_SYMBOL || node.symbol.kind == HW_SYMBOL_FIELD ||
                          (node.symbol.kind >= SYMBOL_COORDINATE && node.symbol.kind <= SYMBOL_MAP);
    return is_local ? NO_TERM : ONE;
}

static hw_status watch_local_part(pulse_search *self, int term)
{
    equation_pulses *found = self->found;
    algebra *terms = found->system->terms;
    if (!(term_uses(terms, term) & USES_TIME)) return HW_OK;
    term = term_rewrite(terms, term, drop_operator, NULL);
    if (!(term_uses(terms, term) & USES_TIME) || !(term_uses(terms, term) & (USES_MAP | USES_FIELD))) return HW_OK;
    hw_expression *whole;
    if (hw_graph_express(algebra_graph(terms), term, number_variable, found, &whole) != HW_OK)
        return run_file_error(found->system->file, self->key,
                              "brings the maps and fields beside t to over %d, which is the limit for automatic "
                              "steps. Give a time.step, under a scheme that takes one.",
                              CELL_VARIABLES - FIRST_HELD);
    pulse_source source = {whole, .sample = sample_maps, .context = self};
    for (int number = 0; number < found->symbol_count; number++)
        if (found->symbols[number].kind == HW_SYMBOL_FIELD) source.state |= UINT32_C(1) << (FIRST_HELD + number);
    const hw_status status = pulse_watch_add(&found->watch, &source, hw_grid_comm(self->maps->work->grid));
    hw_expression_destroy(whole);
    return status;
}

static bool watch_arguments(void *context, int term, hw_node node)
{
    (void)term;
    pulse_search *self = context;
    const operator_call call = term_call(self->found->system->terms, node);
    for (int i = 0; i < call.count && self->status == HW_OK; i++)
        self->status = watch_local_part(self, call.arguments[i]);
    return true;
}

static hw_status watch_term(pulse_search *self, int term)
{
    self->status = watch_local_part(self, term);
    term_walk_deep(self->found->system->terms, term, watch_arguments, self);
    return self->status;
}

hw_status equation_pulses_find(equation_pulses *self, steady_terms *maps)
{
    const equation_system *system = self->system;
    for (const unknown *own = system->unknowns; own < system->unknowns + system->field_count; own++) {
        pulse_search search = {self, maps, own->key, HW_OK};
        HW_TRY(watch_term(&search, (own->partner < 0 ? own : &system->unknowns[own->partner])->value));
        for (const edge_rule *edge = own->edges; edge < own->edges + 6; edge++)
            if (edge->kind != EDGE_ABSORBING) HW_TRY(watch_term(&search, edge->value));
    }
    return HW_OK;
}

void equation_pulses_set_state(const equation_pulses *self, double (*extremes)[2])
{
    for (int number = 0; number < self->symbol_count; number++)
        if (self->symbols[number].kind == HW_SYMBOL_FIELD)
            pulse_watch_set_state(self->watch, FIRST_HELD + number, extremes[self->symbols[number].index]);
}
