#include "random_update.h"

#include "../expression/random_table.h"
#include "../expression/texts.h"

#define PICK(seed, list) (list)[random_between(seed, 0, sizeof(list) / sizeof *(list)-1)]

typedef struct {
    uint64_t seed;
    const random_update *update;
    FILE *file;
    int shift[3];  /* added to every offset */
    int radius;    /* of the offsets, before that */
    int unshifted; /* a field that is read at the cell alone, or -1 */
} author;

static void write_read(author *self)
{
    const int field = (int)random_between(&self->seed, 0, self->update->field_count - 1);
    fputs(self->update->names[field], self->file);
    for (int axis = 0; axis < self->update->dimensions && field != self->unshifted; axis++) {
        const hw_index offset =
            random_between(&self->seed, 0, 1) * random_between(&self->seed, -self->radius, self->radius);
        fprintf(self->file, "%c%d", axis ? ',' : '[', (int)offset + self->shift[axis]);
    }
    if (field != self->unshifted) fputc(']', self->file);
}

static void write_leaf(author *self)
{
    static const char *const uniform[] = {"p", "q", "step", "0.5", "3", "0.1"}, *const positions[] = {"i", "j", "k"};
    const hw_index kind = random_between(&self->seed, 0, 9);
    if (kind < 2)
        fputs(PICK(&self->seed, uniform), self->file);
    else if (kind == 2)
        fputs(positions[random_between(&self->seed, 0, self->update->dimensions - 1)], self->file);
    else
        write_read(self);
}

static void write_expression(author *self, int depth);

/* The same term at two offsets, as a flux is at two faces. */
static void write_difference(author *self, int depth)
{
    author other = *self;
    other.radius = self->radius = 1;
    const uint64_t seed = self->seed;
    const int axis =
        (int)(random_between(&self->seed, 0, 1) * random_between(&self->seed, 0, self->update->dimensions - 1));
    other.seed = self->seed;
    other.shift[axis] = 1;
    self->shift[axis] = -(int)(seed % 2);
    write_expression(&other, depth);
    fputs(" - ", self->file);
    write_expression(self, depth);
    self->shift[axis] = 0;
    self->radius = RADIUS;
}

static void write_expression(author *self, int depth)
{
    static const char *const arithmetic[] = {" + ", " - ", " * ", " + ", " * ", " / "};
    static const char *const logic[] = {" < ", " >= ", " == ", " != ", " and ", " or "};
    static const char *const unary[] = {"-",   "not ", "abs",  "sign", "floor", "ceil", "round", "rint", "sqrt",
                                        "sin", "exp",  "sinh", "erf",  "few",   "many", "few",   "many"};
    static const char *const binary[] = {"min", "max", "min", "max", "hypot", "mod", "atan2", "blend"};
    if (depth == 0) return write_leaf(self);
    const hw_index kind = random_between(&self->seed, 0, 15);
    fputc('(', self->file);
    if (kind >= 13 && self->radius == RADIUS) {
        write_difference(self, depth - 1);
    } else if (kind < 3) {
        fprintf(self->file, "%s(", PICK(&self->seed, unary));
        write_expression(self, depth - 1);
        fputc(')', self->file);
    } else {
        if (kind == 3) fprintf(self->file, "%s(", PICK(&self->seed, binary));
        if (kind == 4) write_expression(self, depth - 1), fputs(" > 0.3 ? ", self->file);
        write_expression(self, depth - 1);
        fputs(kind == 3   ? ", "
              : kind == 4 ? " : "
              : kind == 5 ? PICK(&self->seed, logic)
                          : PICK(&self->seed, arithmetic),
              self->file);
        write_expression(self, (int)random_between(&self->seed, 0, depth - 1));
        if (kind == 3) fputc(')', self->file);
    }
    fputc(')', self->file);
}

const hw_function *random_functions(void)
{
    static table few, many;
    static hw_function functions[FUNCTIONS];
    if (few.expression) return functions;
    uint64_t seed = 1;
    few = table_draw(&seed, 4, -1, 2, false);
    many = table_draw(&seed, 500, -2, 4, true);
    functions[0] = (hw_function){"few", few.expression, 1};
    functions[1] = (hw_function){"many", many.expression, 1};
    functions[2] = (hw_function){"blend", parse_calling("x < y ? few(x) : few(y) - many(y)", functions, 2), 2};
    return functions;
}

void draw_update(uint64_t *seed, random_update *update)
{
    static const hw_type types[] = {HW_F64, HW_F32, HW_F32, HW_F32, HW_I32, HW_U32, HW_I16, HW_U16, HW_I8, HW_U8};
    *update = (random_update){.dimensions = (int)random_between(seed, 1, 3),
                              .field_count = (int)random_between(seed, 1, MOST_FIELDS),
                              .flags = random_between(seed, 0, 1) ? HW_STAGE_FLUSH_SUBNORMALS : 0,
                              .names = {"a", "b", "c", "d"}};
    update->names[update->field_count] = NULL;
    const hw_index mixture = random_between(seed, 0, 3);
    for (int i = 0; i < update->field_count; i++)
        update->types[i] = mixture == 0 ? HW_F64 : mixture == 1 ? HW_F32 : PICK(seed, types);
    author self = {.seed = random_bits(seed), .update = update, .radius = RADIUS};
    self.file = fmemopen(update->text, sizeof update->text, "w");
    self.unshifted = (int)random_between(seed, -2, update->field_count > 1 ? 0 : -1);
    const int outputs = (int)random_between(seed, 1, random_between(seed, 1, update->field_count));
    for (int i = 0; i < outputs; i++) {
        fprintf(self.file, "%s = ", update->names[i]);
        write_expression(&self, (int)random_between(seed, outputs == 1 ? 2 : 0, 4));
        fputc(i % 2 ? ';' : '\n', self.file);
    }
    fclose(self.file);
}

/* clang-format off */
#define EACH_TYPE(X) \
    X(HW_F64, double) X(HW_F32, float) X(HW_I32, int32_t) X(HW_U32, uint32_t) \
    X(HW_I16, int16_t) X(HW_U16, uint16_t) X(HW_I8, int8_t) X(HW_U8, uint8_t)
/* clang-format on */

double cell_value(hw_type type, const void *cells, hw_index index)
{
#define READ(name, cell) \
    if (type == (name)) return ((const cell *)cells)[index];
    EACH_TYPE(READ)
    return NAN;
}

void draw_cell(uint64_t *seed, hw_type type, void *cells, hw_index index)
{
    const hw_index kind = random_between(seed, 0, 19);
    const double value = kind == 0   ? awkward_number(seed)
                         : kind == 1 ? 0.5 * (double)random_between(seed, -5, 5)
                                     : 6 * random_unit(seed) - 2;
    const uint64_t bits = kind < 10 ? random_bits(seed) : random_bits(seed) % 4;
    if (type == HW_F64)
        ((double *)cells)[index] = kind == 2 ? value * 1e-310 : value;
    else if (type == HW_F32)
        ((float *)cells)[index] = (float)(kind == 2 ? value * 1e-40 : value);
    else
        memcpy((char *)cells + index * hw_type_size(type), &bits, hw_type_size(type));
}
