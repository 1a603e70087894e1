/* Thinning of seeded random streams, against the whole stream. */
#include "program/run/thinning.h"

#include "../framework/support.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 3000, MOST_VALUES = 9 };

/* A sample's time is its number. */
typedef struct {
    hw_index samples, values, slots, rows;
    double table[MOST_SAMPLES * (MOST_VALUES + 1)];
    hw_index kept[MOST_SAMPLES], kept_count;
} stream;

static const double *sample_of(const stream *self, hw_index number)
{
    return self->table + number * (self->values + 1);
}

static void keep(void *context, const double *row)
{
    stream *self = context;
    assert_true(self->kept_count < self->rows);
    assert_true(self->kept_count == 0 || row[0] > (double)self->kept[self->kept_count - 1]);
    assert_memory_equal(row, sample_of(self, (hw_index)row[0]), (self->values + 1) * sizeof *row);
    self->kept[self->kept_count++] = (hw_index)row[0];
}

/* Noise, waves, ramps and constants, some of which start as NaN. */
static void draw(stream *self, uint64_t *dice)
{
    self->values = random_between(dice, 1, MOST_VALUES);
    self->slots = random_between(dice, 0, 1) ? 2 * self->values + 1 : random_between(dice, 3, 2 * self->values + 1);
    self->rows = self->slots + random_between(dice, 1, random_between(dice, 0, 1) ? 4 : 300);
    self->samples = self->rows + random_between(dice, 0, random_between(dice, 0, 1) ? 30 : MOST_SAMPLES - self->rows);
    self->kept_count = 0;
    for (hw_index column = 0; column <= self->values; column++) {
        const hw_index kind = column ? random_between(dice, 0, 3) : 0;
        const hw_index first =
            column && random_between(dice, 0, 4) == 0 ? random_between(dice, 0, self->samples - 1) : 0;
        const double rate = random_unit(dice);
        for (hw_index number = 0; number < self->samples; number++) {
            const double shapes[] = {(double)number, random_unit(dice), sin(rate * (double)number), rate};
            self->table[number * (self->values + 1) + column] = number < first ? NAN : shapes[kind];
        }
    }
}

/* The state moves to other memory between blocks, as it does in a restart. */
static thinning *thin(stream *self, hw_index longest_block, uint64_t *dice)
{
    const size_t bytes = thinning_bytes(self->values, self->slots);
    thinning *state = thinning_start(calloc(1, bytes), self->values, self->slots);
    thinning_expect(state, self->samples, self->rows);
    self->kept_count = 0;
    for (hw_index done = 0, count; done < self->samples; done += count) {
        count = random_between(dice, 1, longest_block);
        if (count > self->samples - done) count = self->samples - done;
        thinning_add(state, sample_of(self, done), count, keep, self);
        thinning *moved = memcpy(malloc(bytes), state, bytes);
        free(state);
        state = moved;
    }
    return state;
}

static void check_extremes(const stream *self, const thinning *state, hw_index value)
{
    double all[2] = {INFINITY, -INFINITY}, kept[2] = {INFINITY, -INFINITY}, reported[2];
    for (hw_index number = 0, row = 0; number < self->samples; number++) {
        const double reading = sample_of(self, number)[1 + value];
        all[0] = fmin(all[0], reading);
        all[1] = fmax(all[1], reading);
        if (self->kept[row] != number) continue;
        kept[0] = fmin(kept[0], reading);
        kept[1] = fmax(kept[1], reading);
        row++;
    }
    thinning_extremes(state, value, reported);
    assert_memory_equal(reported, all, sizeof all);
    if (self->slots > 2 * self->values) assert_memory_equal(kept, all, sizeof all);
}

static void exactly_the_rows_asked_for_are_kept_with_both_ends_and_the_extremes(void **unused)
{
    (void)unused;
    static stream drawn;
    static hw_index first_choice[MOST_SAMPLES];
    uint64_t dice = 12;
    for (int trial = 0; trial < 1500; trial++) {
        draw(&drawn, &dice);
        thinning *state = thin(&drawn, MOST_SAMPLES, &dice);
        assert_int_equal(drawn.kept_count, drawn.rows);
        assert_int_equal(drawn.kept[0], 0);
        assert_int_equal(drawn.kept[drawn.rows - 1], drawn.samples - 1);
        for (hw_index value = 0; value < drawn.values; value++) check_extremes(&drawn, state, value);
        free(state);
        memcpy(first_choice, drawn.kept, sizeof first_choice);
        free(thin(&drawn, 40, &dice));
        assert_memory_equal(first_choice, drawn.kept, drawn.rows * sizeof *first_choice);
    }
}

/* Every value is noise, and one has a spike. */
static void too_few_slots_give_up_local_extremes_before_a_record(void **unused)
{
    (void)unused;
    static stream drawn = {.samples = MOST_SAMPLES, .values = MOST_VALUES, .slots = 3, .rows = 100};
    uint64_t dice = 5;
    for (hw_index cell = 0; cell < drawn.samples * (MOST_VALUES + 1); cell++) {
        const hw_index number = cell / (MOST_VALUES + 1);
        const double reading = number < 2 ? (double)number : random_unit(&dice);
        drawn.table[cell] = cell % (MOST_VALUES + 1) ? reading : (double)number;
    }
    for (hw_index spike = 1500; spike < 1600; spike++) {
        double *reading = &drawn.table[spike * (MOST_VALUES + 1) + MOST_VALUES];
        *reading = 2;
        free(thin(&drawn, MOST_SAMPLES, &dice));
        *reading = 0.5;
        hw_index row = 0;
        while (drawn.kept[row] < spike) row++;
        assert_int_equal(drawn.kept[row], spike);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_rows_asked_for_are_kept_with_both_ends_and_the_extremes),
        cmocka_unit_test(too_few_slots_give_up_local_extremes_before_a_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
