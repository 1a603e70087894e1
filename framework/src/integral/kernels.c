#include "integral/kernels.h"

#include "core/core.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Salmon, Moraes, Dror and Shaw's Philox4x32-10. */
enum { PHILOX_ROUNDS = 10 };
#define PHILOX_MULTIPLIER_0 UINT32_C(0xD2511F53)
#define PHILOX_MULTIPLIER_1 UINT32_C(0xCD9E8D57)
#define PHILOX_KEY_STEP_0 UINT32_C(0x9E3779B9)
#define PHILOX_KEY_STEP_1 UINT32_C(0xBB67AE85)

#define LANES 2
#define TARGET
#define NAMED(name) name##_portable
#ifdef __x86_64__
#define MULTIPLY(a, b) _mm_mul_epu32((__m128i)(a), (__m128i)(b))
#else
#define MULTIPLY(a, b) ((UINT32_MAX & (a)) * (b))
#endif
#define HIGH(a) ((a) >> 32)
#define JOIN(a, b) ((UINT32_MAX & (a)) | (b))
#include "integral/lanes.h"

#ifdef __x86_64__
#define LANES 4
#define TARGET HW_TARGET_AVX2
#define NAMED(name) name##_avx2
#define MULTIPLY(a, b) _mm256_mul_epu32((__m256i)(a), (__m256i)(b))
#define HIGH(a) ((WORDS)_mm256_shuffle_epi32((__m256i)(a), 0xF5))
#define JOIN(a, b) _mm256_blend_epi32((__m256i)(a), (__m256i)(b), 0xAA)
#include "integral/lanes.h"

#define LANES 8
#define TARGET HW_TARGET_AVX512
#define NAMED(name) name##_avx512
#define MULTIPLY(a, b) _mm512_mul_epu32((__m512i)(a), (__m512i)(b))
#define HIGH(a) ((a) >> 32)
#define JOIN(a, b) ((UINT32_MAX & (a)) | (b))
#include "integral/lanes.h"
#endif

const hwi_kernels *hwi_kernels_for(hw_isa isa)
{
    static const hwi_kernels table[] = {
        {uniform_portable, count_hits_portable, all_finite_portable},
#ifdef __x86_64__
        {uniform_avx2, count_hits_avx2, all_finite_avx2},
        {uniform_avx512, count_hits_avx512, all_finite_avx512},
#endif
    };
    return &table[isa];
}

void hwi_draw(const hwi_kernels *kernels, uint64_t seed, int axis, hw_index first, hw_index groups, double *to)
{
    const hw_index between_carries = (INT64_C(1) << 32) / HWI_GROUP_BLOCKS;
    for (hw_index done = 0, length; done < groups; done += length) {
        const uint64_t block = (uint64_t)(first + done) * HWI_GROUP_BLOCKS;
        const uint32_t counter[4] = {axis, (uint32_t)block, (uint32_t)(block >> 32), 0};
        length = hwi_min(groups - done, between_carries - (first + done) % between_carries);
        kernels->uniform(seed, counter, length, to + done * HWI_GROUP);
    }
}
