#include "backend/instructions.h"

#include "expression/operation.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef struct {
    double *result;
    const double *a, *b, *c;
} chunk;

HW_INLINE chunk first_chunk(const hwi_instruction *instruction, double *memory)
{
    const int *operands = instruction->operands;
    return (chunk){memory + instruction->result, memory + operands[0], memory + operands[1], memory + operands[2]};
}

HW_INLINE chunk next_chunk(chunk at, const int strides[3])
{
    return (chunk){at.result + HWI_CHUNK_POINTS, at.a + strides[0], at.b + strides[1], at.c + strides[2]};
}

HW_INLINE void exact_loop(hwi_operation operation, const hwi_instruction *instruction, double *memory, int points)
{
    chunk at = first_chunk(instruction, memory);
    for (int done = 0; done < points; done += HWI_CHUNK_POINTS, at = next_chunk(at, instruction->strides)) {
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

static void run_scalar(const hwi_instruction *instruction, double *memory, int points)
{
    chunk at = first_chunk(instruction, memory);
    for (int done = 0; done < points; done += HWI_CHUNK_POINTS, at = next_chunk(at, instruction->strides))
        for (int i = 0; i < HWI_CHUNK_POINTS; i++)
            at.result[i] = hwi_operation_value(instruction->operation, at.a[i], at.b[i], 0);
}

static void run_portable(const hwi_instruction *instructions, int count, double *memory, int points)
{
    for (int i = 0; i < count; i++)
        if (!run_exact(&instructions[i], memory, points)) run_scalar(&instructions[i], memory, points);
}

#ifdef __x86_64__
enum { LANES = 4 };

/* sleef.h declares these only to a file that is compiled for AVX as a whole. */
#define DECLARE_UNARY(operation, name, accuracy) HW_TARGET_AVX2 __m256d Sleef_cinz_##name##d4_##accuracy##avx(__m256d);
#define DECLARE_BINARY(operation, name, accuracy) \
    HW_TARGET_AVX2 __m256d Sleef_cinz_##name##d4_##accuracy##avx(__m256d, __m256d);
HWI_UNARY_FUNCTIONS(DECLARE_UNARY)
HWI_BINARY_FUNCTIONS(DECLARE_BINARY)

#define ENTRY(operation, name, accuracy) [operation] = Sleef_cinz_##name##d4_##accuracy##avx,
static __m256d (*const unary[HWI_SELECT])(__m256d) = {HWI_UNARY_FUNCTIONS(ENTRY)};
static __m256d (*const binary[HWI_SELECT])(__m256d, __m256d) = {HWI_BINARY_FUNCTIONS(ENTRY)};

/* An infinite result may be an overflow on the way, which the scalar form mends. */
HW_TARGET_AVX2 static void run_function_avx2(const hwi_instruction *instruction, double *memory, int points)
{
    const hwi_operation operation = instruction->operation;
    if (!unary[operation] && !binary[operation]) return run_scalar(instruction, memory, points);
    chunk at = first_chunk(instruction, memory);
    for (int done = 0; done < points; done += HWI_CHUNK_POINTS, at = next_chunk(at, instruction->strides))
        for (int i = 0; i < HWI_CHUNK_POINTS; i += LANES) {
            const __m256d a = _mm256_loadu_pd(at.a + i), b = _mm256_loadu_pd(at.b + i);
            const __m256d values = unary[operation] ? unary[operation](a) : binary[operation](a, b);
            const __m256d sizes = _mm256_andnot_pd(_mm256_set1_pd(-0.0), values);
            if (!_mm256_movemask_pd(_mm256_cmp_pd(sizes, _mm256_set1_pd(INFINITY), _CMP_EQ_OQ))) {
                _mm256_storeu_pd(at.result + i, values);
                continue;
            }
            for (int lane = i; lane < i + LANES; lane++)
                at.result[lane] = hwi_operation_value(operation, at.a[lane], at.b[lane], 0);
        }
}

HW_TARGET_AVX2 static void run_avx2(const hwi_instruction *instructions, int count, double *memory, int points)
{
    for (int i = 0; i < count; i++)
        if (!run_exact(&instructions[i], memory, points)) run_function_avx2(&instructions[i], memory, points);
}
#else
#define run_avx2 run_portable
#endif

/* A processor with AVX-512 takes the AVX2 path. */
void hwi_instructions_run(hw_isa isa, const hwi_instruction *instructions, int count, double *memory, int points)
{
    if (isa == HW_ISA_PORTABLE) return run_portable(instructions, count, memory, points);
    run_avx2(instructions, count, memory, points);
}
