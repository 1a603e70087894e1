/* Run the trials, then print, store and draw their results. */
#include "program/compare/files.h"
#include "program/compare/halos/study.h"

static bool have_same_bits(const findings *found)
{
    for (int at = 0; at < found->count[HALO_TRIALS]; at++)
        if (!found->rows[HALO_TRIALS][at][ROW_SAME_BITS]) return false;
    return true;
}

static void print_opening(const comparison_files *files, const trial_state *state)
{
    const findings *found = &files->found;
    const double *conditions = found->rows[HALO_CONDITIONS][0], steps = found->rows[HALO_TRIALS][0][ROW_STEPS];
    printf("%s on %lld", files->job->solver->name, (long long)state->cells[0]);
    for (int axis = 1; axis < state->dimensions; axis++) printf(" x %lld", (long long)state->cells[axis]);
    printf(" cells, with %d thread%s a rank. A trial times %.0f %s%s", files->job->threads,
           files->job->threads == 1 ? "" : "s", steps, halo_step_word(found), steps == 1 ? "" : "s");
    if (state->kind != STEPS_OF_A_SOLVE) printf(", up to t = %.3g", conditions[HALO_TIME]);
    puts(conditions[HALO_WHOLE_RUN] ? ", where the run ends." : ".");
    if (have_same_bits(found))
        puts("All trials on the same grid give the same bits.");
    else
        printf("Iterative solves depend on the ranks: the trials' minima, maxima and means differ by %.1g of the range "
               "at most.\n",
               conditions[HALO_DIFFERENCE]);
}

static hw_status present(const comparison_files *files, const trial_state *state, verdicts *omissions)
{
    report *result = files->job->result;
    HW_TRY(halo_tables_draw(&files->found, files->picture));
    verdicts said = {0};
    verdicts_conclude(&files->found, &said);
    for (int at = 0; at < omissions->count; at++) verdicts_add(&said, omissions->texts[at]);
    omissions->count = 0;
    findings_report(&files->found, halo_tables, HALO_CONDITIONS, result, false);
    report *list = report_list(result, "findings");
    for (int at = 0; at < said.count; at++) report_text(list, NULL, said.texts[at]);
    if (comparison_is_printed(files)) {
        print_opening(files, state);
        halo_tables_print(&files->found);
        putchar('\n');
        for (int at = 0; at < said.count; at++) halo_print_paragraph(said.texts[at]);
        comparison_print_paths(files);
    }
    verdicts_release(&said);
    return HW_OK;
}

static hw_status compare(solver_job *job, comparison_files *files, verdicts *omissions)
{
    HW_TRY(comparison_claim(job, halo_tables, files));
    trial_state state;
    const double begin = MPI_Wtime();
    HW_TRY(study_halos(job, &files->found, omissions, &state));
    job->compute_seconds = MPI_Wtime() - begin;
    HW_TRY(comparison_save(files));
    return hw_error_agree(job->comm, job->rank == 0 ? present(files, &state, omissions) : HW_OK);
}

hw_status halos_compare(solver_job *job)
{
    comparison_files files = {0};
    verdicts omissions = {0};
    const hw_status status = compare(job, &files, &omissions);
    verdicts_release(&omissions);
    comparison_release(&files);
    return status;
}

bool halos_are_in(const hw_reader *file)
{
    return findings_are_in(file, halo_tables);
}

hw_status halos_plot(const hw_reader *file, const char *path)
{
    findings found = {0};
    hw_status status = findings_load(file, halo_tables, &found);
    if (status == HW_OK && (found.count[HALO_TRIALS] < HALO_DEEP || found.count[HALO_CONDITIONS] == 0))
        status = findings_refuse(file);
    if (status == HW_OK) status = halo_tables_draw(&found, path);
    findings_release(&found);
    return status;
}
