#include "wave/table/skew.h"

#include "core/core.h"

#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* Every target has 16-byte vectors, and memory rather than shuffling sets the pace here. */
typedef int64_t pair __attribute__((vector_size(16), aligned(1), may_alias));
typedef int32_t quad __attribute__((vector_size(16), aligned(1), may_alias));

HW_INLINE void transpose_pairs(char *to, hw_index to_step, const char *from, hw_index from_step)
{
    const pair a = *(const pair *)from, b = *(const pair *)(from + from_step);
    *(pair *)to = __builtin_shufflevector(a, b, 0, 2);
    *(pair *)(to + to_step) = __builtin_shufflevector(a, b, 1, 3);
}

HW_INLINE void transpose_quads(char *to, hw_index to_step, const char *from, hw_index from_step)
{
    pair halves[2][2];
    for (int half = 0; half < 2; half++) {
        const quad a = *(const quad *)(from + 2 * half * from_step);
        const quad b = *(const quad *)(from + (2 * half + 1) * from_step);
        halves[0][half] = (pair)__builtin_shufflevector(a, b, 0, 4, 1, 5);
        halves[1][half] = (pair)__builtin_shufflevector(a, b, 2, 6, 3, 7);
    }
    for (int half = 0; half < 2; half++)
        transpose_pairs(to + 2 * half * to_step, to_step, (const char *)halves[half], sizeof(pair));
}

HW_INLINE char *in_rows(const hwi_skew *s, int size, hw_index i, hw_index d)
{
    return s->rows + i * s->row_step + (d - i) * size;
}

HW_INLINE char *in_diagonals(const hwi_skew *s, int size, hw_index i, hw_index d)
{
    return s->diagonals + (d - s->first) * s->diagonal_step + i * size;
}

HW_INLINE void copy_singly(const hwi_skew *s, int size, bool into_rows, hw_index i, hw_index first, hw_index last)
{
    for (hw_index d = hwi_max(first, i); d < hwi_min(last, i + s->width); d++) {
        char *row = in_rows(s, size, i, d), *diagonal = in_diagonals(s, size, i, d);
        memcpy(into_rows ? row : diagonal, into_rows ? diagonal : row, size);
    }
}

/* A band walks along more rows at once than the hardware prefetches for. */
HW_INLINE void prefetch_next(const hwi_skew *s, int size, hw_index i)
{
    const char *next = in_rows(s, size, i, hwi_max(s->last, i));
    const char *end = in_rows(s, size, i, hwi_min(2 * s->last - s->first, i + s->width));
    for (; next < end; next += HWI_LINE) __builtin_prefetch(next, 1, 2);
}

/* Squares of `side` rows and diagonals where all their cells exist, and single cells around them. */
HW_INLINE void to_diagonals(hwi_skew s, int size)
{
    const hw_index side = size >= 4 ? 16 / size : 0, bottom = hwi_min(s.bottom, s.last);
    hw_index i = hwi_max(s.top, s.first - s.width + 1);
    for (; side && i + side <= bottom; i += side) {
        const hw_index first = hwi_max(s.first, i + side - 1), last = hwi_min(s.last, i + s.width);
        hw_index d = first;
        for (; d + side <= last; d += side) {
            char *to = in_diagonals(&s, size, i, d);
            if (size == 8)
                transpose_pairs(to, s.diagonal_step, in_rows(&s, size, i, d), s.row_step - size);
            else
                transpose_quads(to, s.diagonal_step, in_rows(&s, size, i, d), s.row_step - size);
        }
        for (hw_index row = i; row < i + side; row++) {
            prefetch_next(&s, size, row);
            if (first > s.first) copy_singly(&s, size, false, row, s.first, first);
            if (d < s.last) copy_singly(&s, size, false, row, d, s.last);
        }
    }
    for (; i < bottom; i++) copy_singly(&s, size, false, i, s.first, s.last);
}

void hwi_skew_to_diagonals(const hwi_skew *skew)
{
    switch (skew->size) {
    case 8: to_diagonals(*skew, 8); break;
    case 4: to_diagonals(*skew, 4); break;
    case 2: to_diagonals(*skew, 2); break;
    default: to_diagonals(*skew, 1);
    }
}

HW_INLINE void gather_line(char *line, const char *from, hw_index step, int size, bool stream)
{
    for (int byte = 0; byte < HWI_LINE; byte += sizeof(pair), from += sizeof(pair) / size * step) {
        int64_t wide[2];
        int32_t narrow[4];
        for (int lane = 0; lane < 16 / size; lane++)
            memcpy(size == 8 ? (void *)&wide[lane] : &narrow[lane], from + lane * step, size);
        const pair cells =
            size == 8 ? (pair){wide[0], wide[1]} : (pair)(quad){narrow[0], narrow[1], narrow[2], narrow[3]};
#ifdef __x86_64__
        if (stream) {
            _mm_stream_si128((__m128i *)(line + byte), (__m128i)cells);
            continue;
        }
#endif
        (void)stream; /* AArch64's cores notice by themselves that whole lines are being written */
        *(pair *)(line + byte) = cells;
    }
}

/* The last diagonal, up to `d`, on which row i starts a cache line. */
HW_INLINE hw_index line_start(const hwi_skew *s, int size, hw_index i, hw_index d)
{
    return d - (hw_index)((uintptr_t)in_rows(s, size, i, d) % HWI_LINE / size);
}

HW_INLINE void to_rows(hwi_skew s, int size, bool stream)
{
    const hw_index carried = hwi_skew_carried(size), top = hwi_max(s.top, s.first - s.width + 1),
                   bottom = hwi_min(s.bottom, s.last);
    for (hw_index i = top; i < bottom; i++) {
        if (carried == 0) {
            copy_singly(&s, size, true, i, s.first, s.last);
            continue;
        }
        const bool ends = i + s.width <= s.last;
        const hw_index lines_end = line_start(&s, size, i, ends ? i + s.width : s.last);
        hw_index d = line_start(&s, size, i, hwi_max(s.first, i));
        if (d < i && d < lines_end) {
            d += carried + 1;
            copy_singly(&s, size, true, i, i, d);
        }
        for (; d < lines_end; d += carried + 1)
            gather_line(in_rows(&s, size, i, d), in_diagonals(&s, size, i, d), s.diagonal_step, size, stream);
        if (ends) copy_singly(&s, size, true, i, d, s.last);
    }
    for (hw_index back = carried; back > 0 && top < bottom; back--)
        memcpy(in_diagonals(&s, size, top, s.first - back), in_diagonals(&s, size, top, s.last - back),
               (bottom - top) * size);
}

void hwi_skew_to_rows(const hwi_skew *skew, bool stream)
{
    switch (skew->size) {
    case 8: stream ? to_rows(*skew, 8, true) : to_rows(*skew, 8, false); break;
    case 4: to_rows(*skew, 4, stream); break;
    case 2: to_rows(*skew, 2, false); break;
    default: to_rows(*skew, 1, false);
    }
}

void hwi_skew_finish_streaming(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}
