/* The loops of a generated function. A row has three parts: aligned vectors from `head` to `end`, for which several
 * rows go together, and at each end vectors that overlap them. A row shorter than a vector is taken cell by cell. */
#include "backend/generator.h"

#include "backend/statements.h"

#include <stdlib.h>

/* The arrays of the terms that vary along x alone hold so many cells, and stay in the level 1 cache. */
enum { COLUMN_CELLS = 512 };

enum { PREFETCH_BYTES = 512 };

static void write_types(hwi_writer *self)
{
    static const hw_type types[] = {HW_F64, HW_F32, HW_I32, HW_U32, HW_I16, HW_U16, HW_I8, HW_U8};
    fputs("#undef LANES\n#define LANES(T) ((T){0", self->file);
    for (int lane = 1; lane < self->plan->lanes; lane++) fprintf(self->file, ", %d", lane);
    fprintf(self->file, "})\nenum { lanes = %d };\n", self->plan->lanes);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        fprintf(self->file, "VECTORS(%s, %s, __INT%d_TYPE__, lanes)\n", hwi_vector_name(types[i]),
                hwi_cell_name(types[i]), 8 * (int)hw_type_size(types[i]));
    const bool halves = self->terms->update->single;
    if (halves) fputs("VECTOR(f64_half, double, lanes / 2)\n", self->file);
    fprintf(self->file, "#undef TEST_f64\n#define TEST_f64 %s\n#undef SPREAD_f64\n#define SPREAD_f64 %s\n",
            halves ? "TEST_HALVES" : "TEST_WHOLE", halves ? "SPREAD_HALVES" : "SPREAD");
}

/* Arguments are copied out first, with all that is the same in every cell, since the compiler must assume that any
 * store may change them. */
static void write_arguments(hwi_writer *self)
{
    const hwi_update *update = self->terms->update;
    fprintf(self->file,
            "const index_t length = box[3] - box[0], height = %s, planes = %s;\n"
            "const index_t corner[3] = {box[0], box[1], box[2]}, sy = stride[1], sz = stride[2];\n",
            update->dimensions > 1 ? "box[4] - box[1]" : "1", update->dimensions > 2 ? "box[5] - box[2]" : "1");
    for (int i = 0; i < update->input_count; i++)
        fprintf(self->file, "const %s *const input%d = in[%d];\n", hwi_cell_name(update->inputs[i].type), i, i);
    for (int i = 0; i < update->output_count; i++)
        fprintf(self->file, "%s *const output%d = out[%d];\n", hwi_cell_name(update->outputs[i].type), i, i);
    for (int term = 0; term < self->terms->count; term++)
        if (!(hwi_term_node(self->terms, term)->variables & HWI_VARYING))
            hwi_write_value(self, (hwi_instance){.term = term});
    self->uniform_count = self->known.count;
}

static void write_columns(hwi_writer *self)
{
    const hwi_loop_plan *plan = self->plan;
    if (plan->column_count == 0) return;
    for (int i = 0; i < plan->column_count; i++)
        fprintf(self->file, "double column%d[%d];\n", plan->columns[i], COLUMN_CELLS);
    fputs("for (index_t x = 0; x < width; x += lanes) {\n", self->file);
    for (int i = 0; i < plan->column_count; i++)
        fprintf(self->file, "*(f64 *)(column%d + x) = v%d;\n", plan->columns[i],
                hwi_write_value(self, (hwi_instance){.term = plan->columns[i]}));
    fputs("}\n", self->file);
    hwi_instance_table_cut(&self->known, self->uniform_count);
    self->has_columns = true;
}

/* What varies along z alone, for a group's planes. */
static void write_plane_start(hwi_writer *self, const hwi_row_group *group)
{
    fputs("const index_t plane = corner[2] + front;\n", self->file);
    for (int term = 0; term < self->terms->count; term++) {
        if ((hwi_term_node(self->terms, term)->variables & HWI_VARYING) != 1 << 2) continue;
        for (int plane = 0; plane < group->planes; plane++) hwi_write_value(self, (hwi_instance){term, {0, 0, plane}});
    }
}

/* What does not change along the rows of a group that starts at y and z. */
static void write_row_start(hwi_writer *self, const hwi_row_group *group)
{
    const hwi_update *update = self->terms->update;
    fputs("const index_t row = corner[1] + y, plane = corner[2] + z, offset = from + y * sy + z * sz;\n", self->file);
    for (int i = 0; i < update->input_count; i++)
        fprintf(self->file, "const %s *const in%d = input%d + offset;\n", hwi_cell_name(update->inputs[i].type), i, i);
    for (int i = 0; i < update->output_count; i++)
        fprintf(self->file, "%s *const out%d = output%d + offset;\n", hwi_cell_name(update->outputs[i].type), i, i);
    for (int term = 0; term < self->terms->count; term++) {
        if (hwi_varies_along_x(hwi_term_node(self->terms, term))) continue;
        for (int row = 0; row < hwi_group_size(group); row++)
            hwi_write_value(self, hwi_instance_in_row(self->terms, (hwi_instance){.term = term}, group, row));
    }
}

/* Each input's foremost planes, some way along the row and so on into the next. A prefetch cannot fault. */
static void write_prefetches(hwi_writer *self, const hwi_row_group *group)
{
    const hwi_update *update = self->terms->update;
    for (int plane = 0; plane < group->planes; plane++)
        for (int i = 0; i < update->input_count; i++)
            fprintf(self->file, "__builtin_prefetch((const char *)(in%d + %d * sz + x) + %d);\n", i,
                    plane + (int)update->inputs[i].radii[2], PREFETCH_BYTES);
}

/* Unrolling spares the moves that hand carries on, and much of a short body's loop. */
static void write_aligned_vectors(hwi_writer *self, const hwi_row_group *group, bool unrolled)
{
    self->access = HWI_WHOLE_VECTOR;
    fputs("index_t x = head;\n", self->file);
    write_row_start(self, group);
    hwi_write_carries_start(self, &group->carries);
    const int nodes = self->terms->update->graph.count;
    if (unrolled && nodes <= 48)
        fprintf(self->file, "#pragma GCC unroll %d\n", hwi_group_size(group) == 1 && nodes <= 16 ? 4 : 2);
    fputs("for (; x < end; x += lanes) {\n", self->file);
    if (unrolled && self->plan->prefetches) write_prefetches(self, group);
    hwi_write_rows(self, group);
    hwi_write_carries_end(self);
    fputs("}\n", self->file);
    hwi_instance_table_cut(&self->known, self->uniform_count);
}

static const char each_row[] =
    "for (index_t z = front; z < front + layers; z++) for (index_t y = top; y < top + rows; y++) {\n";

static void write_row_ends(hwi_writer *self)
{
    fprintf(self->file, "if (head > 0 || end < width) %s", each_row);
    write_row_start(self, &self->plan->single);
    const int known = self->known.count;
    self->access = HWI_ONE_CELL;
    fputs("if (width < lanes) for (index_t x = 0; x < width; x++) {\n", self->file);
    hwi_write_rows(self, &self->plan->single);
    hwi_instance_table_cut(&self->known, known);
    self->access = self->terms->update->in_place ? HWI_SOME_LANES : HWI_WHOLE_VECTOR;
    fputs("} else\n#pragma GCC unroll 1\n"
          "for (index_t at = head > 0 ? head - lanes : end; at < width; at = at < 0 ? end : at + lanes) {\n"
          "const index_t x = at < 0 ? 0 : at < width - lanes ? at : width - lanes, low = at - x, high = low + lanes;\n",
          self->file);
    hwi_write_rows(self, &self->plan->single);
    fputs("}\n}\n", self->file);
}

/* A vector that is read ahead holds a cell that the update reads. If it is one cache line, the rest of it cannot fault.
 * Otherwise the aligned vectors stop early. */
static void write_aligned_range(hwi_writer *self)
{
    fputs("const index_t head = width < lanes ? 0 : -((__UINTPTR_TYPE__)(output0 + from) / sizeof *output0) % lanes;\n"
          "const index_t room = width - head - (0",
          self->file);
    const hwi_carries *const both[] = {&self->plan->single.carries, &self->plan->group.carries};
    for (int i = 0; i < 2; i++)
        for (const hwi_carry *carry = both[i]->items; carry < both[i]->items + both[i]->count; carry++) {
            if (!carry->reads_ahead) continue;
            const hwi_read *read =
                hwi_update_read(self->terms->update, hwi_term_node(self->terms, carry->highest.term));
            fprintf(self->file, " || OFF_LINE(input%d, output0)", read->input);
            for (int axis = 1; axis < self->terms->update->dimensions; axis++)
                fprintf(self->file, " || s%c %% lanes", "xyz"[axis]);
        }
    fputs(" ? lanes - 1 : 0), end = head + (room > 0 ? room & -lanes : 0);\n", self->file);
}

static void write_groups(hwi_writer *self)
{
    const hwi_row_group *group = &self->plan->group;
    fprintf(self->file,
            "enum { group_rows = %d, group_planes = %d };\n"
            "for (index_t front = 0, layers; front < planes; front += layers) {\n"
            "layers = front + group_planes <= planes ? group_planes : 1;\n",
            group->rows, group->planes);
    write_plane_start(self, group);
    fputs("for (index_t top = 0, rows; top < height; top += rows) {\n"
          "rows = top + group_rows <= height ? group_rows : 1;\n"
          "if (head < end && rows == group_rows && layers == group_planes) {\nconst index_t y = top, z = front;\n",
          self->file);
    write_aligned_vectors(self, group, true);
    if (hwi_group_size(group) > 1) {
        fprintf(self->file, "} else if (head < end) %s", each_row);
        write_aligned_vectors(self, &self->plan->single, false);
    }
    fputs("}\n", self->file);
    write_row_ends(self);
    fputs("}\n}\n", self->file);
}

static void write_function(hwi_writer *self)
{
    const hwi_loop_plan *plan = self->plan;
    fputs(
        "(const void *const *in, void *const *out, const index_t *box, const index_t *stride, const double *variables,"
        " const double *numbers, function_t *function)\n{\n",
        self->file);
    write_types(self);
    write_arguments(self);
    if (plan->column_count > 0)
        fprintf(self->file,
                "for (index_t from = 0; from < length; from += %d) {\nconst index_t width = length - from < %d ? "
                "length - from : %d;\n",
                COLUMN_CELLS, COLUMN_CELLS, COLUMN_CELLS);
    else
        fputs("{\nconst index_t from = 0, width = length;\n", self->file);
    fputs("const index_t first = corner[0] + from;\n", self->file);
    write_aligned_range(self);
    write_columns(self);
    write_groups(self);
    fputs("}\n}\n", self->file);
}

static char *write_text(const hwi_update_terms *terms, const hwi_loop_plan *plan)
{
    char *text = NULL;
    size_t length;
    hwi_writer writer = {.file = open_memstream(&text, &length), .terms = terms, .plan = plan};
    if (!writer.file) return NULL;
    writer.known = hwi_instance_table_create(terms);
    write_function(&writer);
    hwi_instance_table_release(&writer.known);
    const bool failed = ferror(writer.file) || writer.known.out_of_memory;
    if (fclose(writer.file) == 0 && !failed) return text;
    free(text);
    return NULL;
}

char *hwi_generate_function(const hwi_update *update, hw_isa isa)
{
    hwi_update_terms terms;
    hwi_loop_plan plan;
    char *text =
        hwi_terms_find(update, &terms) && hwi_plan_loops(&terms, isa, &plan) ? write_text(&terms, &plan) : NULL;
    free(terms.terms);
    return text;
}
