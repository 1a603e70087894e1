/* A table's ranges and moments over any interval, from a segment tree over blocks of its pieces. */
#include "expression/table.h"

#include <stdlib.h>

enum { BLOCK_PIECES = 16, MOST_WINDOWS = 256 };

typedef struct {
    const hwi_table *table;
    bool with_moments;
    hwi_table_summary summary;
} query;

static query begin(const hwi_table *table, hwi_interval arguments, bool with_moments)
{
    const hwi_interval nothing = {INFINITY, -INFINITY};
    return (query){table,
                   with_moments && arguments.lo < arguments.hi,
                   {.arguments = arguments, .value = nothing, .slope = nothing}};
}

/* The whole's s is share * the part's + centre. Its powers are expanded by the binomial theorem. */
static void add_moments(hwi_table_summary *whole, const hwi_table_summary *part)
{
    const hwi_interval all = whole->arguments, own = part->arguments;
    const double share = hwi_width(own) / hwi_width(all);
    const double centre = ((own.lo - all.lo) - (all.hi - own.hi)) / hwi_width(all);
    double moments[HWI_MOMENTS], scale = share;
    for (int k = 0; k < HWI_MOMENTS; k++) {
        moments[k] = scale * part->moments[k];
        scale *= share;
    }
    for (int done = 0; done < HWI_MOMENTS; done++) {
        whole->moments[done] += moments[done];
        for (int k = HWI_MOMENTS - 1; k > done; k--) moments[k] += centre * moments[k - 1];
    }
}

static void add_part(query *self, const hwi_table_summary *part)
{
    hwi_table_summary *whole = &self->summary;
    whole->value = hwi_hull(whole->value, part->value);
    whole->slope = hwi_hull(whole->slope, part->slope);
    whole->widest = hwi_greater(whole->widest, part->widest);
    whole->jumps |= part->jumps;
    if (self->with_moments) add_moments(whole, part);
}

/* `is_entered` if the piece's start counts, with any jump there. */
static void add_piece(query *self, int number, hwi_interval arguments, double end_value, bool is_entered)
{
    const hwi_table_piece *piece = &self->table->pieces[number];
    const double value = hwi_table_piece_value(piece, arguments.lo);
    const double mean = value / 2 + end_value / 2, rise = end_value / 2 - value / 2;
    add_part(self, &(hwi_table_summary){arguments,
                                        hwi_between(value, end_value),
                                        {piece->slope, piece->slope},
                                        hwi_width(arguments),
                                        is_entered && piece[-1].end_value != piece->value,
                                        {mean, rise * (1.0 / 3), mean * (1.0 / 3), rise * (1.0 / 5)}});
}

/* The endless pieces count as their starts alone. */
static hwi_interval arguments_of(const hwi_table *table, int64_t first, int64_t beyond)
{
    const int last = table->count - 1;
    return (hwi_interval){table->pieces[hwi_min(first, last)].start, table->pieces[hwi_min(beyond, last)].start};
}

static void add_pieces(query *self, int first, int beyond)
{
    const hwi_table *table = self->table;
    for (int number = first; number < beyond; number++)
        add_piece(self, number, arguments_of(table, number, number + 1), table->pieces[number].end_value, number > 0);
}

bool hwi_table_build_tree(hwi_table *table)
{
    for (table->leaves = 1; table->leaves * BLOCK_PIECES < table->count;) table->leaves *= 2;
    if (!(table->tree = calloc(2 * (size_t)table->leaves, sizeof *table->tree))) return false;
    for (int level = table->leaves, pieces = BLOCK_PIECES; level > 0; level /= 2, pieces *= 2)
        for (int node = level, first = 0; node < 2 * level; node++, first += pieces) {
            query self = begin(table, arguments_of(table, first, first + pieces), true);
            if (level == table->leaves) add_pieces(&self, first, (int)hwi_min(first + pieces, table->count));
            for (int side = 0; side < 2 && level < table->leaves; side++)
                add_part(&self, &table->tree[2 * node + side]);
            table->tree[node] = self.summary;
        }
    return true;
}

static void add_whole_pieces(query *self, int first, int beyond)
{
    const hwi_table *table = self->table;
    int low = (first + BLOCK_PIECES - 1) / BLOCK_PIECES, high = beyond / BLOCK_PIECES;
    if (low >= high) return add_pieces(self, first, beyond);
    add_pieces(self, first, low * BLOCK_PIECES);
    add_pieces(self, high * BLOCK_PIECES, beyond);
    for (low += table->leaves, high += table->leaves; low < high; low /= 2, high /= 2) {
        if (low % 2) add_part(self, &table->tree[low++]);
        if (high % 2) add_part(self, &table->tree[--high]);
    }
}

hwi_table_summary hwi_table_summarise(const hwi_table *table, hwi_interval arguments, bool with_moments)
{
    const int first = hwi_table_find(table, arguments.lo), last = hwi_table_find(table, arguments.hi);
    const hwi_table_piece *pieces = table->pieces;
    query self = begin(table, arguments, with_moments);
    if (first < last) {
        add_piece(&self, first, (hwi_interval){arguments.lo, pieces[first + 1].start}, pieces[first].end_value, false);
        add_whole_pieces(&self, first + 1, last);
        arguments.lo = pieces[last].start;
    }
    add_piece(&self, last, arguments, hwi_table_piece_value(&pieces[last], arguments.hi), first < last);
    return self.summary;
}

/* Each window overlaps the next by the distance, so one of them holds any two arguments that are so far apart. */
double hwi_table_greatest_change(const hwi_table *table, hwi_interval arguments, double distance)
{
    const double windows = (double)hwi_clamp(hwi_table_crossings(table, arguments) / 4, 1, MOST_WINDOWS);
    const double width = hwi_width(arguments), stride = hwi_greater(distance / 2, width / windows);
    if (!(stride + distance < width)) return hwi_width(hwi_table_summarise(table, arguments, false).value);
    double most = 0;
    for (int window = 0; window * stride + distance < width; window++) {
        const hwi_interval part = {arguments.lo + window * stride,
                                   hwi_lesser(arguments.lo + (window + 1) * stride + distance, arguments.hi)};
        most = hwi_greater(hwi_width(hwi_table_summarise(table, part, false).value), most);
    }
    return most;
}
