#include "diffusion/linear/update.h"

#include <stdarg.h>
#include <string.h>

static const char *const field_names[UPDATE_FIELDS] = {"u", "g0", "g1", "g2", "per_capacity", "q0", "q1", "q2", "q3"};
static const char *const scalar_names[UPDATE_SCALARS] = {"rate0", "rate1", "rate2", "keep", "gain", "zero",
                                                         "q",     "f0",    "f1",    "f2",   "f3"};

__attribute__((format(printf, 2, 3))) static void append(update *self, const char *format, ...)
{
    const size_t length = strlen(self->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->text + length, sizeof self->text - length, format, arguments);
    va_end(arguments);
}

typedef struct {
    char text[16];
} operand;

static operand beside(const update_terms *terms, int field, int axis, int offset)
{
    operand written;
    int length = snprintf(written.text, sizeof written.text, "%s", field_names[field]);
    for (int along = 0; along < terms->stored; along++)
        length += snprintf(written.text + length, sizeof written.text - length, "%c%d%s", along ? ',' : '[',
                           along == axis ? offset : 0, along == terms->stored - 1 ? "]" : "");
    return written;
}

static operand neighbour(const update_terms *terms, int axis, int offset)
{
    return axis < terms->stored ? beside(terms, FIELD_U, axis, offset) : (operand){"(u + zero)"};
}

/* Where the axis is stored that comes at this place in a sum. */
static int summed_axis(const update_terms *terms, int place)
{
    return place == 2 ? terms->z : place + (place >= terms->z);
}

static void append_pair(update *self, const update_terms *terms, int axis)
{
    append(self, "(%s + %s)", neighbour(terms, axis, -1).text, neighbour(terms, axis, 1).text);
}

/* The second corner is the first corner of the next cell along the diagonal, and is computed once for both. */
static void append_equal_flows(update *self, const update_terms *terms)
{
    const int x = summed_axis(terms, 0), y = summed_axis(terms, 1);
    append(self, "rate0*(");
    if (terms->dimensions == 1)
        append_pair(self, terms, 0);
    else
        append(self, "(%s + %s) + (%s + %s)", neighbour(terms, x, -1).text, neighbour(terms, y, -1).text,
               neighbour(terms, y, 1).text, neighbour(terms, x, 1).text);
    if (terms->dimensions == 3) {
        append(self, " + ");
        append_pair(self, terms, terms->z);
    }
    append(self, ")");
}

static void append_uniform_flows(update *self, const update_terms *terms)
{
    for (int place = 0; place < terms->dimensions; place++) {
        append(self, "%srate%d*", place ? " + " : "", summed_axis(terms, place));
        append_pair(self, terms, summed_axis(terms, place));
    }
}

/* Both cells of a face compute the same product for it, so what leaves one enters the other. Nothing flows along an
 * axis that the grid lacks, and a sum of two flows has no order. */
static void append_face_flows(update *self, const update_terms *terms)
{
    for (int place = 0; place < terms->stored; place++) {
        const int axis = terms->stored == 3 ? summed_axis(terms, place) : place;
        append(self, "%s(%s*(%s - u) - g%d*(u - %s))", place ? " + " : "",
               beside(terms, FIELD_CONDUCTANCE + axis, axis, 1).text, neighbour(terms, axis, 1).text, axis,
               neighbour(terms, axis, -1).text);
    }
}

static void append_sources(update *self, const update_terms *terms, const char *scale)
{
    if (terms->uniform_source || terms->source_fields == 0) append(self, " + %sq", scale);
    for (int number = 0; number < terms->source_fields; number++) append(self, " + %sf%d*q%d", scale, number, number);
}

static void compose_text(update *self, const update_terms *terms)
{
    if (terms->conductances) {
        append(self, "u = u + gain*%s(", terms->capacities ? "per_capacity*" : "");
        append_face_flows(self, terms);
        append_sources(self, terms, "");
    } else if (terms->equal_spacings && !terms->uniform_source && terms->source_fields == 0) {
        append(self, "u = keep*u + (");
        append_equal_flows(self, terms);
    } else {
        append(self, "u = keep*u + (");
        append_uniform_flows(self, terms);
        append_sources(self, terms, "gain*");
    }
    append(self, ")");
}

static bool reads(const update_terms *terms, int field)
{
    if (field >= FIELD_SOURCE) return field - FIELD_SOURCE < terms->source_fields;
    if (field == FIELD_CAPACITY) return terms->capacities;
    return field == FIELD_U || (terms->conductances && field - FIELD_CONDUCTANCE < terms->stored);
}

void update_compose(update_terms terms, hw_field *const fields[UPDATE_FIELDS], update *self)
{
    *self = (update){.desc = {.size = sizeof self->desc,
                              .text = self->text,
                              .fields = fields ? self->fields : NULL,
                              .names = self->names,
                              .scalars = self->scalars,
                              .scalar_count = UPDATE_SCALARS,
                              .flags = HW_STAGE_FLUSH_SUBNORMALS,
                              .dimensions = terms.stored}};
    for (int scalar = 0; scalar < UPDATE_SCALARS; scalar++) self->scalars[scalar].name = scalar_names[scalar];
    for (int field = 0, count = 0; field < UPDATE_FIELDS; field++) {
        if (!reads(&terms, field)) continue;
        self->fields[count] = fields ? fields[field] : NULL;
        self->names[count++] = field_names[field];
    }
    compose_text(self, &terms);
}
