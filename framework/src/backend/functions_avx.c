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
void hwi_function_values_avx(int operation, double *results, const double *a, const double *b, int count)
{
    if (operation == HWI_MOD || hwi_is_table(operation) || count % LANES)
        return hwi_function_values_portable(operation, results, a, b, count);
    for (int i = 0; i < count; i += LANES) {
        const __m256d first = _mm256_loadu_pd(a + i);
        const __m256d values =
            unary[operation] ? unary[operation](first) : binary[operation](first, _mm256_loadu_pd(b + i));
        const __m256d sizes = _mm256_andnot_pd(_mm256_set1_pd(-0.0), values);
        if (_mm256_movemask_pd(_mm256_cmp_pd(sizes, _mm256_set1_pd(INFINITY), _CMP_EQ_OQ)))
            hwi_function_values_portable(operation, results + i, a + i, b + i, LANES);
        else
            _mm256_storeu_pd(results + i, values);
    }
}
#endif
