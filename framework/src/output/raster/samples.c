#include "output/raster/samples.h"

#include <math.h>
#include <string.h>

static uint64_t packed_bits(const unsigned char *bytes, hw_index sample, int bits)
{
    const hw_index start = sample * bits, end = start + bits;
    uint64_t window = 0;
    for (hw_index byte = start / 8; 8 * byte < end; byte++) window = window << 8 | bytes[byte];
    return window >> (-end & 7) & ((1U << bits) - 1);
}

HW_INLINE uint64_t bits_of(const unsigned char *bytes, hw_index sample, int bits, bool swapped)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (bits) {
    case 8: return bytes[sample];
    case 16: memcpy(&two, bytes + 2 * sample, 2); return swapped ? __builtin_bswap16(two) : two;
    case 32: memcpy(&four, bytes + 4 * sample, 4); return swapped ? __builtin_bswap32(four) : four;
    case 64: memcpy(&eight, bytes + 8 * sample, 8); return swapped ? __builtin_bswap64(eight) : eight;
    default: return packed_bits(bytes, sample, bits);
    }
}

/* IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_value(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double finite = (double)(exponent ? (int64_t)(1024 + fraction) << (exponent - 1) : fraction) * 0x1p-24;
    const double size = exponent < 31 ? finite : fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double real_value(uint64_t word, int bits)
{
    if (bits == 16) return half_value(word);
    float single;
    double full;
    memcpy(&single, &(uint32_t){(uint32_t)word}, sizeof single);
    memcpy(&full, &word, sizeof full);
    return bits == 32 ? single : full;
}

void hwi_samples_decode(hwi_sample_type type, const unsigned char *bytes, hw_index first, hw_index step, hw_index count,
                        hwi_run *run)
{
    const uint64_t sign = type.kind == HWI_SIGNED ? UINT64_C(1) << (type.bits - 1) : 0;
    run->count = count;
    run->are_int64 = type.kind != HWI_REAL;
    for (hw_index at = 0; at < count; at++) {
        const uint64_t word = bits_of(bytes, first + at * step, type.bits, type.swapped);
        run->integers[at] = (int64_t)((word ^ sign) - sign);
        if (type.kind == HWI_REAL) {
            run->numbers[at] = real_value(word, type.bits);
        } else if (sign || run->integers[at] >= 0) {
            run->numbers[at] = (double)run->integers[at];
        } else {
            run->numbers[at] = (double)word;
            run->are_int64 = false;
        }
    }
}
