#include "wave/sweep/transpose.h"

#include "wave/wave.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { PREFETCH_BYTES = 256 }; /* a band walks along more rows at once than the hardware prefetches for */

/* The diagonals on which a row's cells begin and end. Neither falls from one row to the next. */
HW_INLINE hw_index row_begin(const hwi_transposition *job, hw_index row)
{
    return hwi_max(hwi_slice_column(&job->slice, job->slice.from, row) + job->slope * row, job->first);
}

HW_INLINE hw_index row_end(const hwi_transposition *job, hw_index row)
{
    return hwi_min(hwi_slice_column(&job->slice, job->slice.to, row) + job->slope * row, job->last);
}

/* Returns the address, and moves it on. Left to itself, gcc keeps a pointer for each row, and runs out of registers. */
HW_INLINE char *advance(char **address, hw_index step)
{
    __asm__("" : "+r"(*address));
    char *const now = *address;
    *address += step;
    return now;
}

/* For the one or two rows of a halo. */
HW_INLINE void row_to_diagonals(const hwi_transposition *job, int size, hw_index row)
{
    const hw_index begin = row_begin(job, row), step = job->falling ? -size : size;
    const char *from = job->rows + row * job->row_step + begin * step;
    char *to = job->diagonals + (begin - job->first) * job->diagonal_step + row * size;
    for (hw_index left = row_end(job, row) - begin; left > 0; left--, from += step, to += job->diagonal_step)
        memcpy(to, from, size);
}

/* Each instruction set loads and stores the 4-byte words [lo, hi) of a vector, and touches no other memory. Portable
 * code has no masks, and copies such cells singly. */

#define NAME(name) name##_portable
#define TARGET
#define BYTES 16
#define ZIP_WORDS(at) 0 + (at), 4 + (at), 1 + (at), 5 + (at)
#define ZIP_PAIRS(at) 0 + (at), 2 + (at)
#define LOAD_WORDS(...) __builtin_unreachable()
#define STORE_WORDS(...) __builtin_unreachable()
#include "wave/sweep/transpose_squares.h"

#ifdef __x86_64__
#define NAME(name) name##_avx2
#define TARGET HW_TARGET_AVX2
#define BYTES 32
#define ZIP_WORDS(at) 0 + (at), 8 + (at), 1 + (at), 9 + (at), 2 + (at), 10 + (at), 3 + (at), 11 + (at)
#define ZIP_PAIRS(at) 0 + (at), 4 + (at), 1 + (at), 5 + (at)
#define WORD_MASK(lo, hi) \
    (__m256i)(((NAME(words)){0, 1, 2, 3, 4, 5, 6, 7} >= (lo)) & ((NAME(words)){0, 1, 2, 3, 4, 5, 6, 7} < (hi)))
#define LOAD_WORDS(to, from, lo, hi) (to) = (NAME(words))_mm256_maskload_epi32((const int *)(from), WORD_MASK(lo, hi))
#define STORE_WORDS(to, from, lo, hi) _mm256_maskstore_epi32((int *)(to), WORD_MASK(lo, hi), (__m256i)(from))
#include "wave/sweep/transpose_squares.h"

#define NAME(name) name##_avx512
#define TARGET HW_TARGET_AVX512
#define BYTES 64
#define ZIP_WORDS(at)                                                                                                  \
    0 + (at), 16 + (at), 1 + (at), 17 + (at), 2 + (at), 18 + (at), 3 + (at), 19 + (at), 4 + (at), 20 + (at), 5 + (at), \
        21 + (at), 6 + (at), 22 + (at), 7 + (at), 23 + (at)
#define ZIP_PAIRS(at) 0 + (at), 8 + (at), 1 + (at), 9 + (at), 2 + (at), 10 + (at), 3 + (at), 11 + (at)
#define WORD_BITS(lo, hi) (__mmask16)((1U << (hi)) - (1U << (lo)))
#define LOAD_WORDS(to, from, lo, hi) (to) = (NAME(words))_mm512_maskz_loadu_epi32(WORD_BITS(lo, hi), from)
#define STORE_WORDS(to, from, lo, hi) _mm512_mask_storeu_epi32(to, WORD_BITS(lo, hi), (__m512i)(from))
#include "wave/sweep/transpose_squares.h"
#endif

const hwi_transposer *hwi_transposer_for(hw_isa isa)
{
#ifdef __x86_64__
    if (isa != HW_ISA_PORTABLE) return isa == HW_ISA_AVX2 ? &transposer_avx2 : &transposer_avx512;
#endif
    (void)isa;
    return &transposer_portable;
}
