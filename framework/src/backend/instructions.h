/* The block interpreter's instructions, each one operation at all the points of a block. */
#ifndef HWI_INSTRUCTIONS_H
#define HWI_INSTRUCTIONS_H

#include "expression/graph.h"

/* Points are taken so many at a time. A value that all points share is stored so many times, and has stride 0. */
enum { HWI_CHUNK_POINTS = 8 };

/* Its places are offsets into the interpreter's memory. HWI_VARIABLE copies its operand. */
typedef struct {
    hwi_operation operation;
    int result, operands[3];
    int strides[3]; /* HWI_CHUNK_POINTS or 0 */
    const hwi_table *table;
} hwi_instruction;

/* `points` is a multiple of HWI_CHUNK_POINTS. A result may take the place of an operand. */
void hwi_instructions_run(hw_isa isa, const hwi_instruction *instructions, int count, double *memory, int points);

/* An operation for which hwi_is_function holds, at `count` points. Generated code calls the same as the interpreter.
 * For a table, `b` points to the node's number, which holds the table's address. */
typedef void hwi_function_values(int operation, double *results, const double *a, const double *b, int count);
hwi_function_values *hwi_function_values_for(hw_isa isa);
hwi_function_values hwi_function_values_portable, hwi_function_values_avx;

/* Where an instruction reads and writes a chunk of points. */
typedef struct {
    double *result;
    const double *a, *b, *c;
} hwi_chunk;

HW_INLINE hwi_chunk hwi_first_chunk(const hwi_instruction *instruction, double *memory)
{
    const int *operands = instruction->operands;
    return (hwi_chunk){memory + instruction->result, memory + operands[0], memory + operands[1], memory + operands[2]};
}

HW_INLINE hwi_chunk hwi_next_chunk(hwi_chunk at, const int strides[3])
{
    return (hwi_chunk){at.result + HWI_CHUNK_POINTS, at.a + strides[0], at.b + strides[1], at.c + strides[2]};
}

#endif
