/* The loops of kernels.h, generic in the vector width. kernels.c includes this once for each instruction set, with
 * LANES, TARGET, NAMED(name) and three operations on 64-bit lanes: MULTIPLY(a, b), the products of their low halves;
 * HIGH(a), with the high halves in the low ones; JOIN(a, b), the low halves of a under the high halves of b. */

typedef uint64_t NAMED(words) __attribute__((vector_size(8 * LANES)));
typedef double NAMED(reals) __attribute__((vector_size(8 * LANES)));
#define WORDS NAMED(words)
#define REALS NAMED(reals)

/* A lane holds one 32-bit word in its low half. Whatever gathers in the high half never reaches a low one. */
TARGET HW_INLINE void NAMED(philox_round)(WORDS block[4], const WORDS key[2])
{
    const WORDS first = (WORDS)MULTIPLY(block[0], (WORDS){0} + PHILOX_MULTIPLIER_0);
    const WORDS second = (WORDS)MULTIPLY(block[2], (WORDS){0} + PHILOX_MULTIPLIER_1);
    block[0] = HIGH(second) ^ (block[1] ^ key[0]);
    block[1] = second;
    block[2] = HIGH(first) ^ (block[3] ^ key[1]);
    block[3] = first;
}

/* A word as the last bits of 2^20 counts units of 2^-32, and the subtraction is exact. */
TARGET HW_INLINE void NAMED(store_uniform)(double *to, WORDS word)
{
    const REALS uniform = (REALS)JOIN(word, (WORDS)((REALS){0} + 0x1p20)) - (0x1p20 - 0x1p-33);
    memcpy(to, &uniform, sizeof uniform);
}

/* Only the second word of the counter varies, so the compiler hoists four of the twenty products out of the loop. */
TARGET static void NAMED(uniform)(uint64_t seed, const uint32_t counter[4], hw_index groups, double *to)
{
    WORDS keys[PHILOX_ROUNDS][2], second = (WORDS){0} + counter[1];
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        keys[round][0] = (WORDS){0} + ((uint32_t)seed + round * PHILOX_KEY_STEP_0);
        keys[round][1] = (WORDS){0} + ((uint32_t)(seed >> 32) + round * PHILOX_KEY_STEP_1);
    }
    for (int lane = 0; lane < LANES; lane++) second[lane] += lane;
    const WORDS first = (WORDS){0} + counter[0], third = (WORDS){0} + counter[2], fourth = (WORDS){0} + counter[3];

    for (size_t block = 0; block < (size_t)groups * HWI_GROUP_BLOCKS; block += 2 * LANES) {
        /* Two chains hide the latency of the products. */
        WORDS one[4] = {first, second, third, fourth}, other[4] = {first, second + LANES, third, fourth};
        second += 2 * LANES;
#pragma GCC unroll 10
        for (int round = 0; round < PHILOX_ROUNDS; round++) {
            NAMED(philox_round)(one, keys[round]);
            NAMED(philox_round)(other, keys[round]);
        }
        double *at = to + block / HWI_GROUP_BLOCKS * HWI_GROUP + block % HWI_GROUP_BLOCKS;
#pragma GCC unroll 4
        for (int word = 0; word < 4; word++) {
            NAMED(store_uniform)(at + word * HWI_GROUP_BLOCKS, one[word]);
            NAMED(store_uniform)(at + word * HWI_GROUP_BLOCKS + LANES, other[word]);
        }
    }
}

TARGET static hw_index NAMED(count_hits)(const double *values, hw_index groups, double hit)
{
    WORDS hits = {0}, others = {0};
#pragma GCC unroll 4
    for (hw_index at = 0; at < groups * HWI_GROUP; at += LANES) {
        REALS value;
        memcpy(&value, values + at, sizeof value);
        const WORDS equal = (WORDS)(value == hit);
        hits -= equal;
        others |= ~equal & (WORDS)value;
    }
    hw_index total = 0;
    for (int lane = 0; lane < LANES; lane++) {
        if (others[lane]) return -1;
        total += (hw_index)hits[lane];
    }
    return total;
}

/* A finite value times 0 is a zero of either sign. Any other gives NaN, which has bits beside the sign. */
TARGET static bool NAMED(all_finite)(const double *values, hw_index groups)
{
    WORDS bits = {0};
#pragma GCC unroll 4
    for (hw_index at = 0; at < groups * HWI_GROUP; at += LANES) {
        REALS value;
        memcpy(&value, values + at, sizeof value);
        bits |= (WORDS)(value * 0);
    }
    for (int lane = 0; lane < LANES; lane++)
        if (bits[lane] << 1) return false;
    return true;
}

#undef WORDS
#undef REALS
#undef LANES
#undef TARGET
#undef NAMED
#undef MULTIPLY
#undef HIGH
#undef JOIN
