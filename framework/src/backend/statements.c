/* A condition has two variables: mN, with all bits set in each lane where it holds, and vN, which is 1 or 0. The
 * compiler drops the one that is not used. */
#include "backend/statements.h"

static const struct {
    const char *vector, *cell;
} type_names[] = {
    [HW_F64] = {"f64", "double"},    [HW_F32] = {"f32", "float"},      [HW_I32] = {"i32", "int"},
    [HW_U32] = {"u32", "unsigned"},  [HW_I16] = {"i16", "short"},      [HW_U16] = {"u16", "unsigned short"},
    [HW_I8] = {"i8", "signed char"}, [HW_U8] = {"u8", "unsigned char"}};

/* Each operation is an operator between its operands, or a macro of the preamble. */
static const char *const operators[HWI_SELECT + 1] = {
    [HWI_ADD] = "+",         [HWI_SUBTRACT] = "-", [HWI_MULTIPLY] = "*",   [HWI_DIVIDE] = "/", [HWI_LESS] = "<",
    [HWI_LESS_EQUAL] = "<=", [HWI_EQUAL] = "==",   [HWI_NOT_EQUAL] = "!=", [HWI_AND] = "&",    [HWI_OR] = "|"};
static const char *const macros[HWI_SELECT + 1] = {
    [HWI_ABS] = "ABS",   [HWI_SIGN] = "SIGN", [HWI_FLOOR] = "FLOOR", [HWI_CEIL] = "CEIL", [HWI_ROUND] = "ROUND",
    [HWI_RINT] = "RINT", [HWI_SQRT] = "SQRT", [HWI_MIN] = "MIN",     [HWI_MAX] = "MAX",   [HWI_SELECT] = "CHOOSE"};

const char *hwi_vector_name(hw_type type)
{
    return type_names[type].vector;
}

const char *hwi_cell_name(hw_type type)
{
    return type_names[type].cell;
}

static hw_type precision_of(const hwi_writer *self, int term)
{
    return hwi_update_is_single(self->terms->update, hwi_term_node(self->terms, term)) ? HW_F32 : HW_F64;
}

/* Starts the definition of a new variable, and returns its number. */
static int declare(hwi_writer *self, hw_type type)
{
    fprintf(self->file, "const %s v%d = ", hwi_vector_name(type), ++self->variable_count);
    return self->variable_count;
}

/* Compilers vectorise a conversion only between neighbouring sizes, so narrow integers go by way of wider ones. */
static hw_type next_conversion(hw_type from, hw_type to)
{
    if (hw_type_size(to) > 2) return hw_type_size(from) > 2 ? to : HW_I32;
    if (hw_type_size(from) == 2) return to;
    return from != HW_I32 ? HW_I32 : hw_type_size(to) == 1 ? HW_I16 : to;
}

static int write_conversion(hwi_writer *self, int variable, hw_type from, hw_type to)
{
    while (from != to) {
        const hw_type next = next_conversion(from, to);
        const int converted = declare(self, next);
        if (hw_type_size(from) > 2 || next != HW_I32) {
            fprintf(self->file, "CONVERT(%s, v%d);\n", hwi_vector_name(next), variable);
        } else {
            for (int lane = 0; lane < self->plan->lanes; lane++)
                fprintf(self->file, "%cv%d[%d]", lane ? ',' : '{', variable, lane);
            fputs("};\n", self->file);
        }
        variable = converted;
        from = next;
    }
    return variable;
}

static bool varies_along_x(const hwi_writer *self, int term)
{
    return hwi_varies_along_x(hwi_term_node(self->terms, term));
}

static int write_as(hwi_writer *self, hwi_instance instance, hw_type type)
{
    const hw_type own = precision_of(self, instance.term);
    const int value = hwi_write_value(self, instance);
    if (own == type || varies_along_x(self, instance.term)) return write_conversion(self, value, own, type);
    const int variable = declare(self, type);
    fprintf(self->file, "SPREAD(%s, v%d[0]);\n", hwi_vector_name(type), value);
    return variable;
}

/* Loads from `arrayN`. */
static int write_load(hwi_writer *self, const char *array, int number, hw_type type, const int offset[3])
{
    const int variable = declare(self, type);
    fprintf(self->file, self->access == HWI_ONE_CELL ? "SPREAD(%s, *" : "(*(const %s *)", hwi_vector_name(type));
    fprintf(self->file, "(%s%d + %d * sy + %d * sz + x + %d));\n", array, number, offset[1], offset[2], offset[0]);
    return variable;
}

/* A number, or a variable that is no field. */
static int write_leaf(hwi_writer *self, hwi_instance instance)
{
    static const char *const indices[] = {"first + x", "row", "plane"};
    const hwi_node *node = hwi_term_node(self->terms, instance.term);
    const int variable = declare(self, HW_F64), which = node->variables ? hwi_variable_number(node) : -1;
    if (which < 0)
        fprintf(self->file, "SPREAD_f64(f64, numbers[%d]);\n", self->terms->terms[instance.term].node);
    else if (which >= HWI_UNIFORM_BIT)
        fprintf(self->file, "SPREAD_f64(f64, variables[%d]);\n", which);
    else
        fprintf(self->file, "SPREAD_f64(f64, %s + %d)%s;\n", indices[which], instance.offset[which],
                which ? "" : " + LANES(f64)");
    return variable;
}

static int write_function(hwi_writer *self, hwi_instance instance, const hwi_instance *operands, int operand_count)
{
    const hwi_node *node = hwi_term_node(self->terms, instance.term);
    const hw_type type = precision_of(self, instance.term);
    const bool along_x = hwi_varies_along_x(node) && self->access != HWI_ONE_CELL;
    int given[2] = {0};
    for (int which = 0; which < operand_count; which++)
        given[which] = write_conversion(self, write_as(self, operands[which], type), type, HW_F64);
    const int variable = declare(self, HW_F64), count = along_x ? self->plan->lanes : 1;
    if (hwi_is_table(node->operation))
        fprintf(self->file, "LOOK_UP(%d, v%d, %d, %d);\n", node->operation, given[0],
                self->terms->terms[instance.term].node, count);
    else
        fprintf(self->file, "CALL(%d, v%d, v%d, %d);\n", node->operation, given[0], given[operand_count - 1], count);
    return write_conversion(self, variable, HW_F64, type);
}

static bool is_column(const hwi_writer *self, int term)
{
    for (int i = 0; self->has_columns && i < self->plan->column_count; i++)
        if (self->plan->columns[i] == term) return true;
    return false;
}

static const hwi_carry *carry_of(const hwi_writer *self, hwi_instance instance)
{
    return self->carries ? hwi_find_carry(self->terms, self->carries, instance) : NULL;
}

/* Returns N, where mN is the mask of an operand that is a condition. */
static int write_mask(hwi_writer *self, hwi_instance instance, hw_type type)
{
    const int variable = write_as(self, instance, type);
    const bool computed = !is_column(self, instance.term) && !carry_of(self, instance);
    if (computed && precision_of(self, instance.term) == type) return variable;
    const char *name = hwi_vector_name(type);
    fprintf(self->file, "const %s_mask m%d = TEST(%s, v%d, !=, (%s){0});\n", name, ++self->variable_count, name,
            variable, name);
    return self->variable_count;
}

static int write_operation(hwi_writer *self, hwi_instance instance, const hwi_instance *operands, int operand_count)
{
    const hwi_operation operation = hwi_term_node(self->terms, instance.term)->operation;
    const hw_type type = precision_of(self, instance.term);
    const char *name = hwi_vector_name(type);
    const bool is_logic = operation == HWI_NOT || operation == HWI_AND || operation == HWI_OR;
    char given[3][16];
    for (int which = 0; which < operand_count; which++) {
        const bool is_mask = is_logic || (operation == HWI_SELECT && which == 0);
        const int variable = (is_mask ? write_mask : write_as)(self, operands[which], type);
        snprintf(given[which], sizeof given[which], "%c%d", is_mask ? 'm' : 'v', variable);
    }
    const int variable = ++self->variable_count;
    if (hwi_is_condition(operation))
        fprintf(self->file, "const %s_mask m%d = %s(%s, ", name, variable, is_logic ? "BITS" : "TEST", name);
    else
        fprintf(self->file, "const %s v%d = %s(", name, variable, macros[operation] ? macros[operation] : "");
    if (macros[operation]) {
        fputs(name, self->file);
        for (int which = 0; which < operand_count; which++) fprintf(self->file, ", %s", given[which]);
    } else if (operators[operation]) {
        const char *comma = hwi_is_condition(operation) && !is_logic ? "," : "";
        fprintf(self->file, "%s%s %s%s %s", given[0], comma, operators[operation], comma, given[1]);
    } else {
        fprintf(self->file, "%c%s", operation == HWI_NOT ? '~' : '-', given[0]);
    }
    fputs(");\n", self->file);
    if (hwi_is_condition(operation))
        fprintf(self->file, "const %s v%d = (%s)(m%d & BITS(%s, SPREAD(%s, 1)));\n", name, variable, name, variable,
                name, name);
    return variable;
}

/* Ends a statement with the lanes from `start` on, of two vectors side by side. */
static void write_shuffle(hwi_writer *self, int term, const char *low, int low_number, int high, int start)
{
    fprintf(self->file, "SHUFFLE(%s, %s%d, v%d", hwi_vector_name(precision_of(self, term)), low, low_number, high);
    for (int lane = 0; lane < self->plan->lanes; lane++) fprintf(self->file, ", %d", start + lane);
    fputs(");\n", self->file);
}

static int write_carried(hwi_writer *self, hwi_instance instance, const hwi_carry *carry)
{
    const int highest = hwi_write_value(self, carry->highest), behind = carry->highest.offset[0] - instance.offset[0];
    const int variable = declare(self, precision_of(self, instance.term));
    write_shuffle(self, instance.term, "carry", (int)(carry - self->carries->items), highest,
                  self->plan->lanes - behind);
    return variable;
}

static int write_new_value(hwi_writer *self, hwi_instance instance)
{
    const hwi_update *update = self->terms->update;
    const hwi_update_term *term = &self->terms->terms[instance.term];
    const hwi_node *node = hwi_term_node(self->terms, instance.term);
    const hwi_carry *carry = carry_of(self, instance);
    if (carry) return write_carried(self, instance, carry);
    if (is_column(self, instance.term)) return write_load(self, "column", instance.term, HW_F64, instance.offset);
    if (hwi_node_is_read(node)) {
        const int input = hwi_update_read(update, node)->input;
        const int loaded = write_load(self, "in", input, update->inputs[input].type, instance.offset);
        return write_conversion(self, loaded, update->inputs[input].type, precision_of(self, instance.term));
    }
    if (term->operand_count == 0) return write_leaf(self, instance);
    hwi_instance operands[3] = {{0}};
    for (int which = 0; which < term->operand_count; which++)
        operands[which] = hwi_instance_moved(self->terms, term->operands[which], instance.offset);
    return (hwi_is_function(node->operation) ? write_function : write_operation)(self, instance, operands,
                                                                                 term->operand_count);
}

int hwi_write_value(hwi_writer *self, hwi_instance instance)
{
    int variable = hwi_instance_table_find(&self->known, instance);
    if (!variable) hwi_instance_table_add(&self->known, instance, variable = write_new_value(self, instance));
    return variable;
}

static void write_store(hwi_writer *self, int output, int row, int plane, int variable)
{
    const char *name = hwi_vector_name(self->terms->update->outputs[output].type);
    char address[64];
    snprintf(address, sizeof address, "(out%d + %d * sy + %d * sz + x)", output, row, plane);
    if (self->access == HWI_ONE_CELL)
        fprintf(self->file, "*%s = v%d[0];\n", address, variable);
    else if (self->access == HWI_WHOLE_VECTOR)
        fprintf(self->file, "*(%s *)%s = v%d;\n", name, address, variable);
    else
        fprintf(self->file, "STORE_SOME(%s, %s, v%d);\n", name, address, variable);
}

void hwi_write_rows(hwi_writer *self, const hwi_row_group *group)
{
    const hwi_update *update = self->terms->update;
    for (int row = 0; row < hwi_group_size(group); row++) {
        int results[HW_MAX_FIELDS];
        for (int i = 0; i < update->output_count; i++) {
            const hwi_instance result = hwi_instance_in_row(self->terms, self->terms->results[i], group, row);
            results[i] = write_as(self, result, update->outputs[i].type);
        }
        for (int i = 0; i < update->output_count; i++)
            write_store(self, i, row % group->rows, row / group->rows, results[i]);
    }
}

/* A register stands for the vector before the first, of which only the last `span` lanes are used. Those are the first
 * lanes of the instance at the lowest offset, so no cell before the update's own is read. */
void hwi_write_carries_start(hwi_writer *self, const hwi_carries *carries)
{
    const int known = self->known.count;
    for (int i = 0; i < carries->count; i++) {
        const hwi_carry *carry = &carries->items[i];
        const int lowest =
            hwi_write_value(self, hwi_instance_moved(self->terms, carry->highest, (int[3]){-carry->span}));
        fprintf(self->file, "%s carry%d = ", hwi_vector_name(precision_of(self, carry->highest.term)), i);
        write_shuffle(self, carry->highest.term, "v", lowest, lowest, carry->span);
    }
    hwi_instance_table_cut(&self->known, known);
    self->carries = carries;
}

void hwi_write_carries_end(hwi_writer *self)
{
    for (int i = 0; i < self->carries->count; i++)
        fprintf(self->file, "carry%d = v%d;\n", i, hwi_write_value(self, self->carries->items[i].highest));
    self->carries = NULL;
}
