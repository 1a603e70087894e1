/* Generated code against the interpreter, tile by tile, on random updates.
 *
 * The code for each instruction set is compiled with the best that this processor has, so its arrangement of vectors is
 * tested even where its instructions are lacking. Arguments: [UPDATES [SEED]]. */
#include "../expression/numbers.h"
#include "backend/executable.h"
#include "core/memory.h"
#include "core/subnormals.h"
#include "random_update.h"

#include <malloc.h>
#include <stdlib.h>

/* The wider loops never run on AArch64, where gcc 12 can crash on their vectors. */
#ifdef __x86_64__
static const hw_isa widest = HW_ISA_AVX512;
#else
static const hw_isa widest = HW_ISA_PORTABLE;
#endif

enum { TILES = 25, STEP = 7 };

static int update_count = 8;
static uint64_t first_seed = 1;

typedef struct {
    random_update drawn;
    hwi_update update;
} test_case;

typedef struct {
    const test_case *cases;
    hw_isa isa;
} batch;

/* One compilation for all the updates: the entry returns their table. */
static char *write_batch(const void *context, hw_isa unused)
{
    (void)unused;
    const batch *self = context;
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    fputs(hwi_generated_preamble, file);
    for (int i = 0; i < update_count; i++) {
        char *function = hwi_generate_function(&self->cases[i].update, self->isa);
        fprintf(file, "static void f%d%s", i, function);
        free(function);
    }
    fputs("static void *const table[] = {", file);
    for (int i = 0; i < update_count; i++) fprintf(file, "f%d, ", i);
    fputs("};\nconst void *hw_generated(void) { return table; }\n", file);
    fclose(file);
    return text;
}

static void draw_case(uint64_t *seed, test_case *self)
{
    random_update *drawn = &self->drawn;
    draw_update(seed, drawn);
    const hwi_update_text text = {.text = drawn->text,
                                  .functions = random_functions(),
                                  .function_count = FUNCTIONS,
                                  .dimensions = drawn->dimensions,
                                  .field_names = drawn->names,
                                  .scalar_names = (const char *[]){"p", "q"},
                                  .types = drawn->types,
                                  .field_count = drawn->field_count,
                                  .scalar_count = 2,
                                  .readable_count = drawn->field_count,
                                  .flush_subnormals = drawn->flags};
    if (hwi_update_parse(&text, &self->update) != HW_OK) fail_msg("%s: %s", drawn->text, hw_error_message());
}

/* Each field before and after a stage, in arrays that end with the last cell that the tile may read. */
typedef struct {
    char *before[MOST_FIELDS], *after[MOST_FIELDS];
    hw_index cells, corner;
} arrays;

static hw_tile draw_tile(uint64_t *seed, int dimensions, arrays *sizes)
{
    const hw_index widest[] = {4, 20, 70, dimensions == 3 ? 70 : 1100}, most[3] = {widest[random_bits(seed) % 4], 9, 5};
    hw_tile tile = {.step = STEP};
    *sizes = (arrays){.cells = 1};
    const bool rows_align = random_between(seed, 0, 1);
    for (int axis = 0; axis < 3; axis++) {
        const hw_index ghosts = axis < dimensions ? RADIUS : 0,
                       width = ghosts ? random_between(seed, 1, most[axis]) : 1;
        tile.box.lo[axis] = ghosts ? random_between(seed, 0, 5) : 0;
        tile.box.hi[axis] = tile.box.lo[axis] + width;
        if (axis == 1 && rows_align) sizes->cells = hwi_round_up(sizes->cells, 16);
        tile.stride[axis] = sizes->cells;
        sizes->corner += ghosts * sizes->cells;
        sizes->cells *= width + 2 * ghosts;
    }
    const hw_index misalignment = random_between(seed, 0, 15);
    sizes->corner += misalignment;
    sizes->cells += misalignment;
    return tile;
}

static bool is_read_aside(const hwi_update *update, int field)
{
    for (const hwi_argument *input = update->inputs; input < update->inputs + update->input_count; input++)
        if (input->field == field) return input->radii[0] + input->radii[1] + input->radii[2] > 0;
    return false;
}

/* Where it may, the update works in place. */
static void run_on_fresh_arrays(const test_case *self, const hwi_executable *executable, uint64_t seed, hw_tile tile,
                                arrays *data)
{
    const hwi_update *update = &self->update;
    for (int field = 0; field < self->drawn.field_count; field++) {
        const hw_type type = self->drawn.types[field];
        const size_t bytes = data->cells * hw_type_size(type);
        data->before[field] = memalign(HWI_LINE, bytes);
        for (hw_index i = 0; i < data->cells; i++) draw_cell(&seed, type, data->before[field], i);
        data->after[field] = memcpy(memalign(HWI_LINE, bytes), data->before[field], bytes);
    }
    for (int i = 0; i < update->input_count; i++) {
        const int field = update->inputs[i].field;
        tile.in[i] = (is_read_aside(update, field) ? data->before : data->after)[field] +
                     data->corner * hw_type_size(update->inputs[i].type);
    }
    for (int i = 0; i < update->output_count; i++)
        tile.out[i] = data->after[update->outputs[i].field] + data->corner * hw_type_size(update->outputs[i].type);
    const uint64_t mode = hwi_float_mode();
    hwi_float_mode_set(hwi_float_mode_flushing(mode, self->drawn.flags));
    hwi_executable_run(executable, &tile,
                       (double[]){[HWI_UNIFORM_BIT] = STEP, [HWI_UNIFORM_BIT + HWI_UNIFORM_SCALARS] = 0.3, -1.7});
    hwi_float_mode_set(mode);
}

static void compare_tile(const test_case *self, const hwi_executable *reference, const hwi_executable *generated,
                         uint64_t *seed)
{
    arrays expected;
    const hw_tile tile = draw_tile(seed, self->drawn.dimensions, &expected);
    arrays found = expected;
    run_on_fresh_arrays(self, reference, *seed, tile, &expected);
    run_on_fresh_arrays(self, generated, *seed, tile, &found);
    for (int field = 0; field < self->drawn.field_count; field++) {
        for (hw_index i = 0; i < expected.cells; i++) {
            const double right = cell_value(self->drawn.types[field], expected.after[field], i);
            const double value = cell_value(self->drawn.types[field], found.after[field], i);
            if (!same_bits(right, value))
                fail_msg("%s: field %d of type %d, flags %d, cell %d is %a, not %a", self->drawn.text, field,
                         self->drawn.types[field], self->drawn.flags, (int)(i - found.corner), value, right);
        }
        free(expected.before[field]), free(expected.after[field]), free(found.before[field]), free(found.after[field]);
    }
}

static void compare_case(const test_case *self, hwi_generated_function *function, uint64_t *seed)
{
    hwi_executable generated = {.update = self->update};
    assert_ok(hwi_executable_use(&generated, hw_options_isa(NULL), function));
    const hw_isa isa = (hw_isa)random_between(seed, HW_ISA_PORTABLE, hw_options_isa(NULL));
    const hwi_executable reference = {.interpreter = hwi_tile_interpreter_create(&self->update, isa, 1)};
    for (int tile = 0; tile < TILES; tile++) compare_tile(self, &reference, &generated, seed);
    hwi_tile_interpreter_destroy(reference.interpreter);
    hwi_executable_release(&generated);
}

static void generated_code_has_the_bits_of_the_interpreter(void **unused)
{
    (void)unused;
    static const char *const isas[] = {"portable", "avx2", "avx512"};
    test_case *cases = calloc(update_count, sizeof *cases);
    hw_options *options;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "compile", "always"));
    uint64_t seed = first_seed;
    for (hw_isa isa = HW_ISA_PORTABLE; isa <= widest; isa++) {
        for (int i = 0; i < update_count; i++) draw_case(&seed, &cases[i]);
        if (isa <= hw_options_isa(NULL)) assert_ok(hw_options_set(options, "isa", isas[isa]));
        hwi_module *module = hwi_module_load(MPI_COMM_SELF, options, 0, write_batch, &(batch){cases, isa});
        if (!module) fail_msg("%s", hw_compiler_notice());
        hwi_generated_function *const *functions =
            ((hwi_generated_function *const *(*)(void))hwi_module_entry(module))();
        for (int i = 0; i < update_count; i++) {
            compare_case(&cases[i], functions[i], &seed);
        }
        hwi_module_unload(module);
    }
    hw_options_destroy(options);
    free(cases);
}

int main(int count, char **words)
{
    if (count > 1) update_count = (int)strtol(words[1], NULL, 10);
    if (count > 2) first_seed = strtoull(words[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(generated_code_has_the_bits_of_the_interpreter)};
    return run_on_ranks("generator", tests, sizeof tests / sizeof *tests);
}
