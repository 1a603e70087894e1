/* Seeded random recurrences from text against the serial loop. */
#include "../support.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_REFERENCES = 5, MODULUS = 101, FAR = 1000000 };

typedef enum { ANY_OFFSETS, EARLIER_CELLS, NEAREST_EARLIER, LINE, SHORTEST_PATHS, KINDS } case_kind;

/* Sides and offsets go in the order i, j, k. */
typedef struct {
    case_kind kind;
    int dimensions, count;
    hw_index sides[3], offsets[MOST_REFERENCES][3], first_sweep;
    bool has_map, has_letters, all_directions;
    hw_type type;
    hw_recurrence_wave_desc desc;
    char text[1024], *letters;
    int32_t *expected;
} text_case;

static int map_at(hw_index i, hw_index j, hw_index k)
{
    return (int)((i * 5 + j * j + 3 * k) % 7);
}

static double map_value(void *context, const hw_index at[3])
{
    return ((const text_case *)context)->dimensions == 3 ? map_at(at[2], at[1], at[0]) : map_at(at[1], at[0], 0);
}

static hw_status read_map(void *context, int map, hw_field *field)
{
    assert_int_equal(map, 1);
    hw_field_fill(field, map_value, context);
    return HW_OK;
}

static void write_text(text_case *t)
{
    const bool paths = t->kind == SHORTEST_PATHS;
    FILE *text = fmemopen(t->text, sizeof t->text, "w");
    fputs(paths ? "min(cell[i,j,k]" : "(i + 2*j + 3*k", text);
    for (int n = 0; n < t->count; n++) {
        const hw_index *offset = t->offsets[n];
        fprintf(text, paths ? ", %d + " : " + %d*", 2 * n + 1);
        fprintf(text, "cell[i + %" PRId64 ", j + %" PRId64 ", k + %" PRId64 "]", offset[0], offset[1], offset[2]);
        if (t->has_map) fputs(" + m", text);
    }
    if (t->has_letters) fputs(" + (a[i] == a[j]) + a[j]", text);
    fputs(paths ? ")" : ") % modulus", text);
    fclose(text);
}

static int32_t *expected_at(const text_case *t, const hw_index at[3], const hw_index offset[3])
{
    return t->expected + ((at[0] + offset[0]) * t->sides[1] + at[1] + offset[1]) * t->sides[2] + at[2] + offset[2];
}

static const hw_index here[3];

static bool is_computed(const text_case *t, const hw_index at[3])
{
    for (int place = 0; place < 3 * t->count; place++) {
        const hw_index index = at[place % 3] + t->offsets[place / 3][place % 3];
        if (index < 0 || index >= t->sides[place % 3]) return false;
    }
    return !t->has_letters || (at[0] > 0 && at[1] > 0);
}

static int32_t serial_cell(const text_case *t, const hw_index at[3])
{
    const bool paths = t->kind == SHORTEST_PATHS;
    int32_t value = paths ? *expected_at(t, at, here) : (int32_t)(at[0] + 2 * at[1] + 3 * at[2]);
    for (int n = 0; n < t->count; n++) {
        const int32_t near = *expected_at(t, at, t->offsets[n]), map = t->has_map ? map_at(at[0], at[1], at[2]) : 0;
        if (!paths) value += (2 * n + 1) * near + map;
        if (paths && 2 * n + 1 + near + map < value) value = 2 * n + 1 + near + map;
    }
    if (t->has_letters) value += (t->letters[at[0] - 1] == t->letters[at[1] - 1]) + t->letters[at[1] - 1];
    return paths ? value : value % MODULUS;
}

/* Sweep -1 is the start. Returns how many cells it changed, or -1 if it computed none. */
static hw_index serial_sweep(const text_case *t, hw_index sweep)
{
    const hw_index direction = t->all_directions && sweep >= 0 ? sweep % (1 << t->dimensions) : 0;
    hw_index changed = -1, step[3];
    for (step[0] = 0; step[0] < t->sides[0]; step[0]++)
        for (step[1] = 0; step[1] < t->sides[1]; step[1]++)
            for (step[2] = 0; step[2] < t->sides[2]; step[2]++) {
                hw_index at[3] = {step[0], step[1], step[2]};
                for (int side = 0; side < t->dimensions; side++)
                    if (direction >> (t->dimensions - 1 - side) & 1) at[side] = t->sides[side] - 1 - at[side];
                int32_t *cell = expected_at(t, at, here);
                const int32_t mixed = (int32_t)((at[0] * 7 + at[1] * 3 + at[2]) % 97);
                if (sweep < 0) *cell = t->kind == SHORTEST_PATHS && mixed != 5 ? FAR : mixed;
                if (sweep < 0 || !is_computed(t, at)) continue;
                const int32_t value = serial_cell(t, at);
                changed = (changed < 0 ? 0 : changed) + (value != *cell);
                *cell = value;
            }
    return changed;
}

static double cell_in(const hw_view *view, hw_type type, hw_index x, hw_index y, hw_index z)
{
    if (type == HW_F64) return HW_AT(*view, double, x, y, z);
    if (type == HW_F32) return HW_AT(*view, float, x, y, z);
    return type == HW_I64 ? (double)HW_AT(*view, int64_t, x, y, z) : HW_AT(*view, int32_t, x, y, z);
}

/* The ranks together must show the last row, and all of a table that is kept. */
static bool table_differs(const text_case *t, hw_wave *wave)
{
    hw_view view;
    assert_ok(hw_wave_view(wave, 0, &view));
    bool found = false;
    hw_index shown = 0;
    for (hw_index z = view.owned.lo[2]; z < view.owned.hi[2]; z++)
        for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
            for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++) {
                const hw_index *at = t->dimensions == 3 ? (hw_index[]){z, y, x} : (hw_index[]){y, x, 0};
                found |= cell_in(&view, t->type, x, y, z) != *expected_at(t, at, here);
                shown += t->desc.keep_table || at[0] == t->sides[0] - 1;
            }
    MPI_Allreduce(MPI_IN_PLACE, &shown, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return on_any_rank(found || shown != (t->desc.keep_table ? t->sides[0] : 1) * t->sides[1] * t->sides[2]);
}

static bool settles_otherwise(const text_case *t, hw_wave *wave)
{
    hw_wave_progress progress = {0};
    while (!progress.settled) assert_ok(hw_wave_settle(wave, 3, &progress));
    hw_index sweeps = 0;
    for (int unchanged = 0; unchanged < (t->all_directions ? 1 << t->dimensions : 1);)
        unchanged = serial_sweep(t, sweeps++) ? 0 : unchanged + 1;
    return sweeps != progress.sweeps || table_differs(t, wave);
}

/* In two runs, with the table's field taken between them as for a checkpoint. */
static bool sweeps_otherwise(const text_case *t, hw_wave *wave)
{
    const hw_index first = t->desc.sweeps / 3;
    assert_ok(hw_wave_run(wave, t->first_sweep, first));
    assert_ok(hw_recurrence_wave_field(wave, &(hw_field *){NULL}));
    assert_ok(hw_wave_run(wave, t->first_sweep + first, t->desc.sweeps - first));
    for (hw_index sweep = 0; sweep < t->desc.sweeps; sweep++) serial_sweep(t, t->first_sweep + sweep);
    return table_differs(t, wave);
}

static hw_status parse(text_case *t, hw_recurrence **recurrence)
{
    write_text(t);
    const hw_recurrence_desc desc = {.size = sizeof desc,
                                     .text = t->text,
                                     .start = t->kind == SHORTEST_PATHS ? "mixed != 5 ? 1e6 : mixed" : "mixed",
                                     .type = t->type,
                                     .rows = t->sides[0],
                                     .columns = t->sides[1],
                                     .layers = t->sides[2],
                                     .all_directions = t->all_directions,
                                     .sequences = &(hw_sequence){"a", t->letters, t->sides[0] + t->sides[1]},
                                     .sequence_count = 1,
                                     .maps = (const char *[]){"unused", "m", NULL},
                                     .parameters =
                                         (hw_parameter[]){{"modulus", "101"}, {"mixed", "(7*i + 3*j + k) % 97"}},
                                     .parameter_count = 2};
    return hw_recurrence_create(&desc, recurrence);
}

static bool wave_differs(text_case *t, const hw_recurrence *recurrence, uint64_t *random, const char *compile)
{
    hw_options *options;
    hw_wave *wave;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", (const char *[]){"1", "2", "3"}[random_between(random, 0, 2)]));
    assert_ok(hw_options_set(options, "isa", random_between(random, 0, 2) ? "auto" : "portable"));
    assert_ok(hw_options_set(options, "compile", compile));
    t->desc.recurrence = recurrence;
    t->desc.context = t;
    assert_ok(hw_recurrence_wave_create(MPI_COMM_WORLD, &t->desc, options, &wave));
    hw_options_destroy(options);
    const bool wrong = t->desc.settles ? settles_otherwise(t, wave) : sweeps_otherwise(t, wave);
    hw_wave_destroy(wave);
    return wrong;
}

static void check(text_case *t, uint64_t *random, const char *compile)
{
    t->letters = malloc(t->sides[0] + t->sides[1]);
    for (hw_index at = 0; at < t->sides[0] + t->sides[1]; at++) t->letters[at] = "ACGT"[random_between(random, 0, 3)];
    t->expected = malloc(t->sides[0] * t->sides[1] * t->sides[2] * sizeof *t->expected);
    serial_sweep(t, -1);
    hw_recurrence *recurrence;
    const hw_status status = parse(t, &recurrence);
    if (status != HW_OK) assert_refused(status, HW_ERR_ARGUMENT, "no cell has all its references");
    const bool wrong = status == HW_OK ? wave_differs(t, recurrence, random, compile) : serial_sweep(t, 0) >= 0;
    hw_recurrence_destroy(recurrence);
    free(t->letters);
    free(t->expected);
    if (wrong)
        fail_msg("%s on %" PRId64 " x %" PRId64 " x %" PRId64 ", type %d, all directions %d, %" PRId64
                 " sweeps, schedule %" PRId64 ", block %" PRId64 ", keep %" PRId64,
                 t->text, t->sides[0], t->sides[1], t->sides[2], t->type, t->all_directions, t->desc.sweeps,
                 t->desc.schedule, t->desc.block, t->desc.keep_table);
}

static void draw_offsets(text_case *t, uint64_t *random)
{
    static const hw_index nearest[3][3] = {{0, -1}, {-1, 0}, {-1, -1}}, line[3][3] = {{0, 1}, {0, -1}, {0, 0}};
    if (t->kind == NEAREST_EARLIER || t->kind == LINE) {
        t->count = (int)random_between(random, 2, 3);
        memcpy(t->offsets, t->kind == LINE ? line : nearest, sizeof line);
        return;
    }
    t->count = (int)random_between(random, 1, MOST_REFERENCES);
    for (hw_index(*offset)[3] = t->offsets; offset < t->offsets + t->count; offset++) {
        hw_index leading = 0;
        for (int side = 0; side < t->dimensions; side++) {
            const hw_index reach = random_between(random, 0, 11) ? random_between(random, 0, 2) : t->sides[side] / 3;
            (*offset)[side] = random_between(random, -reach, reach);
            if (!leading) leading = (*offset)[side];
        }
        for (int side = 0; side < 3 && t->kind == EARLIER_CELLS && leading > 0; side++) (*offset)[side] *= -1;
    }
}

static text_case draw(uint64_t *random, case_kind kind, const hw_index least[3], const hw_index most[3])
{
    text_case t = {.kind = kind, .type = (hw_type)random_between(random, HW_F64, HW_I64)};
    for (int side = 0; side < 3; side++) t.sides[side] = random_between(random, least[side], most[side]);
    if (kind == NEAREST_EARLIER || kind == LINE) t.sides[2] = 1;
    t.dimensions = t.sides[2] > 1 ? 3 : 2;
    t.desc = (hw_recurrence_wave_desc){.size = sizeof t.desc,
                                       .sweeps = random_between(random, 0, 1) ? 1 : random_between(random, 2, 9),
                                       .settles = kind == SHORTEST_PATHS,
                                       .keep_table = random_between(random, 0, 1),
                                       .schedule = random_between(random, 0, 7) % 5,
                                       .block = (hw_index[]){0, 1, 3, 17, 40, 1000}[random_between(random, 0, 5)],
                                       .read_map = read_map};
    if (kind == LINE) t.desc.sweeps = t.sides[0], t.sides[0] = 1;
    t.has_letters = kind != LINE && kind != SHORTEST_PATHS && random_between(random, 0, 1);
    t.has_map = (kind == ANY_OFFSETS || kind == SHORTEST_PATHS) && random_between(random, 0, 1);
    t.all_directions = (kind == ANY_OFFSETS || kind == SHORTEST_PATHS) && random_between(random, 0, 1);
    draw_offsets(&t, random);
    return t;
}

static void check_shapes(const hw_index least[3], const hw_index most[3], int count, const char *compile)
{
    uint64_t random = (uint64_t)(most[0] + 1000 * world_size());
    for (int number = 0; number < count; number++) {
        text_case t = draw(&random, (case_kind)(number % KINDS), least, most);
        check(&t, &random, compile);
    }
}

static void interpreted_matches_serial_loop(void **state)
{
    (void)state;
    check_shapes((hw_index[]){1, 1, 1}, (hw_index[]){9, 9, 4}, 100, "never");
    check_shapes((hw_index[]){20, 20, 1}, (hw_index[]){90, 130, 1}, 40, "never");
    check_shapes((hw_index[]){3, 10, 10}, (hw_index[]){10, 30, 40}, 20, "never");
}

static void compiled_matches_serial_loop(void **state)
{
    (void)state;
    check_shapes((hw_index[]){40, 40, 1}, (hw_index[]){200, 600, 1}, 10, "always");
    check_shapes((hw_index[]){4, 20, 20}, (hw_index[]){12, 80, 60}, 5, "always");
}

/* A window holds some megabytes for each worker. */
static void tables_that_are_not_kept_pass_through_windows(void **state)
{
    (void)state;
    static const hw_index shapes[][3] = {{5200, 700, 1}, {5200, 700, 1}, {700, 80, 70}, {700, 80, 70}};
    static const hw_index offsets[][3][3] = {{{0, -1}, {-1, 1}, {-2, -2}},
                                             {{0, -2}, {-3, 0}, {1, 1}},
                                             {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}},
                                             {{0, 0, -1}, {-1, 1, 1}, {-2, 0, 0}}};
    uint64_t random = (uint64_t)world_size();
    for (int number = 0; number < 4; number++) {
        text_case t = draw(&random, EARLIER_CELLS, shapes[number], shapes[number]);
        memcpy(t.offsets, offsets[number], sizeof offsets[number]);
        t.count = 3;
        t.type = HW_I64;
        t.desc = (hw_recurrence_wave_desc){
            .size = sizeof t.desc, .sweeps = 1 + number / 3, .schedule = number == 2 ? HW_WAVE_SERIAL : HW_WAVE_COARSE};
        check(&t, &random, "always");
    }
}

/* A window moves down the table, and would give this sweep's rows the wrong neighbours. */
static void a_single_falling_sweep_is_right_without_keeping_the_table(void **state)
{
    (void)state;
    uint64_t random = (uint64_t)world_size();
    text_case t = {.kind = ANY_OFFSETS,
                   .dimensions = 2,
                   .count = 3,
                   .sides = {5200, 700, 1},
                   .offsets = {{0, -1}, {-1, 0}, {-2, 1}},
                   .first_sweep = HW_FALLING_Y,
                   .all_directions = true,
                   .type = HW_I64,
                   .desc = {.size = sizeof t.desc, .sweeps = 1}};
    check(&t, &random, "always");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interpreted_matches_serial_loop),
        cmocka_unit_test(compiled_matches_serial_loop),
        cmocka_unit_test(tables_that_are_not_kept_pass_through_windows),
        cmocka_unit_test(a_single_falling_sweep_is_right_without_keeping_the_table),
    };
    return run_on_ranks("recurrences from text", tests, sizeof tests / sizeof *tests);
}
