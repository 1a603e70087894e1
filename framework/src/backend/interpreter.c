/* A node is computed in the earliest of four stages that knows all its variables. Those of the first two have one value
 * for all points. The others have a register, which holds a block's values and is used again after its last reader. */
#include "backend/interpreter.h"

#include "backend/instructions.h"
#include "core/memory.h"
#include "expression/table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The chunk of padding keeps registers from lying a multiple of 4 KiB apart. */
enum { REGISTER_SIZE = HWI_BLOCK_POINTS + HWI_CHUNK_POINTS, KEPT = INT_MAX };

typedef enum { AT_LOAD, ONCE_A_RUN, WITH_THE_POINTS, AT_EACH_POINT_OF_A_RUN, STAGES } stage;

typedef struct {
    stage stage;
    int offset;
    int last_reader; /* or KEPT, if it must outlast its stage */
    int result;      /* the offset of a register with its values, if it is a result or a varying variable */
} node_place;

struct hwi_interpreter {
    hw_isa isa;
    const hwi_graph *graph;
    int points; /* rounded up to whole chunks */
    int result; /* the first one's node */

    /* The instructions of a stage are those from first[stage] to first[stage + 1]. That of a variable has its number as
     * its operand, and those of the varying variables lie apart, before first[ONCE_A_RUN]. */
    hwi_instruction *instructions;
    int first[STAGES + 1];

    node_place *places;
    int *free_registers, free_count;
    int node_capacity;

    double *memory;
    size_t memory_size, memory_capacity;
};

hwi_interpreter *hwi_interpreter_create(hw_isa isa)
{
    hwi_interpreter *self = calloc(1, sizeof *self);
    if (self) self->isa = isa;
    return self;
}

void hwi_interpreter_destroy(hwi_interpreter *interpreter)
{
    if (!interpreter) return;
    free(interpreter->instructions);
    free(interpreter->memory);
    free(interpreter);
}

/* One allocation holds all that there is one of for each node. */
static bool reserve_nodes(hwi_interpreter *self, int count)
{
    if (count <= self->node_capacity) return true;
    if (count > INT_MAX / REGISTER_SIZE / 2) return false;
    const int capacity = (int)hwi_max(count, 2 * self->node_capacity);
    hwi_instruction *all = malloc(2 * (size_t)capacity * sizeof *all + capacity * (sizeof(node_place) + sizeof(int)));
    if (!all) return false;
    free(self->instructions);
    self->instructions = all;
    self->places = (node_place *)(all + 2 * (size_t)capacity);
    self->free_registers = (int *)(self->places + capacity);
    self->node_capacity = capacity;
    return true;
}

static bool reserve_memory(hwi_interpreter *self)
{
    if (self->memory_size <= self->memory_capacity) return true;
    const size_t capacity =
        self->memory_size > 2 * self->memory_capacity ? self->memory_size : 2 * self->memory_capacity;
    free(self->memory);
    self->memory = aligned_alloc(HWI_LINE, capacity * sizeof *self->memory);
    self->memory_capacity = self->memory ? capacity : 0;
    return self->memory != NULL;
}

static bool has_register(stage when)
{
    return when >= WITH_THE_POINTS;
}

static void assign_stages(hwi_interpreter *self, uint32_t varying)
{
    const hwi_graph *graph = self->graph;
    for (int i = 0; i < graph->count; i++) {
        const hwi_node *node = &graph->nodes[i];
        const stage when =
            (node->variables & varying ? WITH_THE_POINTS : AT_LOAD) + ((node->variables & ~varying) != 0);
        self->places[i] = (node_place){.stage = when, .last_reader = -1};
        for (int which = 0; which < hwi_operand_count(node->operation); which++) {
            node_place *operand = &self->places[node->operands[which]];
            if (operand->last_reader != KEPT) operand->last_reader = operand->stage == when ? i : KEPT;
        }
    }
}

static int take_memory(hwi_interpreter *self, stage when)
{
    if (has_register(when) && self->free_count > 0) return self->free_registers[--self->free_count];
    const size_t offset = self->memory_size;
    self->memory_size += has_register(when) ? REGISTER_SIZE : HWI_CHUNK_POINTS;
    return (int)offset;
}

static hwi_instruction translate(hwi_interpreter *self, int position)
{
    const hwi_node *node = &self->graph->nodes[position];
    hwi_instruction instruction = {.operation = node->operation,
                                   .table = hwi_is_table(node->operation) ? node->table : NULL};
    const int count = hwi_operand_count(node->operation);
    for (int which = 0; count > 0 && which < 3; which++) {
        /* An operand that the operation lacks repeats its first, so that every read finds a value. */
        node_place *operand = &self->places[node->operands[which < count ? which : 0]];
        instruction.operands[which] = operand->offset;
        instruction.strides[which] = has_register(operand->stage) ? HWI_CHUNK_POINTS : 0;
        if (!has_register(operand->stage) || operand->last_reader != position) continue;
        self->free_registers[self->free_count++] = operand->offset;
        operand->last_reader = -1;
    }
    if (node->operation == HWI_VARIABLE) instruction.operands[0] = hwi_variable_number(node);
    node_place *place = &self->places[position];
    instruction.result = place->result = place->offset = take_memory(self, place->stage);
    return instruction;
}

static bool is_input(const hwi_interpreter *self, int position)
{
    return self->graph->nodes[position].operation == HWI_VARIABLE && self->places[position].stage == WITH_THE_POINTS;
}

static void translate_graph(hwi_interpreter *self, const int *results, int result_count)
{
    const int nodes = self->graph->count;
    int count = 0;
    self->memory_size = self->free_count = 0;
    for (int i = 0; i < result_count; i++) self->places[results[i]].last_reader = KEPT;
    for (int i = 0; i < nodes; i++) {
        if (self->places[i].stage == AT_LOAD)
            self->places[i].result = self->places[i].offset = take_memory(self, AT_LOAD);
        if (is_input(self, i)) self->instructions[count++] = translate(self, i);
    }
    for (stage when = ONCE_A_RUN; when < STAGES; when++) {
        self->first[when] = count;
        for (int i = 0; i < nodes; i++)
            if (self->places[i].stage == when && !is_input(self, i)) self->instructions[count++] = translate(self, i);
    }
    for (int i = 0; i < result_count; i++) {
        node_place *shared = &self->places[results[i]];
        if (has_register(shared->stage) || shared->result != shared->offset) continue;
        shared->result = take_memory(self, AT_EACH_POINT_OF_A_RUN);
        self->instructions[count++] = (hwi_instruction){.operation = HWI_VARIABLE,
                                                        .result = shared->result,
                                                        .operands = {shared->offset, shared->offset, shared->offset}};
    }
    self->result = results[0];
    self->first[STAGES] = count;
}

static void store_shared(double *chunk, double value)
{
    for (int i = 0; i < HWI_CHUNK_POINTS; i++) chunk[i] = value;
}

static void compute_constants(hwi_interpreter *self)
{
    for (int i = 0; i < self->graph->count; i++) {
        const hwi_node *node = &self->graph->nodes[i];
        if (self->places[i].stage != AT_LOAD) continue;
        double value = node->number, operands[3] = {0};
        for (int which = 0; which < hwi_operand_count(node->operation); which++)
            operands[which] = self->memory[self->places[node->operands[which]].offset];
        if (node->operation != HWI_NUMBER) value = hwi_node_value(node, operands[0], operands[1], operands[2]);
        store_shared(self->memory + self->places[i].offset, value);
    }
}

bool hwi_interpreter_load(hwi_interpreter *interpreter, const hwi_graph *graph, uint32_t varying)
{
    return hwi_interpreter_load_results(interpreter, graph, varying, &(int){graph->count - 1}, 1);
}

bool hwi_interpreter_load_results(hwi_interpreter *interpreter, const hwi_graph *graph, uint32_t varying,
                                  const int *results, int result_count)
{
    if (!reserve_nodes(interpreter, graph->count)) return false;
    interpreter->graph = graph;
    interpreter->points = 0;
    assign_stages(interpreter, varying);
    translate_graph(interpreter, results, result_count);
    if (!reserve_memory(interpreter)) return false;
    compute_constants(interpreter);
    return true;
}

static void run_stage(hwi_interpreter *self, stage when)
{
    const int first = self->first[when], count = self->first[when + 1] - first;
    if (count > 0) hwi_instructions_run(self->isa, self->instructions + first, count, self->memory, self->points);
}

void hwi_interpreter_set_points(hwi_interpreter *interpreter, const double *const *points, int count)
{
    interpreter->points = (int)hwi_round_up(count, HWI_CHUNK_POINTS);
    for (int i = 0; count > 0 && i < interpreter->first[ONCE_A_RUN]; i++) {
        const hwi_instruction *input = &interpreter->instructions[i];
        double *values = interpreter->memory + input->result;
        if (points) memcpy(values, points[input->operands[0]], count * sizeof *values);
        for (int padding = count; padding < interpreter->points; padding++) values[padding] = values[count - 1];
    }
    run_stage(interpreter, WITH_THE_POINTS);
}

static double shared_value(const hwi_instruction *instruction, const double *memory, const double *fixed)
{
    const int *operands = instruction->operands;
    if (instruction->operation == HWI_VARIABLE) return fixed[operands[0]];
    if (instruction->table) return hwi_table_value(instruction->table, instruction->operation, memory[operands[0]]);
    return hwi_operation_value(instruction->operation, memory[operands[0]], memory[operands[1]], memory[operands[2]]);
}

const double *hwi_interpreter_run(hwi_interpreter *interpreter, const double *fixed)
{
    double *memory = interpreter->memory;
    for (int i = interpreter->first[ONCE_A_RUN]; i < interpreter->first[ONCE_A_RUN + 1]; i++) {
        const hwi_instruction *next = &interpreter->instructions[i];
        store_shared(memory + next->result, shared_value(next, memory, fixed));
    }
    run_stage(interpreter, AT_EACH_POINT_OF_A_RUN);
    return hwi_interpreter_values(interpreter, interpreter->result);
}

double *hwi_interpreter_values(const hwi_interpreter *interpreter, int node)
{
    return interpreter->memory + interpreter->places[node].result;
}
