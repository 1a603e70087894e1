/* From assignments such as "u = u[-1,0] - v; v = u" to an update. The parser reads their right-hand sides. */
#include "expression/offsets.h"
#include "expression/parser.h"
#include "expression/update.h"

#include <stdlib.h>
#include <string.h>

/* An HWI_NAME_POSITION's index is its place here. */
static const char *const position_names[] = {"i", "j", "k", "step", "x", "y", "z", "t"};
enum { STEP_NAME = 3, FIRST_COORDINATE = 4, TIME_NAME = 7, POSITION_NAMES = 8 };

typedef struct {
    hwi_parser_context context; /* first, so that it leads back here */
    const hwi_update_text *given;
    hw_expression_desc desc;
    hwi_update *update;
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

static hw_status build_read(reader *self, hwi_text_place place, const hwi_name *name, const char **rest, int *node)
{
    if (name->index >= self->given->readable_count)
        return hwi_mistake(place, "%.64s is a reduction, which a stage can only assign to", name->text);
    hwi_read read = {.input = name->index};
    HW_TRY(hwi_read_offsets(place, self->given->dimensions, rest, read.offset));
    return hwi_update_add_read(self->update, &self->context.builder, read, node);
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
    if (hwi_update_sets(update, name->index))
        return hwi_mistake(place, "%.64s is set twice. Put the second assignment in another stage", name->text);
    if (update->output_count == HW_MAX_FIELDS)
        return hwi_mistake(place, "a stage sets at most %d fields. Split it into several stages", HW_MAX_FIELDS);
    update->outputs[update->output_count++] =
        (hwi_argument){.field = name->index, .type = self->given->types[name->index]};
    *rest = after(sign);
    return HW_OK;
}

static hw_status read_assignments(reader *self, hwi_parser *parser)
{
    hwi_update *update = self->update;
    const char *rest = self->desc.text;
    do {
        HW_TRY(read_target(self, &rest));
        const char *end = find_end(rest);
        HW_TRY(hwi_parser_read(parser, rest, end, &update->results[update->output_count - 1]));
        rest = end + strspn(end, "; \t\n\v\f\r");
    } while (*rest);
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
    if (status == HW_OK) status = hwi_update_finish(given, &self.context.builder, update);
    hwi_parser_destroy(parser);
    hwi_builder_release(&self.context.builder);
    free(text);
    return status;
}
