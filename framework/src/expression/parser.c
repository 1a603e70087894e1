/* The shunting-yard algorithm. Its stacks are on the heap, so no text can overflow the call stack.
 *
 * A parameter is read where it is first used, as if it stood there in brackets. Later uses share its node. */
#include "expression/parser.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_BRACKETS = 99, LONGEST_TEXT = 1 << 26, MOST_FUNCTIONS = 1 << 20 };
enum { UNREAD = -1, BEING_READ = -2 };

/* What waits for the rest of its operands. The first four end only at their own closing token. The others are
 * operators, from the loosest to the tightest. */
typedef enum { PARAMETER, BRACKET, CALL, QUESTION, CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER } level;

typedef struct {
    level level;
    hwi_operation operation;
    bool swapped;
    const char *start;           /* of its token */
    int operands;                /* CALL: how many lay on the stack before it */
    const hw_function *function; /* CALL: the descriptor's, or NULL for a built-in one */
    const hwi_name *word;        /* CALL: an added name, or NULL */
    int parameter, brackets;     /* PARAMETER: those of the text that uses it */
} pending;

struct hwi_parser {
    const hw_expression_desc *desc;
    hwi_parser_context *context;
    int *parameter_nodes; /* or UNREAD or BEING_READ */
    uint32_t variables;
    bool *called; /* by function */

    pending *stack;
    int *operands;
    int depth, operand_count;

    int parameter, brackets; /* whose text is being read, or -1; and how many brackets are open in it */
    const char *rest, *end;  /* the part of the descriptor's text that is being read stops at `end` */
    bool needs_operand;
};

typedef hwi_parser parser;

static hwi_text_place place_at(const parser *self, const char *at)
{
    return (hwi_text_place){self->desc, self->parameter, at};
}

static hwi_token next_token(parser *self)
{
    const hwi_token token = hwi_token_read(self->rest);
    if (self->parameter < 0 && token.start >= self->end) return (hwi_token){.kind = HWI_TOKEN_END, .start = self->end};
    self->rest = token.start + token.length;
    return token;
}

static pending *top(const parser *self)
{
    return &self->stack[self->depth - 1];
}

static hw_status push_pending(parser *self, pending entry)
{
    self->stack[self->depth++] = entry;
    self->needs_operand = true;
    return HW_OK;
}

static hw_status push_operand(parser *self, int node)
{
    self->operands[self->operand_count++] = node;
    self->needs_operand = false;
    return HW_OK;
}

static void apply(parser *self, hwi_operation operation, bool swapped)
{
    const int count = hwi_operand_count(operation);
    int nodes[3] = {0};
    self->operand_count -= count;
    memcpy(nodes, self->operands + self->operand_count, count * sizeof *nodes);
    push_operand(self,
                 hwi_build_operation(&self->context->builder, operation, nodes[swapped], nodes[!swapped], nodes[2]));
}

static void apply_tighter_than(parser *self, level bound)
{
    for (; top(self)->level > bound; self->depth--) apply(self, top(self)->operation, top(self)->swapped);
}

/* Where an operand is due */

static hw_status open_bracket(parser *self, pending entry)
{
    if (++self->brackets <= DEEPEST_BRACKETS) return push_pending(self, entry);
    return hwi_mistake(place_at(self, entry.start), "the limit is %d nested brackets. Make a part of it a parameter",
                       DEEPEST_BRACKETS);
}

static bool is_indexed(const pending *open)
{
    return open->word && open->word->kind == HWI_NAME_INDEXED_WORD;
}

static hw_status refuse_fraction(parser *self, hwi_token token)
{
    return hwi_mistake(place_at(self, token.start),
                       "%.*s has no place among integers, whose / already rounds down. Use a floating-point type",
                       hwi_shown_length(token), token.start);
}

static bool takes_integers(const hwi_name *function)
{
    const int operation = function->index;
    return function->kind == HWI_NAME_FUNCTION &&
           (operation == HWI_ABS || operation == HWI_SIGN || operation == HWI_FLOOR || operation == HWI_MIN ||
            operation == HWI_MAX || operation == HWI_MOD || operation == HWI_POWER);
}

/* Digits alone are read exactly, which a double could not do beyond 2^53. */
static hw_status take_number(parser *self, hwi_token token)
{
    hwi_builder *builder = &self->context->builder;
    if (!builder->is_whole) return push_operand(self, hwi_build_number(builder, token.number));
    if (token.number != floor(token.number)) return refuse_fraction(self, token);
    const bool is_digits = (int)strspn(token.start, "0123456789") == token.length;
    errno = 0;
    const int64_t exact = is_digits ? strtoll(token.start, NULL, 10) : 0;
    if (is_digits ? errno != 0 : token.number >= 0x1p63)
        return hwi_mistake(place_at(self, token.start), "the limit for an integer is 2^63 - 1");
    if (builder->is_32_bit && !is_digits && token.number > INT32_MAX)
        return hwi_mistake(place_at(self, token.start),
                           "%.*s does not fit an i32, which ends at 2147483647. Use the type i64",
                           hwi_shown_length(token), token.start);
    return push_operand(self, hwi_build_whole(builder, is_digits ? exact : (int64_t)token.number));
}

static hw_status open_call(parser *self, hwi_token token, const hwi_name *function)
{
    if (self->context->builder.is_whole && !takes_integers(function)) return refuse_fraction(self, token);
    if (next_token(self).kind != HWI_TOKEN_OPEN)
        return hwi_mistake(place_at(self, token.start), "a function's argument goes in brackets, as in %s(...)",
                           function->text);
    pending call = {CALL, .start = token.start, .operands = self->operand_count};
    if (function->kind == HWI_NAME_FUNCTION) {
        call.operation = function->index;
    } else if (function->kind == HWI_NAME_CALLED_WORD) {
        call.word = function;
    } else {
        call.function = &self->desc->functions[function->index];
        self->called[function->index] = true;
    }
    return open_bracket(self, call);
}

/* `start` is the name that asks for it, if any does. */
static void open_text(parser *self, int parameter, const char *start)
{
    push_pending(self, (pending){PARAMETER, .start = start, .parameter = self->parameter, .brackets = self->brackets});
    if (parameter >= 0) self->parameter_nodes[parameter] = BEING_READ;
    self->parameter = parameter;
    self->brackets = 0;
    if (parameter >= 0) self->rest = self->desc->parameters[parameter].text;
}

static hw_status take_parameter(parser *self, hwi_token token, const hwi_name *name)
{
    const int node = self->parameter_nodes[name->index];
    if (node >= 0) return push_operand(self, node);
    if (node == BEING_READ && name->index == self->parameter)
        return hwi_mistake(place_at(self, token.start),
                           "%.64s uses itself, which makes a cycle. Give the new value "
                           "another name",
                           name->text);
    if (node == BEING_READ)
        return hwi_mistake(place_at(self, token.start),
                           "%.64s and %.64s depend on each other, in a cycle. Write one without the other", name->text,
                           self->desc->parameters[self->parameter].name);
    open_text(self, name->index, token.start);
    return HW_OK;
}

static bool is_time_in_capitals(hwi_token token, const hwi_name *name)
{
    return name->kind != HWI_NAME_PARAMETER && strcmp(name->text, "t") == 0 && *token.start == 'T';
}

static hw_status take_added_name(parser *self, hwi_text_place place, const hwi_name *name)
{
    int node;
    HW_TRY(self->context->build_name(self->context, place, name, &self->rest, &node));
    return push_operand(self, node);
}

static hw_status take_name(parser *self, hwi_token token)
{
    const hwi_text_place place = place_at(self, token.start);
    const hwi_name *name = hwi_names_find(&self->context->names, token);
    if (!name) return hwi_mistake_unknown(place, &self->context->names);
    if (name->hides && strncmp(token.start, name->hides, token.length) == 0)
        return hwi_mistake(place,
                           "names ignore letter case, so your %s hides the built-in %s. Write %s to mean yours, or "
                           "give yours another name",
                           name->text, name->hides, name->text);
    if (name->kind == HWI_NAME_POSITION && *token.start == 'T')
        return hwi_mistake(place, "'T' is unknown. Write t for the time");
    if (is_time_in_capitals(token, name))
        return hwi_mistake(place, "a capital T could mean t or u. Write t for the time, or u for the temperature where "
                                  "a key may depend on it");
    switch (name->kind) {
    case HWI_NAME_PI:
        return take_number(self, (hwi_token){.start = token.start, .length = token.length, .number = M_PI});
    case HWI_NAME_INDEXED_WORD:
        if (*hwi_token_read(self->rest).start != '[') return take_added_name(self, place, name);
        next_token(self);
        return open_bracket(self, (pending){CALL, .start = token.start, .operands = self->operand_count, .word = name});
    case HWI_NAME_FUNCTION:
    case HWI_NAME_CALLED_WORD:
    case HWI_NAME_GIVEN_FUNCTION: return open_call(self, token, name);
    case HWI_NAME_RESERVED: return hwi_mistake_reserved(place, name);
    case HWI_NAME_PARAMETER: return take_parameter(self, token, name);
    case HWI_NAME_VARIABLE:
        self->variables |= UINT32_C(1) << name->index;
        return push_operand(self, hwi_build_variable(&self->context->builder, name->index, 0));
    default: return take_added_name(self, place, name);
    }
}

static hw_status take_operand(parser *self, hwi_token token)
{
    const hwi_text_place place = place_at(self, token.start);
    switch (token.kind) {
    case HWI_TOKEN_NUMBER: return take_number(self, token);
    case HWI_TOKEN_NAME: return take_name(self, token);
    case HWI_TOKEN_OPEN: return open_bracket(self, (pending){BRACKET, .start = token.start});
    case HWI_TOKEN_NOT:
        if (top(self)->level <= NOT) return push_pending(self, (pending){NOT, .operation = HWI_NOT});
        return hwi_mistake(place, "'not' is looser than the operator before it. Put it in brackets, as in 2*(not a)");
    case HWI_TOKEN_END: return hwi_mistake(place, "a value is missing. Add a number or a name");
    default:
        if (*token.start == '+') return HW_OK;
        if (*token.start == '-') return push_pending(self, (pending){SIGN, .operation = HWI_NEGATE});
        return hwi_mistake(place, "a value is missing before '%.*s'. Add a number or a name%s", token.length,
                           token.start, *token.start == '/' ? ", or write a // b as floor(a/b)" : "");
    }
}

/* Where an operator is due */

static level level_of(hwi_operation operation)
{
    switch (operation) {
    case HWI_OR: return OR;
    case HWI_AND: return AND;
    case HWI_ADD:
    case HWI_SUBTRACT: return SUM;
    case HWI_MULTIPLY:
    case HWI_DIVIDE:
    case HWI_MOD: return PRODUCT;
    case HWI_POWER: return POWER;
    default: return COMPARISON;
    }
}

static bool is_equality(hwi_operation operation)
{
    return operation == HWI_EQUAL || operation == HWI_NOT_EQUAL;
}

/* Turns "a < x" into "a < x and x", for the comparison that follows. */
static hw_status chain_comparison(parser *self, hwi_token token)
{
    pending *earlier = top(self);
    if (is_equality(earlier->operation) || is_equality(token.operation))
        return hwi_mistake(place_at(self, token.start), "a chain of comparisons with == or != has two readings. Write "
                                                        "(a < b) == c, or a < b and b == c");
    const int middle = self->operands[self->operand_count - 1];
    apply(self, earlier->operation, earlier->swapped);
    *earlier = (pending){COMPARISON, .operation = HWI_AND};
    return push_operand(self, middle);
}

static hw_status take_binary(parser *self, hwi_token token)
{
    const level own = level_of(token.operation);
    apply_tighter_than(self, own == POWER || own == COMPARISON ? own : own - 1);
    if (own == COMPARISON && top(self)->level == COMPARISON) HW_TRY(chain_comparison(self, token));
    return push_pending(self, (pending){own, token.operation, .swapped = token.swapped});
}

static hw_status close_call(parser *self, const pending *call)
{
    const int given = self->operand_count - call->operands, *arguments = self->operands + call->operands;
    const int needed = call->function ? (int)call->function->arguments : hwi_operand_count(call->operation);
    const hwi_text_place place = place_at(self, call->start);
    if (call->word) {
        int node;
        HW_TRY(self->context->build_call(self->context, place, call->word, arguments, given, &node));
        self->operand_count = call->operands;
        return push_operand(self, node);
    }
    if (call->operation == HWI_MIN || call->operation == HWI_MAX) {
        int node = arguments[0];
        for (int i = 1; i < given; i++)
            node = hwi_build_operation(&self->context->builder, call->operation, node, arguments[i], 0);
        self->operand_count = call->operands;
        return push_operand(self, node);
    }
    if (given != needed) return hwi_mistake_arguments(place, needed, needed, given);
    if (call->function) {
        const hwi_graph *body = hwi_expression_graph(call->function->expression);
        self->operand_count = call->operands;
        return push_operand(self, hwi_build_graph(&self->context->builder, body, arguments));
    }
    apply(self, call->operation, false);
    return HW_OK;
}

static hw_status close_bracket(parser *self, hwi_token token)
{
    const pending *open = top(self);
    if (open->level == PARAMETER || is_indexed(open) != (*token.start == ']'))
        return hwi_mistake(place_at(self, token.start), "a '%c' closes nothing. Take it out, or add its '%c'",
                           *token.start, *token.start == ']' ? '[' : '(');
    self->depth--;
    self->brackets--;
    return open->level == CALL ? close_call(self, open) : HW_OK;
}

static hw_status close_text(parser *self)
{
    const pending *open = top(self);
    if (is_indexed(open)) return hwi_mistake(place_at(self, open->start), "a '[' is never closed. Add its ']'");
    if (open->level != PARAMETER) return hwi_mistake(place_at(self, open->start), "a '(' is never closed. Add its ')'");
    if (self->parameter >= 0) self->parameter_nodes[self->parameter] = self->operands[self->operand_count - 1];
    self->depth--;
    self->parameter = open->parameter;
    self->brackets = open->brackets;
    if (open->start) self->rest = open->start + hwi_token_read(open->start).length;
    return HW_OK;
}

/* A token that ends all the operators since the last opening one. */
static hw_status take_closing(parser *self, hwi_token token)
{
    const hwi_text_place place = place_at(self, token.start);
    apply_tighter_than(self, QUESTION);
    const pending open = *top(self);
    if (token.kind == HWI_TOKEN_COLON) {
        if (open.level != QUESTION) return hwi_mistake(place, "a ':' has no '?'. Write a choice as condition ? a : b");
        self->depth--;
        return push_pending(self, (pending){CHOICE, .operation = HWI_SELECT});
    }
    if (token.kind == HWI_TOKEN_COMMA && open.level != CALL)
        return hwi_mistake(place, "a comma only parts a function's arguments; write 1.5 for 1,5");
    if (open.level == QUESTION)
        return hwi_mistake(place_at(self, open.start), "a '?' has no ':'. Write a choice as condition ? a : b");
    if (token.kind == HWI_TOKEN_CLOSE) return close_bracket(self, token);
    if (token.kind == HWI_TOKEN_END) return close_text(self);
    self->needs_operand = true;
    return HW_OK;
}

static hw_status take_operator(parser *self, hwi_token token)
{
    switch (token.kind) {
    case HWI_TOKEN_OPERATOR: return take_binary(self, token);
    case HWI_TOKEN_QUESTION:
        apply_tighter_than(self, CHOICE);
        return push_pending(self, (pending){QUESTION, .start = token.start});
    case HWI_TOKEN_COLON:
    case HWI_TOKEN_COMMA:
    case HWI_TOKEN_CLOSE:
    case HWI_TOKEN_END: return take_closing(self, token);
    default: return hwi_mistake_no_operator(place_at(self, token.start));
    }
}

/* Leaves the node of a parameter, or for -1 of the descriptor's text, as the only operand. */
static hw_status read_text(parser *self, int parameter)
{
    self->operand_count = 0;
    open_text(self, parameter, NULL);
    while (self->depth > 0) {
        hwi_token token = next_token(self);
        if (*token.start == ']' && self->context->names.has_indexed_words) token.kind = HWI_TOKEN_CLOSE;
        if (*token.start == '[' && self->context->names.has_indexed_words)
            return hwi_mistake(
                place_at(self, token.start),
                "indices go in one pair of square brackets after cell, a sequence or a map, as in cell[i-1,j]");
        if (token.kind == HWI_TOKEN_MISTAKE && self->context->names.has_indexed_words && strchr("=\"'", *token.start))
            token.mistake =
                *token.start == '='
                    ? "there is a single =. Give only the right side of cell[i,j] = ..., and compare with =="
                    : "there is a quotation mark. Write a letter as its code: A is 65, C 67, G 71 and T 84";
        if (*token.start == '[' && self->context->build_name)
            return hwi_mistake(place_at(self, token.start), "only a field takes offsets. Group terms with ( and )");
        if (token.kind == HWI_TOKEN_MISTAKE) return hwi_mistake(place_at(self, token.start), "%s", token.mistake);
        HW_TRY(self->needs_operand ? take_operand(self, token) : take_operator(self, token));
    }
    return HW_OK;
}

/* No character adds more than one entry to either stack, and no text more than one of its own. */
hw_status hwi_parser_create(const hw_expression_desc *desc, hwi_parser_context *context, hwi_parser **created)
{
    parser *self = *created = malloc(sizeof *self);
    if (!self) return hwi_out_of_memory("an expression");
    *self = (parser){.desc = desc, .context = context, .parameter = -1};
    if (desc->parameter_count < 0 || (desc->parameter_count > 0 && !desc->parameters))
        return hw_error_set(HW_ERR_ARGUMENT, "parameter_count is negative, or has no parameters.");
    if (desc->function_count < 0 || desc->function_count > MOST_FUNCTIONS || (desc->function_count && !desc->functions))
        return hw_error_set(HW_ERR_ARGUMENT, "function_count is outside 0 to %d, or has no functions.", MOST_FUNCTIONS);
    size_t length = 1 + (desc->text ? strlen(desc->text) : 0);
    for (int64_t i = 0; i < desc->parameter_count; i++) {
        if (!desc->parameters[i].name || !desc->parameters[i].text)
            return hw_error_set(HW_ERR_ARGUMENT, "parameter %lld lacks its name or its text.", (long long)i);
        length += 1 + strlen(desc->parameters[i].text);
    }
    if (length > LONGEST_TEXT)
        return hw_error_set(HW_ERR_ARGUMENT, "the limit is 64 MiB of text, with the parameters.");
    self->stack = malloc(length * sizeof *self->stack);
    self->operands = malloc(length * sizeof *self->operands);
    self->parameter_nodes = malloc((desc->parameter_count + 1) * sizeof *self->parameter_nodes);
    self->called = calloc(desc->function_count + 1, sizeof *self->called);
    if (!self->stack || !self->operands || !self->parameter_nodes || !self->called)
        return hwi_out_of_memory("an expression");
    for (int i = 0; i < desc->parameter_count; i++) self->parameter_nodes[i] = UNREAD;
    return hwi_names_create(desc, context->added_names, &context->names);
}

void hwi_parser_destroy(hwi_parser *self)
{
    if (!self) return;
    hwi_names_release(&self->context->names);
    free(self->parameter_nodes);
    free(self->called);
    free(self->stack);
    free(self->operands);
    free(self);
}

hw_status hwi_parser_read(hwi_parser *self, const char *start, const char *end, int *node)
{
    self->rest = start;
    self->end = end;
    HW_TRY(read_text(self, -1));
    *node = self->operands[0];
    return HW_OK;
}

void hwi_parser_mark_used(const hwi_parser *self, uint8_t *parameters, uint8_t *functions)
{
    for (int i = 0; parameters && i < self->desc->parameter_count; i++)
        parameters[i] |= self->parameter_nodes[i] != UNREAD;
    for (int i = 0; functions && i < self->desc->function_count; i++) functions[i] |= self->called[i];
}

static hw_status parse_whole(parser *self, hwi_parsed *parsed)
{
    int result;
    HW_TRY(hwi_parser_read(self, self->desc->text, strchr(self->desc->text, 0), &result));
    parsed->variables = self->variables;
    parsed->function_count = (int)self->desc->function_count;
    parsed->functions = self->called;
    self->called = NULL;
    parsed->parameter_count = (int)self->desc->parameter_count;
    parsed->parameters = calloc(parsed->parameter_count + 1, sizeof *parsed->parameters);
    if (!parsed->parameters) return hwi_out_of_memory("an expression");
    for (int i = 0; i < parsed->parameter_count; i++) parsed->parameters[i] = self->parameter_nodes[i] != UNREAD;
    return hwi_builder_finish(&self->context->builder, &result, 1, &parsed->graph);
}

hw_status hwi_parse(const hw_expression_desc *desc, hwi_parsed *parsed)
{
    parser *self;
    hwi_parser_context context = {0};
    *parsed = (hwi_parsed){0};
    hw_status status = hwi_parser_create(desc, &context, &self);
    if (status == HW_OK) status = parse_whole(self, parsed);
    hwi_parser_destroy(self);
    hwi_builder_release(&context.builder);
    return status;
}

hw_status hwi_parse_parameters(const hw_expression_desc *desc)
{
    parser *self;
    hwi_parser_context context = {0};
    hw_status status = hwi_parser_create(desc, &context, &self);
    for (int i = 0; status == HW_OK && i < desc->parameter_count; i++)
        if (self->parameter_nodes[i] == UNREAD) status = read_text(self, i);
    hwi_parser_destroy(self);
    hwi_builder_release(&context.builder);
    return status;
}
