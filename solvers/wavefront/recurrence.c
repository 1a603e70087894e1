#include "wavefront/recurrence.h"

#include "program/allocate.h"

#include <halowave/output.h>
#include <inttypes.h>
#include <math.h>
#include <zlib.h>

enum { DEFAULT_SWEEP_LIMIT = 100000, UNREAD_LETTERS = 1 << 17 };

static const char *const side_keys[3] = {"wavefront.rows", "wavefront.columns", "wavefront.layers"};

/* By hw_type. */
static const char *const type_names[] = {"", "f64", "f32", "i32", "i64", NULL};

static hw_index *side_of(wavefront_problem *problem, int side)
{
    return side == 0 ? &problem->desc.rows : side == 1 ? &problem->desc.columns : &problem->layers;
}

static hw_status read_sweeps(wavefront_problem *problem)
{
    const run_file *file = problem->file;
    const char *limit = "wavefront.sweep_limit";
    problem->settles = run_file_is(file, "wavefront.sweeps", "until-settled");
    problem->sweeps = DEFAULT_SWEEP_LIMIT;
    if (run_file_find(file, limit)) HW_TRY(run_file_integer(file, limit, 1, LONGEST_SIDE, &problem->sweeps));
    if (problem->settles || run_file_integer(file, "wavefront.sweeps", 0, LONGEST_SIDE, &problem->sweeps) == HW_OK)
        return HW_OK;
    return run_file_error(file, "wavefront.sweeps", "must be until-settled, or a whole number from 0 to 2^40.");
}

hw_status recurrence_read(wavefront_problem *problem)
{
    const run_file *file = problem->file;
    int type = 0, directions = 0;
    if (run_file_find(file, "wavefront.type")) HW_TRY(run_file_choice(file, "wavefront.type", type_names + 1, &type));
    if (run_file_find(file, "wavefront.directions"))
        HW_TRY(
            run_file_choice(file, "wavefront.directions", (const char *const[]){"forward", "all", NULL}, &directions));
    problem->type = (hw_type)(type + 1);
    problem->all_directions = directions;
    for (int side = 0; side < 3; side++)
        if (run_file_find(file, side_keys[side]) || (side < 2 && !run_file_find(file, wavefront_sequence_keys[side])))
            HW_TRY(run_file_integer(file, side_keys[side], 1, LONGEST_SIDE, side_of(problem, side)));
    return read_sweeps(problem);
}

static hw_sequence offer_sequence(wavefront_problem *problem, int side)
{
    const sequence *read = &problem->sequences[side];
    hw_sequence offered = {(const char *[]){"a", "b", "c"}[side], read->letters, read->length};
    if (!run_file_find(problem->file, wavefront_sequence_keys[side])) return offered;
    if (!run_file_find(problem->file, side_keys[side]))
        *side_of(problem, side) = (read->letters ? read->length : UNREAD_LETTERS) + 1;
    if (!read->letters) offered.length = LONGEST_SIDE;
    return offered;
}

hw_status recurrence_parse(wavefront_problem *problem)
{
    const run_file *file = problem->file;
    hw_expression_desc names;
    HW_TRY(run_file_offer_names(file, &names));
    const char *maps[RUN_FILE_MAPS + 1] = {NULL};
    hw_sequence sequences[SEQUENCES];
    for (int map = 0; map < run_file_map_count(file); map++) maps[map] = run_file_map_name(file, map);
    for (int side = 0; side < SEQUENCES; side++) sequences[side] = offer_sequence(problem, side);
    int64_t faulty_start;
    const hw_recurrence_desc desc = {.size = sizeof desc,
                                     .text = run_file_find(file, "wavefront.recurrence"),
                                     .start = run_file_find(file, "wavefront.start"),
                                     .type = problem->type,
                                     .rows = problem->desc.rows,
                                     .columns = problem->desc.columns,
                                     .layers = problem->layers,
                                     .all_directions = problem->all_directions,
                                     .sequences = sequences,
                                     .sequence_count = SEQUENCES,
                                     .maps = maps,
                                     .parameters = names.parameters,
                                     .parameter_count = names.parameter_count,
                                     .functions = names.functions,
                                     .function_count = names.function_count,
                                     .used_parameters = problem->usage,
                                     .used_functions = problem->usage + names.parameter_count,
                                     .used_maps = problem->used_maps,
                                     .faulty_start = &faulty_start};
    const hw_status status = hw_recurrence_create(&desc, &problem->recurrence);
    run_file_note_usage(file, problem->usage);
    for (int map = 0; maps[map]; map++)
        if (problem->used_maps[map]) run_file_use_map(file, map);
    if (status != HW_ERR_ARGUMENT) return status;
    return run_file_error(file, faulty_start ? "wavefront.start" : "wavefront.recurrence", "is refused: %s",
                          hw_error_message());
}

/* Settling takes a few rounds at least, and sweeps in one direction need about as many as the table is long. */
hw_index recurrence_expected_sweeps(const wavefront_problem *problem)
{
    if (!problem->settles) return problem->sweeps;
    const bool creeps = hw_recurrence_describe(problem->recurrence)->carries_state && !problem->all_directions;
    return (hw_index)fmin((double)problem->sweeps,
                          creeps ? 10 * (double)(problem->desc.rows + problem->desc.columns) : 32);
}

/* An infinite value may stand for a wall, but NaN is a gap in the data. */
static hw_status check_map(const wavefront_problem *problem, const char *key, hw_field *field)
{
    hw_view view;
    HW_TRY(hw_field_map(field, HW_READ, &view));
    const hw_box box = view.owned;
    int64_t gaps = 0;
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++) {
            for (hw_index x = box.lo[0]; problem->type == HW_F64 && x < box.hi[0]; x++)
                gaps += isnan(HW_AT(view, double, x, y, z)) != 0;
            for (hw_index x = box.lo[0]; problem->type == HW_F32 && x < box.hi[0]; x++)
                gaps += isnan(HW_AT(view, float, x, y, z)) != 0;
        }
    hw_field_unmap(field);
    MPI_Allreduce(MPI_IN_PLACE, &gaps, 1, MPI_INT64_T, MPI_SUM, hw_grid_comm(hw_field_grid(field)));
    if (gaps == 0) return HW_OK;
    return run_file_error(problem->file, key, "has %" PRId64 " cells that are NaN or missing. Fill them in.", gaps);
}

static hw_status read_map(void *context, int map, hw_field *field)
{
    wavefront_problem *problem = context;
    const char *key = run_file_map_key(problem->file, map), *dataset,
               *path = run_file_input(problem->file, key, &dataset);
    const hw_status status = hw_field_read(field, path, dataset);
    if (status == HW_ERR_ARGUMENT)
        return run_file_error(problem->file, key, "is unusable as a map of %s cells, of shape (rows, columns%s): %s",
                              type_names[problem->type], problem->layers > 1 ? ", layers" : "", hw_error_message());
    HW_TRY(status);
    HW_TRY(check_map(problem, key, field));
    return problem->wants_checksums ? hw_field_checksum(field, &problem->map_checksums[map]) : HW_OK;
}

/* No other option applies to a built-in kernel. */
static hw_status keep_threads_and_isa(const hw_options *options, hw_options **kept)
{
    char threads[16];
    snprintf(threads, sizeof threads, "%d", hw_options_threads(options));
    HW_TRY(hw_options_create(kept));
    HW_TRY(hw_options_set(*kept, "threads", threads));
    return hw_options_set(*kept, "isa", (const char *[]){"portable", "avx2", "avx512"}[hw_options_isa(options)]);
}

/* With no sweep the start is the result, so all of it must be stored, as it is for settling. The value of
 * gauss-seidel is a sum over the table. */
hw_status recurrence_create_wave(wavefront_problem *problem, MPI_Comm comm, const hw_options *options, hw_wave **wave)
{
    const hw_recurrence_wave_desc desc = {.size = sizeof desc,
                                          .recurrence = problem->recurrence,
                                          .sweeps = recurrence_expected_sweeps(problem),
                                          .settles = problem->settles || problem->sweeps == 0,
                                          .keep_table = problem->desc.keep_table || problem->kernel == GAUSS_SEIDEL,
                                          .schedule = problem->desc.schedule,
                                          .block = problem->desc.block,
                                          .observer = problem->desc.observer,
                                          .read_map = read_map,
                                          .context = problem,
                                          .precompiled = problem->precompiled};
    if (problem->kernel == RECURRENCE) return hw_recurrence_wave_create(comm, &desc, options, wave);
    hw_options *own = NULL;
    hw_status status = hw_error_agree(comm, keep_threads_and_isa(options, &own));
    if (status == HW_OK) status = hw_recurrence_wave_create(comm, &desc, own, wave);
    hw_options_destroy(own);
    return status;
}

bool wavefront_restarts(const run_file *file)
{
    wavefront_problem problem = {.file = file};
    return run_file_find(file, "wavefront.recurrence") && read_sweeps(&problem) == HW_OK &&
           (problem.settles || problem.sweeps > 1);
}

char *recurrence_identity(const wavefront_problem *problem)
{
    const run_file *file = problem->file;
    const char *start = run_file_find(file, "wavefront.start");
    char *lines;
    size_t length;
    FILE *text = allocated(open_memstream(&lines, &length));
    fputs("run.solver = wavefront\nwavefront.recurrence =", text);
    run_print_squeezed(text, run_file_find(file, "wavefront.recurrence"));
    fputs("\nwavefront.start =", text);
    run_print_squeezed(text, start ? start : "0");
    fprintf(text, "\nwavefront.type = %s\nwavefront.directions = %s\nwavefront.sweeps = %s\nwavefront.keep = %s",
            type_names[problem->type], problem->all_directions ? "all" : "forward",
            problem->settles ? "until-settled" : "a number", problem->desc.keep_table ? "table" : "last-row");
    const hw_index sides[3] = {problem->desc.rows, problem->desc.columns, problem->layers};
    for (int side = 0; side < 3; side++) {
        const sequence *read = &problem->sequences[side];
        fprintf(text, "\n%s = %" PRId64, side_keys[side], sides[side]);
        if (read->letters)
            fprintf(text, "\n%s = checksum %08lx", wavefront_sequence_keys[side],
                    crc32(0, (const Bytef *)read->letters, (uInt)read->length));
    }
    run_file_print_usage(file, problem->usage, text);
    for (int map = 0; map < run_file_map_count(file); map++)
        if (problem->used_maps[map])
            fprintf(text, "\nthe map of %s = checksum %016" PRIx64, run_file_map_key(file, map),
                    problem->map_checksums[map]);
    return allocated(fclose(text) == 0 ? lines : NULL);
}

/* In the order i, j, k. */
static void report_vector(report *parent, const char *name, int dimensions, const hw_index vector[3])
{
    report *tuple = report_tuple(parent, name, ",");
    for (int axis = dimensions - 1; axis >= 0; axis--) report_integer(tuple, NULL, vector[axis]);
}

void recurrence_report(const wavefront_problem *problem, const hw_wave *wave, report *result)
{
    const hw_dependences *found = hw_recurrence_describe(problem->recurrence);
    const int dimensions = (int)found->dimensions;
    report *range = report_tuple(result, "computed", "  ");
    for (int axis = dimensions - 1; axis >= 0; axis--) {
        report *ends = report_tuple(range, NULL, "..");
        report_integer(ends, NULL, found->computed.lo[axis]);
        report_integer(ends, NULL, found->computed.hi[axis] - 1);
    }
    report *flow = report_tuple(result, "dependences", "  "), *anti = report_tuple(result, "memory_only", "  ");
    for (const hw_dependence *entry = found->list; entry < found->list + found->count; entry++) {
        if (entry->is_flow) report_vector(flow, NULL, dimensions, entry->vector);
        if (entry->is_anti) report_vector(anti, NULL, dimensions, entry->vector);
    }
    report_vector(result, "wavefront", dimensions, found->wavefront);
    const hw_wave_tiling tiling = hw_wave_describe(wave);
    const bool by_sweeps = tiling.pipeline_axis == HW_AXIS_OF_SWEEPS;
    report_text(result, "blocks_along",
                (const char *[]){"i", "j", "k", "sweeps"}[by_sweeps ? 3 : dimensions - 1 - tiling.pipeline_axis]);
    report_vector(result, "skew", dimensions, tiling.skew);
}
