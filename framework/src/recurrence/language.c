/* The words of a recurrence: cell[i-1,j], a[i], maps, the indices and the table's sides. */
#include "expression/parser.h"
#include "recurrence/integers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A name's index is its source, or for a word one of these. */
enum { WORD_I, WORD_J, WORD_K, WORD_ROWS, WORD_COLUMNS, WORD_LAYERS, WORD_INF };

static const double farthest = 0x1p41;

typedef struct {
    hwi_parser_context context; /* first, so that it leads back here */
    const hw_recurrence_desc *desc;
    const hwi_sweep_shape *shape;
    bool is_start;
    hwi_formula *formula;
} reader;

/* An index that is a constant plus multiples of i, j and k; or one that is not. */
typedef struct {
    double constant, slopes[3];
    bool is_linear;
} linear_form;

static linear_form combine(linear_form a, double times_a, linear_form b, double times_b)
{
    linear_form sum = {times_a * a.constant + times_b * b.constant, .is_linear = a.is_linear && b.is_linear};
    for (int axis = 0; axis < 3; axis++) sum.slopes[axis] = times_a * a.slopes[axis] + times_b * b.slopes[axis];
    return sum;
}

/* `budget` bounds the nodes visited, and so the depth. */
static linear_form linear_form_of(const hwi_builder *builder, int position, int *budget)
{
    const hwi_node *node = &builder->graph.nodes[position];
    linear_form form = {.is_linear = --*budget > 0 && !(node->variables >> HWI_FORMULA_READ_BIT)};
    if (!form.is_linear) return form;
    if (node->operation == HWI_NUMBER) {
        form.constant = builder->is_whole ? (double)node->whole : node->number;
    } else if (node->operation == HWI_VARIABLE) {
        form.slopes[hwi_variable_number(node)] = 1;
    } else if (node->operation == HWI_NEGATE) {
        form = combine(form, 0, linear_form_of(builder, node->operands[0], budget), -1);
    } else if (node->operation == HWI_ADD || node->operation == HWI_SUBTRACT) {
        form = linear_form_of(builder, node->operands[0], budget);
        form =
            combine(form, 1, linear_form_of(builder, node->operands[1], budget), node->operation == HWI_ADD ? 1 : -1);
    } else {
        form.is_linear = false;
    }
    return form;
}

/* The axis whose index it is, plus a constant; CONSTANT; or OTHER. */
enum { CONSTANT = -1, OTHER = -2 };

static int axis_of(const reader *self, int node, double *constant)
{
    const linear_form form = linear_form_of(&self->context.builder, node, &(int){200});
    int found = CONSTANT;
    for (int axis = 0; axis < 3; axis++)
        if (form.slopes[axis] != 0) found = found == CONSTANT && form.slopes[axis] == 1 ? axis : OTHER;
    *constant = form.constant;
    return form.is_linear ? found : OTHER;
}

static hw_status build_read(reader *self, hwi_text_place place, hwi_sweep_read read, int *node)
{
    hwi_formula *formula = self->formula;
    int number = 0;
    while (number < formula->read_count &&
           (formula->reads[number].source != read.source ||
            memcmp(formula->reads[number].offset, read.offset, sizeof read.offset) != 0))
        number++;
    if (number == HW_SWEEP_MAX_READS)
        return hwi_mistake(place, "the limit is %d different references", HW_SWEEP_MAX_READS - 1);
    if (number == formula->read_count) formula->reads[formula->read_count++] = read;
    *node = hwi_build_variable(&self->context.builder, HWI_FORMULA_READ_BIT, number);
    return HW_OK;
}

static bool is_map(const hwi_name *name)
{
    return name->index >= HWI_FIRST_MAP && name->index < HWI_FIRST_SEQUENCE;
}

static hw_status check_available(const reader *self, hwi_text_place place, const hwi_name *name)
{
    if (self->is_start && !is_map(name))
        return hwi_mistake(place, "the start may use i, j, k and maps, but not %.64s", name->text);
    if (name->index >= HWI_FIRST_SEQUENCE && self->desc->sequences[hwi_sequence_number(name->index)].length == 0)
        return hwi_mistake(place, "there is no sequence %.64s. Give its file", name->text);
    if (is_map(name) && self->desc->used_maps) self->desc->used_maps[name->index - HWI_FIRST_MAP] = 1;
    return HW_OK;
}

static hw_status build_name(hwi_parser_context *context, hwi_text_place place, const hwi_name *name, const char **rest,
                            int *node)
{
    reader *self = (reader *)context;
    const int dimensions = self->shape->dimensions;
    if (name->kind == HWI_NAME_WORD && name->index == WORD_INF) {
        if (context->builder.is_whole)
            return hwi_mistake(place,
                               "integers have no inf. Use a number that is large, but does not wrap when added to");
        *node = hwi_build_number(&context->builder, INFINITY);
        return HW_OK;
    }
    if (name->kind == HWI_NAME_WORD) {
        const int axis = dimensions - 1 - name->index % 3;
        if (name->index >= WORD_ROWS || axis < 0)
            *node = hwi_build_number(&context->builder,
                                     axis >= 0 ? (double)self->shape->cells[axis] : name->index != WORD_K);
        else
            *node = hwi_build_variable(&context->builder, axis, 0);
        return HW_OK;
    }
    HW_TRY(check_available(self, place, name));
    if (is_map(name) && *hwi_token_read(*rest).start != '(')
        return build_read(self, place, (hwi_sweep_read){.source = name->index}, node);
    return hwi_mistake(place, "give its indices in square brackets, as in %.64s[%s]", name->text,
                       name->index >= HWI_FIRST_SEQUENCE ? "i"
                       : dimensions == 3                 ? "i-1,j,k"
                                                         : "i-1,j");
}

static hw_status take_offset(hwi_text_place place, double constant, hw_index *offset)
{
    if (constant != floor(constant))
        return hwi_mistake(place, "an offset is a whole number of cells, not %g", constant);
    *offset = (hw_index)fmax(fmin(constant, farthest), -farthest);
    return HW_OK;
}

static hw_status build_letter(reader *self, hwi_text_place place, const hwi_name *name, const int *indices, int count,
                              int *node)
{
    double constant;
    const int axis = axis_of(self, indices[0], &constant);
    if (count != 1 || axis < 0)
        return hwi_mistake(place, "a sequence takes one index, which is i, j or k plus a constant, as in %.64s[i-1]",
                           name->text);
    const hw_index length = self->desc->sequences[hwi_sequence_number(name->index)].length;
    hwi_sweep_read read = {.source = name->index + axis};
    HW_TRY(take_offset(place, constant, &read.offset[axis]));
    const hw_index last = self->shape->cells[axis] - 1 + hwi_min(read.offset[axis], 0);
    if (length < last)
        return hwi_mistake(place, "the table reaches letter %lld, but %.64s has %lld letters", (long long)last,
                           name->text, (long long)length);
    return build_read(self, place, read, node);
}

/* A fixed place at the far end of an earlier row orders the rows one after another. */
static hw_status refuse_index(const reader *self, hwi_text_place place, const hwi_name *name, int axis,
                              const int *indices, const hwi_sweep_read *outer)
{
    const int dimensions = self->shape->dimensions;
    const char own = hwi_index_name(dimensions, axis), *const row = axis == 0 ? "row" : "slice";
    double constant;
    const int found = axis_of(self, indices[dimensions - 1 - axis], &constant);
    const bool is_above = axis < dimensions - 1 && (outer->offset[2] ? outer->offset[2] : outer->offset[1]) < 0;
    if (found == CONSTANT && name->index == HWI_TABLE_SOURCE && is_above &&
        2 * constant >= (double)self->shape->cells[axis] - 1)
        return hwi_mistake(place,
                           "every cell of a %s reads the cell at %c = %.0f of an earlier one. So each %s waits for %s "
                           "above, and no wavefront exists. If the table is an array that was rolled up, unroll it, "
                           "so that each index is i, j or k plus a constant",
                           row, own, constant, row,
                           constant < (double)self->shape->cells[axis] - 1 ? "most of the one"
                           : axis == 0                                     ? "the whole row"
                                                                           : "the whole slice");
    return hwi_mistake(place,
                       "index %d of %.64s is not %c plus a constant. No wavefront can be found for a dependence that "
                       "varies from cell to cell%s",
                       dimensions - axis, name->text, own,
                       found == CONSTANT ? ". Put a fixed value in a parameter, or carry it along from cell to cell"
                                         : "");
}

static hw_status build_call(hwi_parser_context *context, hwi_text_place place, const hwi_name *name, const int *indices,
                            int count, int *node)
{
    reader *self = (reader *)context;
    const int dimensions = self->shape->dimensions;
    HW_TRY(check_available(self, place, name));
    if (name->index >= HWI_FIRST_SEQUENCE) return build_letter(self, place, name, indices, count, node);
    double constant;
    const bool has_only_layer = count == 3 && axis_of(self, indices[2], &constant) == CONSTANT && constant == 0;
    if (count != dimensions && !(dimensions == 2 && has_only_layer))
        return hwi_mistake(place, "the table is %dD, so give %d indices, as in %.64s[%s]%s", dimensions, dimensions,
                           name->text, dimensions == 3 ? "i-1,j,k" : "i-1,j", count == 3 ? ", or give it layers" : "");
    hwi_sweep_read read = {.source = name->index};
    for (int axis = dimensions - 1; axis >= 0; axis--) {
        if (axis_of(self, indices[dimensions - 1 - axis], &constant) != axis)
            return refuse_index(self, place, name, axis, indices, &read);
        HW_TRY(take_offset(place, constant, &read.offset[axis]));
        if (self->is_start && constant != 0) return hwi_mistake(place, "the start reads a map only at the cell itself");
    }
    return build_read(self, place, read, node);
}

static hw_status add_names(const hw_recurrence_desc *desc, hwi_names *names)
{
    static const char *const words[] = {"i", "j", "k", "rows", "columns", "layers", "inf"};
    for (int word = 0; word < WORD_LAYERS; word++) HW_TRY(hwi_names_add(names, words[word], HWI_NAME_WORD, word));
    HW_TRY(hwi_names_add(names, "cell", HWI_NAME_INDEXED_WORD, HWI_TABLE_SOURCE));
    for (int map = 0; map < hwi_names_count(desc->maps); map++)
        HW_TRY(hwi_names_add(names, desc->maps[map], HWI_NAME_INDEXED_WORD, HWI_FIRST_MAP + map));
    for (int number = 0; number < desc->sequence_count; number++) {
        const hw_sequence *sequence = &desc->sequences[number];
        if (sequence->length > 0)
            HW_TRY(hwi_names_add(names, sequence->name, HWI_NAME_INDEXED_WORD, hwi_sequence_source(number, 0)));
        else if (!hwi_names_find(names, hwi_token_read(sequence->name)))
            hwi_names_add_default(names, sequence->name, HWI_NAME_INDEXED_WORD, hwi_sequence_source(number, 0));
    }
    for (int word = WORD_LAYERS; word <= WORD_INF; word++)
        hwi_names_add_default(names, words[word], HWI_NAME_WORD, word);
    return HW_OK;
}

/* Folding may have dropped some reads. Their numbers rise with their nodes, so they can move down in place. */
static void keep_needed_reads(hwi_formula *formula)
{
    formula->read_count = 1;
    for (hwi_node *node = formula->graph.nodes; node < formula->graph.nodes + formula->graph.count; node++) {
        if (!hwi_is_formula_read(node)) continue;
        formula->reads_own |= node->number == 0;
        if (node->number == 0) continue;
        formula->reads[formula->read_count] = formula->reads[(int)node->number];
        node->number = formula->read_count++;
    }
}

static hw_status finish(hwi_builder *builder, int result, hwi_formula *formula)
{
    int results[2] = {result, result};
    if (builder->is_whole) results[1] = hwi_build_fault(builder, result);
    HW_TRY(hwi_builder_finish(builder, results, 2, &formula->graph));
    if (formula->graph.count > HWI_MOST_FORMULA_NODES)
        return hw_error_set(HW_ERR_ARGUMENT, "the limit is %d operations.", HWI_MOST_FORMULA_NODES);
    const hwi_node *fault = &formula->graph.nodes[results[1]];
    formula->result = results[0];
    formula->fault = builder->is_whole && (fault->operation != HWI_NUMBER || fault->whole) ? results[1] : -1;
    keep_needed_reads(formula);
    return hwi_formula_check_numbers(formula);
}

hw_status hwi_formula_parse(const hw_recurrence_desc *desc, const hwi_sweep_shape *shape, bool is_start,
                            hwi_formula *formula)
{
    const char *text = !is_start ? desc->text : desc->start ? desc->start : "0";
    const hw_expression_desc expression = {.size = sizeof expression,
                                           .text = text,
                                           .parameters = desc->parameters,
                                           .parameter_count = desc->parameter_count,
                                           .functions = desc->functions,
                                           .function_count = desc->function_count};
    reader self = {{.added_names = 8 + 2 * HW_RECURRENCE_MAX_NAMES, .build_name = build_name, .build_call = build_call},
                   desc,
                   shape,
                   is_start,
                   formula};
    formula->type = (hw_type)desc->type;
    formula->read_count = 1;
    self.context.builder.is_whole = self.context.builder.keeps_conditions = hwi_is_whole_type(formula->type);
    self.context.builder.is_32_bit = formula->type == HW_I32;
    hwi_parser *parser;
    int result = 0;
    hw_status status = hwi_parser_create(&expression, &self.context, &parser);
    if (status == HW_OK) status = add_names(desc, &self.context.names);
    if (status == HW_OK) status = hwi_parser_read(parser, text, strchr(text, 0), &result);
    if (status == HW_OK) hwi_parser_mark_used(parser, desc->used_parameters, desc->used_functions);
    if (status == HW_OK) status = finish(&self.context.builder, result, formula);
    hwi_parser_destroy(parser);
    hwi_builder_release(&self.context.builder);
    return status;
}
