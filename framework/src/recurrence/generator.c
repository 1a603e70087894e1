/* From a recurrence to GNU C for one instruction set. Only numbers and generated names reach the text. Constants are
 * passed at run time, but for integer divisors, which the compiler turns into products.
 *
 * A formula becomes the macro VALUE(T, at), on vectors of any type T. Two are used: `wide`, and `narrow` for one lane.
 */
#include "backend/generator.h"
#include "recurrence/kernel.h"

#include <stdio.h>
#include <stdlib.h>

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)

#define STRUCTURES EXPANDED(HWK_FRONTS) ";\n" EXPANDED(HWI_FORMULA_HEAD) ";\n" EXPANDED(HWI_BAND_WALK) ";\n"

static const char declarations[] =
    "typedef index_t hw_index;\n" STRUCTURES "#define TEST_wide TEST_WHOLE\n"
    "#define TEST_narrow TEST_WHOLE\n"
    "#undef CHOOSE\n" /* gcc makes one blend of this form */
    "#define CHOOSE(T, m, a, b) ((T)(BITS(T, b) ^ ((BITS(T, a) ^ BITS(T, b)) & BITS(T, m))))\n"
    "#define EACH(T) _Pragma(\"GCC unroll 16\") for (int l = 0; l < T##_count; l++)\n"
    "#define LOAD_wide(cells) (*(const wide *)(cells))\n"
    "#define LOAD_narrow(cells) ((narrow){*(cells)})\n"
    "#define INDEX(T, axis, at) (SPREAD(T, index[axis] + (at) * per_lane[axis]) + T##_iota * (cell)per_lane[axis])\n"
    "#define APPLY(T, operation, a, b, table) ({ double x[T##_count], y[T##_count]; T found = a; \\\n"
    "    EACH(T) x[l] = a[l], y[l] = b[l]; \\\n"
    "    head.function(operation, x, x, table < 0 ? y : head.numbers + table, T##_count); \\\n"
    "    EACH(T) found[l] = x[l]; \\\n"
    "    found; })\n"
    "#define FAIL(T, where, at) EACH(T) if (__builtin_expect(where[l], 0)) head.fail(fronts, front, (at) + l);\n"
    /* As in HWK_SWEEP_AT_ONCE. */
    "#define AT_ONCE { \\\n"
    "    const hw_index last = hi - wide_count; \\\n"
    "    if (last >= lo) { \\\n"
    "        hw_index lane = lo; \\\n"
    "        UNROLL for (; lane <= last - wide_count; lane += wide_count) *(wide *)(p0 + lane) = VALUE(wide, lane); "
    "\\\n"
    "        const wide held = VALUE(wide, last); \\\n"
    "        if (lane < last) *(wide *)(p0 + lane) = VALUE(wide, lane); \\\n"
    "        *(wide *)(p0 + last) = held; \\\n"
    "    } else \\\n"
    "        _Pragma(\"GCC unroll 1\") for (hw_index lane = lo; lane < hi; lane++) p0[lane] = VALUE(narrow, lane)[0]; "
    "}\n"
    /* The cell just computed stays in a register. */
    "#define IN_ORDER(lane_from, step) { \\\n"
    "    narrow before = BEFORE(lane_from); \\\n"
    "    for (hw_index lane = lane_from, left = hi - lo; left > 0; left--, lane += step) \\\n"
    "        p0[lane] = (before = VALUE(narrow, lane))[0]; }\n";

static const char whole_declarations[] =
    "#define WRAP(T, a, does, b) ((T)((T##_bits)(a) does (T##_bits)(b)))\n"
    "#define BY_LANES(T, function, a, b) ({ T found = a; EACH(T) found[l] = function(a[l], b[l]); found; })\n"
    "#define BY_NUMBER(T, a, divisor, leaves) ({ const T quotient = a / (cell)divisor, \\\n"
    "    rest = a - quotient * (cell)divisor, below = (T)TEST(T, rest, <, (T){0}); \\\n"
    "    leaves ? rest + (below & (cell)divisor) : quotient + below; })\n"
    "static inline cell least(cell a, cell b) { return a < b ? a : b; }\n"
    "static inline cell most(cell a, cell b) { return a > b ? a : b; }\n"
    "static inline cell quotient(cell a, cell b) {\n"
    "    return b == 0 ? 0 : b == -1 ? -(bits)a : a / b - (a % b != 0 && (a ^ b) < 0); }\n"
    "static inline cell rest(cell a, cell b) { return b == 0 || b == -1 ? 0 : a % b + (a % b != 0 && (a ^ b) < 0 ? b : "
    "0); }\n"
    "static inline cell power(cell a, cell b) { bits product = b >= 0;\n"
    "    for (bits square = a; b > 0; b /= 2, square *= square) if (b % 2) product *= square;\n"
    "    return product; }\n";

/* In a pattern, a, b and c after a $ are the operands as values, and A and B as masks. */
static const char *const conditions[HWI_SELECT] = {[HWI_NOT] = "~$A",
                                                   [HWI_AND] = "$A & $B",
                                                   [HWI_OR] = "$A | $B",
                                                   [HWI_LESS] = "TEST(T, $a, <, $b)",
                                                   [HWI_LESS_EQUAL] = "TEST(T, $a, <=, $b)",
                                                   [HWI_EQUAL] = "TEST(T, $a, ==, $b)",
                                                   [HWI_NOT_EQUAL] = "TEST(T, $a, !=, $b)"};

static const char *const on_reals[HWI_SELECT + 1] = {
    [HWI_NEGATE] = "-$a",         [HWI_ABS] = "ABS(T, $a)",     [HWI_SIGN] = "SIGN(T, $a)",
    [HWI_FLOOR] = "FLOOR(T, $a)", [HWI_CEIL] = "CEIL(T, $a)",   [HWI_ROUND] = "ROUND(T, $a)",
    [HWI_RINT] = "RINT(T, $a)",   [HWI_SQRT] = "SQRT(T, $a)",   [HWI_ADD] = "$a + $b",
    [HWI_SUBTRACT] = "$a - $b",   [HWI_MULTIPLY] = "$a * $b",   [HWI_DIVIDE] = "$a / $b",
    [HWI_MIN] = "MIN(T, $a, $b)", [HWI_MAX] = "MAX(T, $a, $b)", [HWI_SELECT] = "CHOOSE(T, $A, $b, $c)"};

static const char *const on_wholes[HWI_SELECT + 1] = {
    [HWI_NEGATE] = "WRAP(T, (T){0}, -, $a)",
    [HWI_ABS] = "CHOOSE(T, TEST(T, $a, <, (T){0}), WRAP(T, (T){0}, -, $a), $a)",
    [HWI_SIGN] = "(T)(TEST(T, $a, <, (T){0}) - TEST(T, $a, >, (T){0}))",
    [HWI_FLOOR] = "$a",
    [HWI_ADD] = "WRAP(T, $a, +, $b)",
    [HWI_SUBTRACT] = "WRAP(T, $a, -, $b)",
    [HWI_MULTIPLY] = "WRAP(T, $a, *, $b)",
    [HWI_DIVIDE] = "BY_LANES(T, quotient, $a, $b)",
    [HWI_MOD] = "BY_LANES(T, rest, $a, $b)",
    [HWI_POWER] = "BY_LANES(T, power, $a, $b)",
    [HWI_MIN] = "BY_LANES(T, least, $a, $b)",
    [HWI_MAX] = "BY_LANES(T, most, $a, $b)",
    [HWI_SELECT] = "CHOOSE(T, $A, $b, $c)"};

static void write_pattern(FILE *file, const char *pattern, const hwi_node *node)
{
    for (; *pattern; pattern++) {
        if (*pattern != '$') {
            fputc(*pattern, file);
            continue;
        }
        const bool is_mask = *++pattern < 'a';
        fprintf(file, "%c%d", is_mask ? 'm' : 'v', node->operands[*pattern - (is_mask ? 'A' : 'a')]);
    }
}

static void write_operation(FILE *file, const hwi_formula *formula, int position)
{
    const hwi_node *node = &formula->graph.nodes[position], *second = &formula->graph.nodes[node->operands[1]];
    const hwi_operation operation = node->operation;
    const bool whole = hwi_is_whole_type(formula->type);
    const char *pattern = (whole ? on_wholes : on_reals)[operation];
    if (whole && (operation == HWI_DIVIDE || operation == HWI_MOD) && second->operation == HWI_NUMBER &&
        second->whole > 0)
        fprintf(file, "BY_NUMBER(T, v%d, %lld, %d)", node->operands[0], (long long)second->whole, operation == HWI_MOD);
    else if (pattern)
        write_pattern(file, pattern, node);
    else
        fprintf(file, "APPLY(T, %d, v%d, v%d, %d)", operation, node->operands[0],
                node->operands[hwi_operand_count(operation) - 1], hwi_is_table(operation) ? position : -1);
}

/* The read of the cell `step` along the row, or -1. */
static int read_along_row(const hwi_formula *formula, int step)
{
    for (int number = 0; number < formula->read_count; number++) {
        const hwi_sweep_read *read = &formula->reads[number];
        if (read->source == HWI_TABLE_SOURCE && read->offset[0] == step && !read->offset[1] && !read->offset[2])
            return number;
    }
    return -1;
}

/* The read `carried` comes from the variable `before`. */
static void define_value(FILE *file, const hwi_formula *formula, int carried)
{
    fputs("#undef VALUE\n#undef BEFORE\n", file);
    fprintf(file, "#define BEFORE(at) LOAD_narrow(p%d + (at))\n#define VALUE(T, at) ({ \\\n",
            carried < 0 ? 0 : carried);
    for (int i = 0; i < formula->graph.count; i++) {
        const hwi_node *node = &formula->graph.nodes[i];
        if (hwi_is_condition(node->operation)) {
            fprintf(file, "    const T##_mask m%d = ", i);
            write_pattern(file, conditions[node->operation], node);
            fputs(";", file);
        }
        fprintf(file, "    const T v%d = ", i);
        if (node->operation == HWI_NUMBER)
            fprintf(file, "T##_number%d", i);
        else if (hwi_is_formula_read(node))
            fprintf(file, node->number == carried ? "before" : "LOAD_##T(p%d + (at))", (int)node->number);
        else if (node->operation == HWI_VARIABLE)
            fprintf(file, "INDEX(T, %d, at)", hwi_variable_number(node));
        else if (hwi_is_condition(node->operation))
            fprintf(file, "CHOOSE(T, m%d, SPREAD(T, 1), (T){0})", i);
        else
            write_operation(file, formula, i);
        fputs("; \\\n", file);
    }
    if (formula->fault >= 0) fprintf(file, "    FAIL(T, v%d, at) \\\n", formula->fault);
    fprintf(file, "    v%d; })\n", formula->result);
}

static void begin_function(FILE *file, const char *name, const hwi_formula *formula)
{
    fprintf(file,
            "static void %s(const struct hwk_fronts *fronts) {\n"
            "const struct hwi_formula_head head = *(const struct hwi_formula_head *)fronts->params;\n"
            "const hw_index per_lane[3] = {fronts->per_lane[0], fronts->per_lane[1], fronts->per_lane[2]};\n"
            "hw_index index[3] = {fronts->index[0], fronts->index[1], fronts->index[2]};\n",
            name);
    for (int i = 0; i < formula->graph.count; i++)
        if (formula->graph.nodes[i].operation == HWI_NUMBER)
            fprintf(file,
                    "const wide wide_number%d = SPREAD(wide, *(const any *)(head.numbers + %d));\n"
                    "const narrow narrow_number%d = SPREAD(narrow, *(const any *)(head.numbers + %d));\n",
                    i, i, i, i);
    for (int read = 0; read < formula->read_count; read++)
        fprintf(file, "cell *p%d = (cell *)fronts->cells[%d];\n", read, read);
}

static void begin_fronts(FILE *file, const char *name, const hwi_formula *formula)
{
    begin_function(file, name, formula);
    fputs("for (hw_index front = 0;;) {\nconst hw_index lo = fronts->lanes[2 * front], hi = fronts->lanes[2 * front + "
          "1];\n",
          file);
}

static void end_fronts(FILE *file, const hwi_formula *formula)
{
    fputs("if (++front == fronts->count) return;\n", file);
    for (int read = 0; read < formula->read_count; read++)
        fprintf(file, "p%d = (cell *)((char *)p%d + fronts->steps[%d]);\n", read, read, read);
    for (int axis = 0; axis < 3; axis++) fprintf(file, "index[%d] += fronts->per_front[%d];\n", axis, axis);
    fputs("}}\n", file);
}

/* With a light formula, the end of the loop is a large part of a front's cost. */
static void define_at_once(FILE *file, const hwi_formula *formula, bool unrolls)
{
    enum { LIGHT_NODES = 16 };
    fprintf(file, "#undef UNROLL\n#define UNROLL _Pragma(\"GCC unroll %d\")\n",
            unrolls && formula->graph.count <= LIGHT_NODES && formula->fault < 0 ? 4 : 1);
    define_value(file, formula, -1);
}

static void write_at_once(FILE *file, const char *name, const hwi_formula *formula, bool unrolls)
{
    begin_fronts(file, name, formula);
    define_at_once(file, formula, unrolls);
    fputs("AT_ONCE\n", file);
    end_fronts(file, formula);
}

/* As hwk_table_enter and hwk_table_leave. */
static void write_table_diagonal(FILE *file, const hwi_formula *rule)
{
    fputs("const hw_index lo = d < w.width ? 0 : d - w.width + 1, hi = d < w.height ? d + 1 : w.height;\n"
          "if (d + 1 < w.width) p0[-1] = ((const cell *)w.north)[d + 1];\n"
          "if (d + 1 < w.height) p0[d + 1] = ((const cell *)w.west)[d + 1];\n"
          "AT_ONCE\n"
          "if (hi == w.height && w.south) ((cell *)w.south)[d - hi + 1] = p0[hi - 1];\n"
          "if (d + 1 >= w.width) ((cell *)w.east)[lo] = p0[lo];\n"
          "w.earlier = w.previous, w.previous = (char *)p0;\n"
          "p0 = (cell *)(w.previous + w.ring_step == w.ring_end ? w.ring : w.previous + w.ring_step);\n",
          file);
    for (int number = 1; number < rule->read_count; number++) {
        const hwi_sweep_read *read = &rule->reads[number];
        if (read->source == HWI_TABLE_SOURCE)
            fprintf(file, "p%d = (cell *)w.%s + %d;\n", number,
                    read->offset[0] && read->offset[1] ? "earlier" : "previous", (int)read->offset[1]);
        else if (hwi_sequence_axis(read->source) == 0)
            fprintf(file, "p%d--;\n", number);
    }
}

/* As hwk_line_enter. The cells of one diagonal are the western neighbours of the next. */
static void write_line_diagonal(FILE *file, const hwi_formula *rule)
{
    const int west = read_along_row(rule, -1), east = read_along_row(rule, 1);
    fprintf(file,
            "const hw_index lo = w.height - LEAST(LEAST(w.height, d + 1), (w.column + d + 1) >> 1);\n"
            "const hw_index hi = w.height + LEAST(LEAST(0, w.width - 1 - d), -((w.column + d - w.end + 2) >> 1));\n"
            "AT_ONCE\np%d = p0, p0 = p%d, p%d = p%d + 1;\n",
            west, east, east, west);
}

static void write_walk(FILE *file, const hw_recurrence *recurrence)
{
    const hw_wave_form form = hwi_rule_form(recurrence);
    if (!form) return (void)fputs("#define rule_walk 0\n", file);
    begin_function(file, "rule_walk", &recurrence->rule);
    define_at_once(file, &recurrence->rule, true);
    fputs("#define LEAST(a, b) ((a) < (b) ? (a) : (b))\n"
          "struct hwi_band_walk w = *(const struct hwi_band_walk *)fronts;\n"
          "for (hw_index d = w.first, front = 0; d < w.last; d++, front++, index[0]++) {\n",
          file);
    (form == HW_WAVE_LINE ? write_line_diagonal : write_table_diagonal)(file, &recurrence->rule);
    fputs("}}\n", file);
}

static void write_in_order(FILE *file, const hw_recurrence *recurrence)
{
    const hwi_formula *rule = &recurrence->rule;
    begin_fronts(file, "rule_in_order", rule);
    if (recurrence->shape.direction_count > 1) {
        define_value(file, rule, read_along_row(rule, 1));
        fputs("if (fronts->direction & 1) IN_ORDER(hi - 1, -1) else\n", file);
    }
    define_value(file, rule, read_along_row(rule, -1));
    fputs("IN_ORDER(lo, 1)\n", file);
    end_fronts(file, rule);
}

/* One integer is a vector of one lane, which becomes scalar code. A real one would pass through integer registers. */
static void write_types(FILE *file, hw_type type, hw_isa isa)
{
    const int size = (int)hw_type_size(type), lanes = (16 << isa) / size;
    const bool whole = hwi_is_whole_type(type);
    fprintf(file, "typedef __INT%d_TYPE__ mask;\ntypedef __UINT%d_TYPE__ bits;\ntypedef %s cell;\n", 8 * size, 8 * size,
            whole       ? "mask"
            : size == 8 ? "double"
                        : "float");
    fprintf(
        file,
        "typedef cell any __attribute__((may_alias));\n"
        "VECTORS(wide, cell, mask, %d) VECTOR(wide_bits, bits, %d)\n"
        "VECTORS(narrow, cell, mask, %d) VECTOR(narrow_bits, bits, 1)\n"
        "enum { wide_count = %d, narrow_count = 1 };\n#define narrow_iota ((narrow){0})\n#define wide_iota ((wide){",
        lanes, lanes, whole ? 1 : 16 / size, lanes);
    for (int lane = 0; lane < lanes; lane++) fprintf(file, "%d,", lane);
    fputs("})\n", file);
}

char *hwi_recurrence_source(const void *context, hw_isa isa)
{
    const hw_recurrence *recurrence = context;
    char *source = NULL;
    size_t length;
    FILE *file = open_memstream(&source, &length);
    if (!file) return NULL;
    fputs(hwi_generated_preamble, file);
    write_types(file, recurrence->rule.type, isa);
    fputs(declarations, file);
    if (hwi_is_whole_type(recurrence->rule.type)) fputs(whole_declarations, file);
    write_in_order(file, recurrence);
    write_at_once(file, "rule_at_once", &recurrence->rule, isa == HW_ISA_PORTABLE);
    write_walk(file, recurrence);
    write_at_once(file, "start_at_once", &recurrence->start, false);
    fputs("void *hw_generated(int which) { return (void *[]){rule_in_order, rule_at_once, rule_walk, "
          "start_at_once}[which]; }\n",
          file);
    const bool failed = ferror(file);
    if (fclose(file) == 0 && !failed) return source;
    free(source);
    return NULL;
}
