/* The body of transpose.c, which includes it once for each instruction set, after defining the macros that it ends by
 * undefining. */
#ifdef BYTES

typedef int32_t NAME(words) __attribute__((vector_size(BYTES), aligned(1), may_alias));
typedef int64_t NAME(pairs) __attribute__((vector_size(BYTES), aligned(1), may_alias));
typedef float NAME(floats) __attribute__((vector_size(BYTES)));
typedef double NAME(doubles) __attribute__((vector_size(BYTES)));

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name
#define EACH_LANE(lane, count) _Pragma("GCC unroll 16") for (int lane = 0; (lane) < (count); (lane)++)

/* Interleaving the two halves of a square, once for each bit of its side, transposes it. */
TARGET HW_INLINE void NAME(transpose)(NAME(words) square[BYTES / 4], int size)
{
    const int half = BYTES / size / 2;
    _Pragma("GCC unroll 4") for (int round = 0; round <= __builtin_ctz(half); round++)
    {
        NAME(words) zipped[BYTES / 4];
        EACH_LANE(at, half)
        {
            const NAME(words) a = square[at], b = square[at + half];
            const NAME(pairs) wide_a = (NAME(pairs))a, wide_b = (NAME(pairs))b;
            zipped[2 * at] = size == 8 ? (NAME(words))__builtin_shufflevector(wide_a, wide_b, ZIP_PAIRS(0))
                                       : (NAME(words))__builtin_shufflevector(a, b, ZIP_WORDS(0));
            zipped[2 * at + 1] = size == 8 ? (NAME(words))__builtin_shufflevector(wide_a, wide_b, ZIP_PAIRS(BYTES / 16))
                                           : (NAME(words))__builtin_shufflevector(a, b, ZIP_WORDS(BYTES / 8));
        }
        EACH_LANE(at, 2 * half) square[at] = zipped[at];
    }
}

/* Some rows on one vector's diagonals from `first`. */
typedef struct {
    hw_index first;
    char *row, *diagonal; /* the first row's vector, and that of the diagonal of its lane 0 */
    hw_index row_step, diagonal_step, prefetch;
} NAME(square);

TARGET HW_INLINE NAME(square) NAME(square_at)(const hwi_transposition *job, int size, hw_index top, hw_index first)
{
    const hw_index lane_0 = job->falling ? first + BYTES / size - 1 : first;
    return (NAME(square)){first,
                          job->rows + top * job->row_step + lane_0 * (job->falling ? -size : size),
                          job->diagonals + (lane_0 - job->first) * job->diagonal_step + top * size,
                          job->row_step,
                          job->falling ? -job->diagonal_step : job->diagonal_step,
                          job->falling ? -PREFETCH_BYTES : PREFETCH_BYTES};
}

TARGET HW_INLINE void NAME(move_on)(const hwi_transposition *job, int size, int bytes, NAME(square) * at)
{
    at->first += bytes / size;
    at->row += job->falling ? -bytes : bytes;
    at->diagonal += bytes / size * job->diagonal_step;
}

/* The words that a row of a square has in the slice. */
TARGET HW_INLINE void NAME(words_of)(const hwi_transposition *job, int size, hw_index first, hw_index begin,
                                     hw_index end, int *lo, int *hi)
{
    const int side = BYTES / size;
    const int from = (int)hwi_clamp(begin - first, 0, side), to = (int)hwi_clamp(end - first, from, side);
    *lo = (job->falling ? side - to : from) * size / 4;
    *hi = (job->falling ? side - from : to) * size / 4;
}

TARGET HW_INLINE void NAME(load_square)(const hwi_transposition *job, int size, NAME(square) at, const hw_index *begins,
                                        const hw_index *ends, bool prefetches)
{
    NAME(words) square[BYTES / 4];
    EACH_LANE(lane, BYTES / size)
    {
        const char *from = advance(&at.row, at.row_step);
        if (prefetches) __builtin_prefetch(from + at.prefetch, 0, 3);
        if (!begins) {
            square[lane] = *(const NAME(words) *)from;
            continue;
        }
        int lo, hi;
        NAME(words_of)(job, size, at.first, begins[lane], ends[lane], &lo, &hi);
        LOAD_WORDS(square[lane], from, lo, hi);
    }
    NAME(transpose)(square, size);
    EACH_LANE(lane, BYTES / size) * (NAME(words) *)advance(&at.diagonal, at.diagonal_step) = square[lane];
}

/* `seen` gathers the bits that change, and the lanes that are NaN: only that differs from itself. */
TARGET HW_INLINE void NAME(note)(NAME(words) old, NAME(words) cells, int size, NAME(words) seen[2])
{
    const NAME(words) same = cells;
    seen[0] |= old ^ cells;
    seen[1] |= size == 8 ? (NAME(words))((NAME(doubles))cells != (NAME(doubles))same)
                         : (NAME(words))((NAME(floats))cells != (NAME(floats))same);
}

TARGET HW_INLINE void NAME(store_square)(const hwi_transposition *job, int size, NAME(square) at,
                                         const hw_index *begins, const hw_index *ends, NAME(words) seen[2])
{
    NAME(words) square[BYTES / 4];
    EACH_LANE(lane, BYTES / size) square[lane] = *(const NAME(words) *)advance(&at.diagonal, at.diagonal_step);
    NAME(transpose)(square, size);
    EACH_LANE(lane, BYTES / size)
    {
        char *to = advance(&at.row, at.row_step);
        NAME(words) old = {0}, cells = square[lane];
        if (begins) {
            int lo, hi;
            NAME(words_of)(job, size, at.first, begins[lane], ends[lane], &lo, &hi);
            if (seen) LOAD_WORDS(old, to, lo, hi);
            STORE_WORDS(to, cells, lo, hi);
            if (seen) LOAD_WORDS(cells, (char *)&(NAME(words)[]){square[lane]}, lo, hi);
        } else {
            if (seen) old = *(const NAME(words) *)to;
            *(NAME(words) *)to = cells;
        }
        if (seen) NAME(note)(old, cells, size, seen);
    }
}

#if BYTES == 16
TARGET HW_INLINE void NAME(copy_singly)(const hwi_transposition *job, int size, NAME(square) at, const hw_index *begins,
                                        const hw_index *ends, bool stores, NAME(words) seen[2])
{
    const hw_index side = HWI_LINE / size, along = job->falling ? -size : size;
    const hw_index lane_0 = job->falling ? at.first + BYTES / size - 1 : at.first;
    for (hw_index row = 0; row < side; row++)
        for (hw_index diagonal = hwi_max(begins[row], at.first); diagonal < hwi_min(ends[row], at.first + side);
             diagonal++) {
            char *in_row = at.row + row * at.row_step + (diagonal - lane_0) * along;
            char *in_diagonal = at.diagonal + row * size + (diagonal - lane_0) * job->diagonal_step;
            NAME(words) old = {0}, cell = {0};
            if (seen) {
                memcpy(&old, in_row, size);
                memcpy(&cell, in_diagonal, size);
                NAME(note)(old, cell, size, seen);
            }
            memcpy(stores ? in_row : in_diagonal, stores ? in_diagonal : in_row, size);
        }
}
#endif

/* A large square has a cache line for its side, whatever the vectors, which spreads the cost of finding it. */
TARGET HW_INLINE void NAME(copy_large)(const hwi_transposition *job, int size, NAME(square) at, const hw_index *begins,
                                       const hw_index *ends, bool stores, NAME(words) seen[2])
{
#if BYTES == 16
    if (begins) return NAME(copy_singly)(job, size, at, begins, ends, stores, seen);
#endif
    const int side = BYTES / size;
    for (int top = 0; top < HWI_LINE / size; top += side, at.row += side * at.row_step, at.diagonal += BYTES) {
        const hw_index *own_begins = begins ? begins + top : NULL, *own_ends = begins ? ends + top : NULL;
        NAME(square) part = at;
        EACH_LANE(across, HWI_LINE / BYTES)
        {
            stores ? NAME(store_square)(job, size, part, own_begins, own_ends, seen)
                   : NAME(load_square)(job, size, part, own_begins, own_ends, across == 0);
            NAME(move_on)(job, size, BYTES, &part);
        }
    }
}

/* The squares of the rows from `top`, of which those inside the slice need no masks. */
TARGET HW_INLINE void NAME(copy_rows)(const hwi_transposition *job, int size, hw_index top, bool stores,
                                      NAME(words) seen[2])
{
    const int side = HWI_LINE / size;
    const hw_index first_row = hwi_max(top, job->top), last_row = hwi_min(top + side, job->bottom) - 1;
    const hw_index end = row_end(job, last_row);
    NAME(square) at = NAME(square_at)(job, size, top, job->first + ((row_begin(job, first_row) - job->first) & -side));
    if (!stores && job->may_overread) {
        const hw_index turn = job->slice.east + job->slope * top - PREFETCH_BYTES / size,
                       further = at.prefetch + job->next_band;
        for (; at.first < end; NAME(move_on)(job, size, HWI_LINE, &at)) {
            if (at.first >= turn) at.prefetch = further;
            NAME(copy_large)(job, size, at, NULL, NULL, false, NULL);
        }
        return;
    }
    const hw_index inner_begin = row_begin(job, last_row);
    const hw_index inner_end = last_row - first_row + 1 == side ? row_end(job, first_row) : job->first;
    hw_index begins[HWI_LINE / 4], ends[HWI_LINE / 4];
    for (bool has_rows = false; at.first < end; NAME(move_on)(job, size, HWI_LINE, &at)) {
        if (at.first >= inner_begin && at.first + side <= inner_end) {
            NAME(copy_large)(job, size, at, NULL, NULL, stores, seen);
            continue;
        }
        for (hw_index row = top; !has_rows && row < top + side; row++) {
            begins[row - top] = row_begin(job, row);
            ends[row - top] = row >= first_row && row <= last_row ? row_end(job, row) : job->first;
        }
        has_rows = true;
        NAME(copy_large)(job, size, at, begins, ends, stores, seen);
    }
}

TARGET HW_INLINE void NAME(load)(const hwi_transposition *job, int size)
{
    const int side = HWI_LINE / size;
    for (hw_index top = job->top & -side; top < job->bottom; top += side) {
        const hw_index lo = hwi_max(top, job->top), hi = hwi_min(top + side, job->bottom);
        if (4 * (hi - lo) > side)
            NAME(copy_rows)(job, size, top, false, NULL);
        else
            for (hw_index row = lo; row < hi; row++) row_to_diagonals(job, size, row);
    }
}

TARGET HW_INLINE void NAME(store)(const hwi_transposition *job, int size, NAME(words) seen[2])
{
    for (hw_index top = job->top & -(HWI_LINE / size); top < job->bottom; top += HWI_LINE / size)
        NAME(copy_rows)(job, size, top, true, seen);
}

TARGET static void NAME(to_diagonals)(const hwi_transposition *given)
{
    const hwi_transposition job = *given;
    hw_type_size(job.type) == 8 ? NAME(load)(&job, 8) : NAME(load)(&job, 4);
}

TARGET static void NAME(to_rows)(const hwi_transposition *given)
{
    const hwi_transposition job = *given;
    const bool wide = hw_type_size(job.type) == 8;
    if (!job.changes) return wide ? NAME(store)(&job, 8, NULL) : NAME(store)(&job, 4, NULL);
    NAME(words) seen[2] = {{0}};
    wide ? NAME(store)(&job, 8, seen) : NAME(store)(&job, 4, seen);
    int32_t changed = 0, is_nan = 0;
    for (int word = 0; word < BYTES / 4; word++) changed |= seen[0][word], is_nan |= seen[1][word];
    if (changed) *job.changes |= HWI_CHANGED;
    if (is_nan && (job.type == HW_F64 || job.type == HW_F32)) *job.changes |= HWI_MADE_NAN;
}

static const hwi_transposer NAME(transposer) = {BYTES, NAME(to_diagonals), NAME(to_rows)};

#undef EACH_LANE
#undef NAME
#undef TARGET
#undef BYTES
#undef ZIP_WORDS
#undef ZIP_PAIRS
#undef LOAD_WORDS
#undef STORE_WORDS
#endif
