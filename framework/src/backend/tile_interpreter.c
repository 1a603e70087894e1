/* A block is filled with as many rows, or pieces of rows, as fit. All values are held as doubles: an operation on
 * floats that is done in double precision and rounded has the bits of the one in single precision. */
#include "backend/tile_interpreter.h"

#include "backend/interpreter.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    _Alignas(64) atomic_flag taken;
    hwi_interpreter *interpreter;
} workspace;

struct hwi_tile_interpreter {
    const hwi_update *update;
    hwi_graph graph; /* the update's, with its roundings to single precision written out */
    int results[HW_MAX_FIELDS];
    int *leaves, leaf_count; /* the nodes of the varying variables */
    workspace *workspaces;
    int workspace_count;
};

/* Some cells of one row, and where they lie in the block. */
typedef struct {
    hw_index index[3], offset;
    int first, count;
} piece;

static int append(hwi_graph *graph, hwi_node node)
{
    graph->nodes[graph->count] = node;
    return graph->count++;
}

static int append_rounding(hwi_graph *graph, int position)
{
    return append(graph, (hwi_node){HWI_SINGLE, graph->nodes[position].variables, {position}, {0}});
}

/* `moved` receives each node's new position. A node gains at most three: for two operands and for its result. */
static void write_roundings(const hwi_update *update, hwi_graph *graph, int *moved)
{
    for (int i = 0; i < update->graph.count; i++) {
        hwi_node node = update->graph.nodes[i];
        const bool single = hwi_update_is_single(update, &node) && node.operation != HWI_VARIABLE;
        for (int which = 0; which < hwi_operand_count(node.operation); which++) {
            const bool narrowed = single && !hwi_update_is_single(update, &update->graph.nodes[node.operands[which]]);
            const int operand = moved[node.operands[which]];
            node.operands[which] = narrowed ? append_rounding(graph, operand) : operand;
        }
        moved[i] = append(graph, node);
        if (single && !hwi_is_condition(node.operation)) moved[i] = append_rounding(graph, moved[i]);
    }
}

static bool prepare(hwi_tile_interpreter *self, hw_isa isa, int threads)
{
    const hwi_update *update = self->update;
    self->graph.nodes = malloc(4 * (size_t)update->graph.count * sizeof(hwi_node));
    self->leaves = malloc(update->graph.count * sizeof(int));
    self->workspaces = aligned_alloc(_Alignof(workspace), threads * sizeof(workspace));
    if (!self->graph.nodes || !self->leaves || !self->workspaces) return false;
    write_roundings(update, &self->graph, self->leaves);
    for (int i = 0; i < update->output_count; i++) self->results[i] = self->leaves[update->results[i]];
    for (int i = 0; i < self->graph.count; i++)
        if (self->graph.nodes[i].operation == HWI_VARIABLE && self->graph.nodes[i].variables & HWI_VARYING)
            self->leaves[self->leaf_count++] = i;
    while (self->workspace_count < threads) {
        workspace *added = &self->workspaces[self->workspace_count++];
        *added = (workspace){ATOMIC_FLAG_INIT, hwi_interpreter_create(isa)};
        if (!added->interpreter || !hwi_interpreter_load_results(added->interpreter, &self->graph, HWI_VARYING,
                                                                 self->results, update->output_count))
            return false;
    }
    return true;
}

hwi_tile_interpreter *hwi_tile_interpreter_create(const hwi_update *update, hw_isa isa, int threads)
{
    hwi_tile_interpreter *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->update = update;
    if (prepare(self, isa, threads)) return self;
    hwi_tile_interpreter_destroy(self);
    return NULL;
}

void hwi_tile_interpreter_destroy(hwi_tile_interpreter *self)
{
    if (!self) return;
    for (int i = 0; i < self->workspace_count; i++) hwi_interpreter_destroy(self->workspaces[i].interpreter);
    free(self->workspaces);
    free(self->leaves);
    free(self->graph.nodes);
    free(self);
}

/* clang-format off */
#define EACH_TYPE(X) \
    X(HW_F64, double) X(HW_F32, float) X(HW_I32, int32_t) X(HW_U32, uint32_t) \
    X(HW_I16, int16_t) X(HW_U16, uint16_t) X(HW_I8, int8_t) X(HW_U8, uint8_t)
/* clang-format on */

// NOLINTBEGIN(bugprone-macro-parentheses): the second argument is a type
static void load(hw_type type, const void *restrict cells, hw_index offset, int count, double *restrict values)
{
#define LOAD(name, cell) \
    if (type == (name))  \
        for (int i = 0; i < count; i++) values[i] = ((const cell *)cells)[offset + i];
    EACH_TYPE(LOAD)
}

static void store(hw_type type, void *restrict cells, hw_index offset, int count, const double *restrict values)
{
#define STORE(name, cell) \
    if (type == (name))   \
        for (int i = 0; i < count; i++) ((cell *)cells)[offset + i] = (cell)values[i];
    EACH_TYPE(STORE)
}
// NOLINTEND(bugprone-macro-parentheses)

static void load_piece(const hwi_update *update, const hwi_node *leaf, const hw_tile *tile, const piece *cells,
                       double *values)
{
    if (!hwi_node_is_read(leaf)) {
        const int axis = hwi_variable_number(leaf);
        for (int i = 0; i < cells->count; i++) values[i] = (double)(cells->index[axis] + (axis == 0 ? i : 0));
        return;
    }
    const hwi_read *read = hwi_update_read(update, leaf);
    const hw_index offset = read->offset[0] + read->offset[1] * tile->stride[1] + read->offset[2] * tile->stride[2];
    load(update->inputs[read->input].type, tile->in[read->input], cells->offset + offset, cells->count, values);
}

static void run_block(const hwi_tile_interpreter *self, hwi_interpreter *interpreter, const hw_tile *tile,
                      const double *variables, const piece *pieces, const piece *end)
{
    const hwi_update *update = self->update;
    for (const int *leaf = self->leaves; leaf < self->leaves + self->leaf_count; leaf++) {
        double *values = hwi_interpreter_values(interpreter, *leaf);
        for (const piece *cells = pieces; cells < end; cells++)
            load_piece(update, &self->graph.nodes[*leaf], tile, cells, values + cells->first);
    }
    hwi_interpreter_set_points(interpreter, NULL, end[-1].first + end[-1].count);
    hwi_interpreter_run(interpreter, variables);
    for (int i = 0; i < update->output_count; i++) {
        const double *values = hwi_interpreter_values(interpreter, self->results[i]);
        for (const piece *cells = pieces; cells < end; cells++)
            store(update->outputs[i].type, tile->out[i], cells->offset, cells->count, values + cells->first);
    }
}

static workspace *take_workspace(hwi_tile_interpreter *self)
{
    for (;; sched_yield())
        for (workspace *free = self->workspaces; free < self->workspaces + self->workspace_count; free++)
            if (!atomic_flag_test_and_set_explicit(&free->taken, memory_order_acquire)) return free;
}

void hwi_tile_interpreter_run(hwi_tile_interpreter *self, const hw_tile *tile, const double *variables)
{
    workspace *work = take_workspace(self);
    const hw_box *box = &tile->box;
    piece pieces[HWI_BLOCK_POINTS], *end = pieces;
    int points = 0;
    for (hw_index z = box->lo[2]; z < box->hi[2]; z++)
        for (hw_index y = box->lo[1]; y < box->hi[1]; y++)
            for (hw_index x = box->lo[0]; x < box->hi[0];) {
                const hw_index offset = (y - box->lo[1]) * tile->stride[1] + (z - box->lo[2]) * tile->stride[2];
                const int count = (int)hwi_min(box->hi[0] - x, HWI_BLOCK_POINTS - points);
                *end++ = (piece){{x, y, z}, offset + x - box->lo[0], points, count};
                x += count;
                if ((points += count) < HWI_BLOCK_POINTS) continue;
                run_block(self, work->interpreter, tile, variables, pieces, end);
                end = pieces;
                points = 0;
            }
    if (points > 0) run_block(self, work->interpreter, tile, variables, pieces, end);
    atomic_flag_clear_explicit(&work->taken, memory_order_release);
}
