#include "mandelbrot/escape.h"

#define LANES 2
#define TARGET
#define NAMED(name) name##_portable
#include "mandelbrot/escape_lanes.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 4
#define TARGET HW_TARGET_AVX2
#define NAMED(name) name##_avx2
#define TWICE_PLUS(a, b) ((VECTOR)_mm256_fmadd_pd(a, _mm256_set1_pd(2), b))
#include "mandelbrot/escape_lanes.h"

#define LANES 8
#define TARGET HW_TARGET_AVX512
#define NAMED(name) name##_avx512
#define TWICE_PLUS(a, b) ((VECTOR)_mm512_fmadd_pd(a, _mm512_set1_pd(2), b))
#include "mandelbrot/escape_lanes.h"
#endif

bool escape_counts(const escape_row *row, hw_isa isa, int64_t steps, escape_progress *progress)
{
    typedef bool row_function(const escape_row *, int64_t, escape_progress *);
#ifdef __x86_64__
    row_function *const functions[] = {counts_portable, counts_avx2, counts_avx512};
#else
    row_function *const functions[] = {counts_portable};
#endif
    return functions[isa](row, steps, progress);
}
