#include "diffusion/network/stage_words.h"

#include <stdarg.h>

void say(const writer *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(self->stream, format, arguments);
    va_end(arguments);
}

static const char *spell(const writer *self, int family, int number)
{
    snprintf(self->result->spellings[family][number], SYMBOL_BYTES, "%c%d", "fsg"[family], number);
    return self->result->spellings[family][number];
}

void say_field(const writer *self, hw_field *const *kept, neighbour at)
{
    stage_text *result = self->result;
    int number = 0;
    while (number < result->field_count && result->places[number] != kept) number++;
    if (number == result->field_count) result->places[result->field_count++] = kept;
    say(self, "%s", result->names[number] = spell(self, 0, number));
    for (int axis = 0, count = self->net->order->dimensions; at.offset != 0 && axis < count; axis++)
        say(self, "%c%d%s", axis ? ',' : '[', axis == at.axis ? at.offset : 0, axis == count - 1 ? "]" : "");
}

void say_work(const writer *self, const char *before, work_field which, const char *after)
{
    say(self, "%s", before);
    say_field(self, &self->net->fields[which], here);
    say(self, "%s", after);
}

void say_scalar(const writer *self, const double *values, hw_index period)
{
    hw_text_stage_desc *desc = &self->result->desc;
    int number = 0;
    while (number < desc->scalar_count && desc->scalars[number].values != values) number++;
    if (number == desc->scalar_count)
        self->result->scalars[desc->scalar_count++] = (hw_scalar){spell(self, 1, number), values, period};
    say(self, "%s", desc->scalars[number].name);
}

void say_table(const writer *self, const char *before, const double *values, const char *after)
{
    say(self, "%s", before);
    say_scalar(self, values, SUBSTEPS);
    say(self, "%s", after);
}

void say_function(const writer *self, expression law, int count)
{
    hw_text_stage_desc *desc = &self->result->desc;
    int number = 0;
    while (number < desc->function_count && desc->functions[number].expression != law) number++;
    if (number == desc->function_count)
        self->result->functions[desc->function_count++] = (hw_function){spell(self, 2, number), law, count};
    say(self, "%s", desc->functions[number].name);
}

void say_law(const writer *self, expression law, neighbour place_of, neighbour state_of)
{
    const uint32_t used = hw_expression_variables(law);
    const int count = used ? 32 - __builtin_clz(used) : 1;
    say_function(self, law, count);
    for (int variable = 0; variable < count; variable++) {
        say(self, "%c", variable ? ',' : '(');
        if (!(used >> variable & 1))
            say(self, "0");
        else if (variable == TIME)
            say_scalar(self, self->net->tables.time, SUBSTEPS);
        else if (variable == STATE)
            say_field(self, &self->net->fields[WORK_U], state_of);
        else
            say_field(self, &self->net->variables[variable], place_of);
    }
    say(self, ")");
}
