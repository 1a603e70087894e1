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
} hwi_instruction;

/* `points` is a multiple of HWI_CHUNK_POINTS. A result may take the place of an operand. */
void hwi_instructions_run(hw_isa isa, const hwi_instruction *instructions, int count, double *memory, int points);

#endif
