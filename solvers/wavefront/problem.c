/* From the run file to a descriptor. */
#include "wavefront/problem.h"

#include "wavefront/kernels.h"
#include "wavefront/recurrence.h"

#include <stdlib.h>

const char *const wavefront_kernel_names[] = {"paths",         "prk",    "relax", "gauss-seidel",
                                              "edit-distance", "global", "local", NULL};
const char *const wavefront_schedule_names[] = {"coarse", "serial", "fine", "spmd", "tiles", NULL};

const char *const wavefront_sequence_keys[SEQUENCES] = {"wavefront.a", "wavefront.b", "wavefront.c"};

const char *wavefront_name(const run_file *file)
{
    const char *kernel = run_file_find(file, "wavefront.kernel");
    return kernel ? kernel : run_file_find(file, "wavefront.recurrence");
}

static bool aligns(const wavefront_problem *problem)
{
    return problem->kernel >= EDIT_DISTANCE && problem->kernel <= LOCAL;
}

static bool has_sequence(const wavefront_problem *problem, int side)
{
    return problem->kernel == RECURRENCE ? run_file_find(problem->file, wavefront_sequence_keys[side]) != NULL
                                         : aligns(problem) && side < 2;
}

static hw_status read_kernel(const run_file *file, int *kernel)
{
    static const char *const keys[] = {
        "wavefront.recurrence", "wavefront.start",       "wavefront.type", "wavefront.layers",
        "wavefront.directions", "wavefront.sweep_limit", "wavefront.c",    NULL};
    *kernel = RECURRENCE;
    if (run_file_find(file, keys[0]) && !run_file_find(file, "wavefront.kernel")) return HW_OK;
    if (!run_file_find(file, "wavefront.kernel"))
        return run_file_error(file, "wavefront.kernel",
                              "is missing. Give a built-in kernel, or your own wavefront.recurrence.");
    for (const char *const *key = keys; *key; key++)
        if (run_file_find(file, *key))
            return run_file_error(file, *key,
                                  "is for a recurrence, but wavefront.kernel is given. Take one of them out.");
    if (run_file_map_count(file) > 0)
        return run_file_error(file, run_file_map_key(file, 0), "is for a recurrence: a built-in kernel reads no map.");
    return run_file_choice(file, "wavefront.kernel", wavefront_kernel_names, kernel);
}

static hw_status read_shape(const run_file *file, wavefront_problem *problem)
{
    hw_wave_desc *desc = &problem->desc;
    const hw_index least = problem->kernel == PRK ? 2 : 1; /* its last cell must not be an edge */
    desc->rows = 1;
    if (problem->kernel != RELAX) HW_TRY(run_file_integer(file, "wavefront.rows", least, LONGEST_SIDE, &desc->rows));
    HW_TRY(run_file_integer(file, "wavefront.columns", least, LONGEST_SIDE, &desc->columns));
    if (problem->kernel == PATHS) return HW_OK;
    return run_file_integer(file, "wavefront.sweeps", 0, LONGEST_SIDE, &problem->sweeps);
}

hw_status wavefront_read(const run_file *file, wavefront_problem *problem)
{
    int kernel, schedule, keep;
    HW_TRY(read_kernel(file, &kernel));
    HW_TRY(run_file_choice(file, "wavefront.schedule", wavefront_schedule_names, &schedule));
    HW_TRY(run_file_choice(file, "wavefront.keep", (const char *const[]){"last-row", "table", NULL}, &keep));
    problem->kernel = (wavefront_kernel)kernel;
    problem->file = file;
    problem->sweeps = problem->layers = 1;
    problem->desc = (hw_wave_desc){.size = sizeof problem->desc, .schedule = schedule, .keep_table = keep};
    if (!run_file_is(file, "wavefront.block", "auto") &&
        run_file_integer(file, "wavefront.block", 1, LONGEST_SIDE, &problem->desc.block) != HW_OK)
        return run_file_error(file, "wavefront.block", "must be auto, or a whole number of rows from 1 to 2^40.");
    if (kernel == RECURRENCE) return recurrence_read(problem);
    if (!aligns(problem)) return read_shape(file, problem);
    const char *path;
    for (int side = 0; side < 2; side++) HW_TRY(run_file_text(file, wavefront_sequence_keys[side], &path));
    return problem->kernel == EDIT_DISTANCE ? HW_OK : scoring_read(file, &problem->scoring);
}

hw_status wavefront_read_sequences(const run_file *file, wavefront_problem *problem)
{
    for (int side = 0; side < SEQUENCES; side++) {
        if (!has_sequence(problem, side)) continue;
        const char *name, *path = run_file_input(file, wavefront_sequence_keys[side], &name);
        const hw_status status = fasta_read(path, name, &problem->sequences[side]);
        if (status == HW_OK) continue;
        run_file_error(file, wavefront_sequence_keys[side], "%s", hw_error_message());
        return status;
    }
    return HW_OK;
}

static hw_status share_sequence(MPI_Comm comm, sequence *sequence)
{
    MPI_Bcast(&sequence->length, 1, MPI_INT64_T, 0, comm);
    if (!sequence->letters) sequence->letters = malloc(sequence->length);
    HW_TRY(
        hw_error_agree(comm, sequence->letters ? HW_OK : hw_error_set(HW_ERR_MEMORY, "out of memory for a sequence.")));
    MPI_Bcast(sequence->letters, (int)sequence->length, MPI_CHAR, 0, comm);
    return HW_OK;
}

/* Row and column 0 are the edges, so letter i belongs to row or column i + 1. */
static hw_status encode(const sequence *sequence, int64_t size, void **codes)
{
    *codes = calloc(sequence->length + 1, size);
    if (!*codes) return hw_error_set(HW_ERR_MEMORY, "out of memory for a sequence.");
    for (hw_index at = 0; at < sequence->length; at++) {
        const int code = letter_code(sequence->letters[at]);
        if (size == 1)
            ((int8_t *)*codes)[at + 1] = (int8_t)code;
        else if (size == 4)
            ((int32_t *)*codes)[at + 1] = code;
        else
            ((int64_t *)*codes)[at + 1] = code;
    }
    return HW_OK;
}

hw_status wavefront_load(MPI_Comm comm, const run_file *file, wavefront_problem *problem)
{
    hw_wave_desc *desc = &problem->desc;
    HW_TRY(wavefront_read(file, problem));
    if (problem->kernel < EDIT_DISTANCE) return hw_error_agree(comm, kernels_choose_numeric(problem));
    int rank;
    MPI_Comm_rank(comm, &rank);
    HW_TRY(hw_error_agree(comm, rank == 0 ? wavefront_read_sequences(file, problem) : HW_OK));
    for (int side = 0; side < SEQUENCES; side++)
        if (has_sequence(problem, side)) HW_TRY(share_sequence(comm, &problem->sequences[side]));
    if (problem->kernel == RECURRENCE) return hw_error_agree(comm, recurrence_parse(problem));
    desc->rows = problem->sequences[0].length + 1;
    desc->columns = problem->sequences[1].length + 1;
    kernels_choose_alignment(problem);
    kernels_prefer_differences(problem);
    for (int side = 0; side < 2; side++)
        HW_TRY(
            hw_error_agree(comm, encode(&problem->sequences[side], desc->kernel->cell_bytes, &problem->codes[side])));
    desc->row_data[0] = problem->codes[0];
    desc->column_data[0] = problem->codes[1];
    return HW_OK;
}

void wavefront_release(wavefront_problem *problem)
{
    for (int side = 0; side < SEQUENCES; side++) free(problem->sequences[side].letters);
    for (int side = 0; side < 2; side++) free(problem->codes[side]);
    free((void *)problem->scoring.pairs);
    hw_recurrence_destroy(problem->recurrence);
}

hw_status wavefront_create(wavefront_problem *problem, MPI_Comm comm, const hw_options *options, hw_wave **wave)
{
    problem->desc.context = problem;
    return problem->recurrence ? recurrence_create_wave(problem, comm, options, wave)
                               : hw_wave_create(comm, &problem->desc, options, wave);
}
