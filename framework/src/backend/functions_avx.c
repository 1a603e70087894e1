/* SLEEF's functions, four points at a time.
 *
 * The whole file is compiled for AVX. With a target attribute alone, clang passes the vectors on the stack, and SLEEF
 * looks for them in registers. */
#include "backend/instructions.h"

#ifdef __x86_64__
#include "expression/operation.h"

#include <immintrin.h>

#ifndef __AVX__
#error "compile this file with -mavx"
#endif

enum { LANES = 4 };

/* As in expression/graph.c, sleef.h's own declarations do not fit the tables. */
#define DECLARE_UNARY(operation, name, accuracy) __m256d Sleef_cinz_##name##d4_##accuracy##avx(__m256d);
#define DECLARE_BINARY(operation, name, accuracy) __m256d Sleef_cinz_##name##d4_##accuracy##avx(__m256d, __m256d);
HWI_UNARY_FUNCTIONS(DECLARE_UNARY)
HWI_BINARY_FUNCTIONS(DECLARE_BINARY)

#define ENTRY(operation, name, accuracy) [operation] = Sleef_cinz_##name##d4_##accuracy##avx,
static __m256d (*const unary[HWI_SELECT])(__m256d) = {HWI_UNARY_FUNCTIONS(ENTRY)};
static __m256d (*const binary[HWI_SELECT])(__m256d, __m256d) = {HWI_BINARY_FUNCTIONS(ENTRY)};

/* An infinite result may be an overflow on the way, which the scalar form mends. */
bool hwi_function_run_avx(const hwi_instruction *instruction, double *memory, int points)
{
    const hwi_operation operation = instruction->operation;
    if (!unary[operation] && !binary[operation]) return false;
    hwi_chunk at = hwi_first_chunk(instruction, memory);
    for (int done = 0; done < points; done += HWI_CHUNK_POINTS, at = hwi_next_chunk(at, instruction->strides))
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
    return true;
}
#endif
