/* From assignments such as "u = u[-1,0] - v; v = u" to an update. The parser reads their right-hand sides. */
#include "expression/update.h"

#include "expression/parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FARTHEST_OFFSET = 1024 };

/* An HWI_NAME_POSITION's index is its place here. */
static const char *const position_names[] = {"i", "j", "k", "step", "x", "y", "z", "t"};
enum { STEP_NAME = 3, FIRST_COORDINATE = 4, TIME_NAME = 7, POSITION_NAMES = 8 };

typedef struct {
    hwi_parser_context context; /* first, so that it leads back here */
    const hwi_update_text *given;
    hw_expression_desc desc;
    hwi_update *update;
    int read_count; /* until the inputs are numbered, a read's `input` is its field */
} reader;

static const char *after(hwi_token token)
{
    return token.start + token.length;
}

static int build(reader *self, hwi_operation operation, int a, int b)
{
    return hwi_build_operation(&self->context.builder, operation, a, b, 0);
}

static int build_number(reader *self, double number)
{
    return hwi_build_number(&self->context.builder, number);
}

static int build_scalar(reader *self, int scalar)
{
    return hwi_build_variable(&self->context.builder, HWI_UNIFORM_BIT, HWI_UNIFORM_SCALARS + scalar);
}

/* Right-hand sides */

/* A coordinate has the bits of hw_cell_centre. */
static int build_position(reader *self, int name)
{
    if (name == STEP_NAME || name == TIME_NAME)
        return hwi_build_variable(&self->context.builder, HWI_UNIFORM_BIT,
                                  name == STEP_NAME ? HWI_UNIFORM_STEP : HWI_UNIFORM_TIME);
    const int axis = name % FIRST_COORDINATE, index = hwi_build_variable(&self->context.builder, axis, 0);
    if (name < FIRST_COORDINATE) return index;
    const int first = self->given->scalar_count + HWI_SCALARS_OF_AN_AXIS * axis;
    const int cells = build(self, HWI_ADD, index, build_number(self, 0.5));
    const int distance = build(self, HWI_MULTIPLY, cells, build_scalar(self, first + HWI_AXIS_SPACING));
    const int centre = build(self, HWI_ADD, build_scalar(self, first + HWI_AXIS_ORIGIN), distance);
    const int is_last = build(self, HWI_EQUAL, index, build_scalar(self, first + HWI_AXIS_LAST_INDEX));
    return hwi_build_operation(&self->context.builder, HWI_SELECT, is_last,
                               build_scalar(self, first + HWI_AXIS_LAST_CENTRE), centre);
}

static hw_status read_offset(hwi_text_place place, const char **rest, int *offset)
{
    hwi_token token = hwi_token_read(*rest);
    place.at = token.start;
    const int sign = *token.start == '-' ? -1 : 1;
    if (*token.start == '-' || *token.start == '+') token = hwi_token_read(after(token));
    const hwi_token next = hwi_token_read(after(token));
    if (token.kind != HWI_TOKEN_NUMBER || token.number != floor(token.number) ||
        (next.kind == HWI_TOKEN_OPERATOR && next.start[strcspn(next.start, "[];\n")] == ']'))
        return hwi_mistake(place, "an offset is a whole number of cells from the one being computed, such as -1 or 0");
    if (token.number > FARTHEST_OFFSET) return hwi_mistake(place, "the limit for an offset is %d", FARTHEST_OFFSET);
    *offset = sign * (int)token.number;
    *rest = next.start;
    return HW_OK;
}

static hw_status read_offsets(const reader *self, hwi_text_place place, const char **rest, int offset[3])
{
    static const char *const examples[] = {"-1", "-1,0", "-1,0,0"};
    const int dimensions = self->given->dimensions;
    const hwi_token name = hwi_token_read(place.at);
    if (*hwi_token_read(*rest).start == '(')
        return hwi_mistake(place, "offsets go in square brackets, as in %.*s[%s], and a product needs its *",
                           hwi_shown_length(name), name.start, examples[dimensions - 1]);
    if (*hwi_token_read(*rest).start != '[') return HW_OK;
    *rest = hwi_token_read(*rest).start + 1;
    for (int axis = 0; axis < dimensions; axis++, ++*rest) {
        HW_TRY(read_offset(place, rest, &offset[axis]));
        if (axis + 1 == dimensions && **rest != ',' && **rest != ']')
            return hwi_mistake(place, "a '[' is never closed. Add its ']'");
        if (**rest != (axis + 1 < dimensions ? ',' : ']'))
            return hwi_mistake(place, "the grid is %dD, so give one offset for each axis, as in %.*s[%s]", dimensions,
                               hwi_shown_length(name), name.start, examples[dimensions - 1]);
    }
    return HW_OK;
}

static hw_status fail_too_long(void)
{
    return hw_error_set(HW_ERR_ARGUMENT, "the limit for a stage is %d operations. Split it into several stages.",
                        HWI_MOST_UPDATE_NODES);
}

static hw_status build_read(reader *self, hwi_text_place place, const hwi_name *name, const char **rest, int *node)
{
    if (name->index >= self->given->readable_count)
        return hwi_mistake(place, "%.64s is a reduction, which a stage can only assign to", name->text);
    hwi_read read = {.input = name->index}, *reads = self->update->reads;
    HW_TRY(read_offsets(self, place, rest, read.offset));
    int which = 0;
    while (which < self->read_count && memcmp(&reads[which], &read, sizeof read) != 0) which++;
    if (which == HWI_MOST_UPDATE_NODES) return fail_too_long();
    if (which == self->read_count) reads[self->read_count++] = read;
    *node = hwi_build_variable(&self->context.builder, HWI_READ_BIT, which);
    return HW_OK;
}

static hw_status build_name(hwi_parser_context *context, hwi_text_place place, const hwi_name *name, const char **rest,
                            int *node)
{
    reader *self = (reader *)context;
    if (name->kind == HWI_NAME_FIELD) return build_read(self, place, name, rest, node);
    if (name->kind == HWI_NAME_POSITION && name->index == TIME_NAME && !self->given->has_clock)
        return hwi_mistake(place, "the time needs a clock. Set hw_text_stage_desc.clock");
    *node = name->kind == HWI_NAME_SCALAR ? build_scalar(self, name->index) : build_position(self, name->index);
    return HW_OK;
}

/* The caller's names come before those of the position, so that a conductivity may be called k. */
static hw_status add_names(reader *self)
{
    const hwi_update_text *given = self->given;
    hwi_names *names = &self->context.names;
    for (int i = 0; i < given->field_count; i++)
        if (hwi_names_add(names, given->field_names[i], HWI_NAME_FIELD, i) != HW_OK)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%.64s': %s hw_text_stage_desc.names can give it another.",
                                given->field_names[i], hw_error_message());
    for (int i = 0; i < given->scalar_count; i++)
        if (hwi_names_add(names, given->scalar_names[i], HWI_NAME_SCALAR, i) != HW_OK)
            return hw_error_set(HW_ERR_ARGUMENT, "scalar '%.64s': %s", given->scalar_names[i], hw_error_message());
    for (int i = 0; i < POSITION_NAMES; i++) {
        const bool exists = i == STEP_NAME || i == TIME_NAME || i % FIRST_COORDINATE < given->dimensions;
        if (exists) hwi_names_add_default(names, position_names[i], HWI_NAME_POSITION, i);
    }
    return HW_OK;
}

/* Assignments */

static bool is_assignment_sign(hwi_token token)
{
    return token.kind == HWI_TOKEN_MISTAKE && *token.start == '=';
}

/* Also by "+=" or with offsets, which read_target refuses. */
static bool is_assigned(hwi_token name)
{
    hwi_token next = hwi_token_read(after(name));
    if (*next.start == '[') {
        const char *close = next.start + 1 + strcspn(next.start + 1, "[]");
        next = hwi_token_read(close + (*close == ']'));
    }
    return is_assignment_sign(next.kind == HWI_TOKEN_OPERATOR ? hwi_token_read(after(next)) : next);
}

/* A right-hand side ends at a semicolon, or at a line that starts another assignment. */
static const char *find_end(const char *text)
{
    for (hwi_token token;; text = after(token)) {
        token = hwi_token_read(text);
        if (token.kind == HWI_TOKEN_END || *token.start == ';') return token.start;
        if (token.kind == HWI_TOKEN_NAME && memchr(text, '\n', token.start - text) && is_assigned(token)) return text;
    }
}

static bool is_set(const hwi_update *update, int field)
{
    for (int i = 0; i < update->output_count; i++)
        if (update->outputs[i].field == field) return true;
    return false;
}

static hw_status read_target(reader *self, const char **rest)
{
    hwi_update *update = self->update;
    const hwi_token token = hwi_token_read(*rest), sign = hwi_token_read(after(token));
    const hwi_text_place place = {&self->desc, -1, token.start};
    if (token.kind != HWI_TOKEN_NAME || !is_assigned(token))
        return hwi_mistake(place, "an assignment is due. Start it with a field's name and =, as in u = u + 1");
    if (*sign.start == '[') return hwi_mistake(place, "only the cell itself is set, so leave out the offsets before =");
    if (!is_assignment_sign(sign))
        return hwi_mistake(place, "there is no %c=. Write u = u %c (...)", *sign.start, *sign.start);
    const hwi_name *name = hwi_names_find(&self->context.names, token);
    const hwi_name *nearest = name ? name : hwi_names_nearest(&self->context.names, token, false, token.length);
    if (!name && nearest && nearest->kind == HWI_NAME_FIELD) return hwi_mistake_unknown(place, &self->context.names);
    if (!name)
        return hwi_mistake(place, "'%.*s' is no field. To name a part of the text, make it one of the parameters",
                           hwi_shown_length(token), token.start);
    if (name->kind != HWI_NAME_FIELD) return hwi_mistake(place, "%.64s is no field, so it cannot be set", name->text);
    if (is_set(update, name->index))
        return hwi_mistake(place, "%.64s is set twice. Put the second assignment in another stage", name->text);
    if (update->output_count == HW_MAX_FIELDS)
        return hwi_mistake(place, "a stage sets at most %d fields. Split it into several stages", HW_MAX_FIELDS);
    update->outputs[update->output_count++] =
        (hwi_argument){.field = name->index, .type = self->given->types[name->index]};
    *rest = after(sign);
    return HW_OK;
}

static bool integer_range(hw_type type, double *least, double *most)
{
    const bool is_signed = type == HW_I8 || type == HW_I16 || type == HW_I32;
    const double values = ldexp(1, 8 * (int)hw_type_size(type));
    *least = is_signed ? -values / 2 : 0;
    *most = *least + values - 1;
    return type != HW_F64 && type != HW_F32;
}

/* What is stored of a value. An integer is rounded and clamped, so that no conversion is undefined. A value that is
 * only copied is multiplied by 1, so that a subnormal one is flushed like any other result. */
static int build_stored(reader *self, int node, hw_type type)
{
    double least, most;
    if (self->context.builder.out_of_memory) return 0;
    const hwi_operation last = self->context.builder.graph.nodes[node].operation;
    if (hwi_is_condition(last)) return node;
    if (integer_range(type, &least, &most)) {
        const int above = build(self, HWI_MAX, build(self, HWI_RINT, node, 0), build_number(self, least));
        const int clamped = build(self, HWI_MIN, above, build_number(self, most));
        const int is_number = build(self, HWI_EQUAL, node, node);
        return hwi_build_operation(&self->context.builder, HWI_SELECT, is_number, clamped, build_number(self, 0));
    }
    const bool flushed = last >= HWI_ADD && last <= HWI_DIVIDE;
    return self->given->flush_subnormals && !flushed ? build(self, HWI_MULTIPLY, node, build_number(self, 1)) : node;
}

static hw_status read_assignments(reader *self, hwi_parser *parser)
{
    hwi_update *update = self->update;
    const char *rest = self->desc.text;
    do {
        int node;
        HW_TRY(read_target(self, &rest));
        const char *end = find_end(rest);
        HW_TRY(hwi_parser_read(parser, rest, end, &node));
        const int output = update->output_count - 1;
        update->results[output] = build_stored(self, node, update->outputs[output].type);
        rest = end + strspn(end, "; \t\n\v\f\r");
    } while (*rest);
    for (int field = self->given->readable_count; field < self->given->field_count; field++)
        if (!is_set(update, field))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the text gives reduction '%.64s' no value. Assign to it, or leave it out.",
                                self->given->field_names[field]);
    HW_TRY(hwi_builder_finish(&self->context.builder, update->results, update->output_count, &update->graph));
    return update->graph.count > HWI_MOST_UPDATE_NODES ? fail_too_long() : HW_OK;
}

/* Arguments */

static void note_reach(hwi_update *update, const hwi_read *read)
{
    hw_index *radii = update->inputs[read->input].radii;
    for (int axis = 0; axis < 3; axis++) radii[axis] = hwi_max(radii[axis], abs(read->offset[axis]));
    update->reads_corners |= !!read->offset[0] + !!read->offset[1] + !!read->offset[2] > 1;
}

/* Only the reads that folding has left in the graph count. */
static hw_status number_inputs(const hwi_update_text *given, hwi_update *update)
{
    for (const hwi_node *node = update->graph.nodes; node < update->graph.nodes + update->graph.count; node++) {
        if (!hwi_node_is_read(node)) continue;
        hwi_read *read = &update->reads[(int)node->number];
        int input = 0;
        while (input < update->input_count && update->inputs[input].field != read->input) input++;
        if (input == HW_MAX_FIELDS)
            return hw_error_set(HW_ERR_ARGUMENT, "a stage reads at most %d fields. Split it into several stages.",
                                HW_MAX_FIELDS);
        if (input == update->input_count)
            update->inputs[update->input_count++] =
                (hwi_argument){.field = read->input, .type = given->types[read->input]};
        read->input = input;
        note_reach(update, read);
    }
    return HW_OK;
}

static bool may_be_in_place(const hwi_update *update)
{
    for (const hwi_argument *input = update->inputs; input < update->inputs + update->input_count; input++)
        for (int i = 0; i < update->output_count; i++)
            if (update->outputs[i].field == input->field && input->radii[0] + input->radii[1] + input->radii[2] == 0)
                return true;
    return false;
}

/* A reduction has no precision of its own. */
static hw_status choose_precision(const hwi_update_text *given, hwi_update *update)
{
    bool has_floats = false, needs_doubles = false;
    for (int i = 0; i < update->input_count + update->output_count; i++) {
        const hwi_argument *used =
            i < update->input_count ? &update->inputs[i] : &update->outputs[i - update->input_count];
        if (used->field >= given->readable_count) continue;
        if (used->type == HW_I64)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "field '%.64s' holds 64-bit integers, which a text stage's doubles would round. Use "
                                "HW_I32 or HW_F64, or write the kernel in C.",
                                given->field_names[used->field]);
        has_floats |= used->type == HW_F32;
        needs_doubles |= used->type != HW_F32 && hw_type_size(used->type) > 2;
    }
    update->single = has_floats && !needs_doubles;
    return HW_OK;
}

/* For free(). Comments become spaces, so that the places of mistakes stay right. */
static char *without_comments(const char *text)
{
    char *copy = strdup(text);
    for (char *mark = copy; mark && (mark = strchr(mark, '#'));) memset(mark, ' ', strcspn(mark, "\n"));
    return copy;
}

hw_status hwi_update_parse(const hwi_update_text *given, hwi_update *update)
{
    *update = (hwi_update){.dimensions = given->dimensions, .reads = malloc(HWI_MOST_UPDATE_NODES * sizeof(hwi_read))};
    char *text = update->reads ? without_comments(given->text) : NULL;
    if (!text) return hwi_out_of_memory("a text stage");
    reader self = {.context = {.added_names = (size_t)given->field_count + given->scalar_count + POSITION_NAMES,
                               .build_name = build_name},
                   .given = given,
                   .desc = {.text = text,
                            .parameters = given->parameters,
                            .parameter_count = given->parameter_count,
                            .functions = given->functions,
                            .function_count = given->function_count},
                   .update = update};
    hwi_parser *parser;
    hw_status status = hwi_parser_create(&self.desc, &self.context, &parser);
    if (status == HW_OK) status = add_names(&self);
    if (status == HW_OK) status = read_assignments(&self, parser);
    hwi_parser_destroy(parser);
    free(text);
    HW_TRY(status);
    HW_TRY(number_inputs(given, update));
    update->in_place = may_be_in_place(update);
    return choose_precision(given, update);
}

hw_status hwi_update_from_graph(const hwi_graph *graph, hwi_update *update)
{
    _Static_assert((int)HW_EXPRESSION_MAX_VARIABLES <= (int)HW_MAX_FIELDS, "each variable is an input");
    *update = (hwi_update){.graph = {calloc(graph->count, sizeof(hwi_node)), graph->count},
                           .reads = calloc(HW_EXPRESSION_MAX_VARIABLES, sizeof(hwi_read)),
                           .dimensions = 1,
                           .in_place = true,
                           .output_count = 1,
                           .outputs = {{.type = HW_F64}},
                           .results = {graph->count - 1}};
    if (!update->graph.nodes || !update->reads) return hwi_out_of_memory("an expression");
    for (int i = 0; i < graph->count; i++) {
        hwi_node *node = memcpy(&update->graph.nodes[i], &graph->nodes[i], sizeof *node);
        if (node->operation == HWI_VARIABLE) {
            const int input = update->input_count++;
            update->inputs[input] = (hwi_argument){.field = hwi_variable_number(node), .type = HW_F64};
            node->number = update->reads[input].input = input;
        }
        if (node->variables) node->variables = 1 << HWI_READ_BIT;
    }
    hwi_graph_retain_tables(graph);
    return HW_OK;
}

void hwi_update_release(hwi_update *update)
{
    hwi_graph_free(&update->graph);
    free(update->reads);
}
