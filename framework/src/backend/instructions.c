#include "backend/instructions.h"

#include "expression/operation.h"
#include "expression/table.h"

#include <string.h>

HW_INLINE void exact_loop(hwi_operation operation, const hwi_instruction *instruction, double *memory, int points)
{
    hwi_chunk at = hwi_first_chunk(instruction, memory);
    for (int done = 0; done < points; done += HWI_CHUNK_POINTS, at = hwi_next_chunk(at, instruction->strides)) {
#pragma omp simd
        for (int i = 0; i < HWI_CHUNK_POINTS; i++) at.result[i] = hwi_exact_value(operation, at.a[i], at.b[i], at.c[i]);
    }
}

/* False if the operation is not among the exact ones. */
HW_INLINE bool run_exact(const hwi_instruction *instruction, double *memory, int points)
{
#define EXACT(operation) \
    case operation: exact_loop(operation, instruction, memory, points); return true;
    switch (instruction->operation) {
        HWI_EXACT_OPERATIONS(EXACT)
    default: return false;
    }
}

void hwi_function_values_portable(int operation, double *results, const double *a, const double *b, int count)
{
    if (hwi_is_table(operation)) {
        hwi_node node;
        memcpy(&node.number, b, sizeof node.number);
        return hwi_table_values(node.table, operation, results, a, count);
    }
    for (int i = 0; i < count; i++) results[i] = hwi_operation_value(operation, a[i], b[i], 0);
}

hwi_function_values *hwi_function_values_for(hw_isa isa)
{
#ifdef __x86_64__
    if (isa != HW_ISA_PORTABLE) return hwi_function_values_avx;
#endif
    (void)isa;
    return hwi_function_values_portable;
}

static void run_function(hw_isa isa, const hwi_instruction *instruction, double *memory, int points)
{
    hwi_function_values *const function = hwi_function_values_for(isa);
    hwi_chunk at = hwi_first_chunk(instruction, memory);
    if (instruction->table)
        return hwi_table_values(instruction->table, instruction->operation, at.result, at.a, points);
    for (int done = 0; done < points; done += HWI_CHUNK_POINTS, at = hwi_next_chunk(at, instruction->strides))
        function((int)instruction->operation, at.result, at.a, at.b, HWI_CHUNK_POINTS);
}

static void run_portable(const hwi_instruction *instructions, int count, double *memory, int points)
{
    for (int i = 0; i < count; i++)
        if (!run_exact(&instructions[i], memory, points))
            run_function(HW_ISA_PORTABLE, &instructions[i], memory, points);
}

HW_TARGET_AVX2 static void run_avx2(const hwi_instruction *instructions, int count, double *memory, int points)
{
    for (int i = 0; i < count; i++)
        if (!run_exact(&instructions[i], memory, points)) run_function(HW_ISA_AVX2, &instructions[i], memory, points);
}

/* A processor with AVX-512 takes the AVX2 path. */
void hwi_instructions_run(hw_isa isa, const hwi_instruction *instructions, int count, double *memory, int points)
{
    if (isa == HW_ISA_PORTABLE) return run_portable(instructions, count, memory, points);
    run_avx2(instructions, count, memory, points);
}
