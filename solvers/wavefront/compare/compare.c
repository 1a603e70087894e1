/* halowave compare: run the trials, then print, store and draw their results. */
#include "program/compare/files.h"
#include "wavefront/compare/study.h"
#include "wavefront/wavefront.h"

static hw_status present(const comparison_files *files, const wavefront_problem *problem, const outcome *serial)
{
    const solver_job *job = files->job;
    const char *kernel = wavefront_name(job->file);
    const wavefront_answer *answer = &serial->answer;
    HW_TRY(findings_draw(&files->found, kernel, files->picture));
    report_text(job->result, "value", answer->text);
    report_integer(job->result, "sweeps", serial->progress.sweeps);
    wavefront_tables_report(&files->found, job->result);
    if (!comparison_is_printed(files)) return HW_OK;
    printf("%s on %lld x %lld", kernel, (long long)problem->desc.rows, (long long)problem->desc.columns);
    if (problem->layers > 1) printf(" x %lld", (long long)problem->layers);
    printf(" cells, %lld sweep%s. All %d trials agree: value %s.\n", (long long)serial->progress.sweeps,
           serial->progress.sweeps == 1 ? "" : "s", files->found.count[TRIALS], answer->text);
    findings_print(&files->found);
    comparison_print_paths(files);
    return HW_OK;
}

static hw_status compare(solver_job *job, wavefront_problem *problem, comparison_files *files)
{
    HW_TRY(wavefront_load(job->comm, job->file, problem));
    if (problem->sweeps == 0) return run_file_error(job->file, "wavefront.sweeps", "leaves nothing to compare.");
    HW_TRY(comparison_claim(job, wavefront_tables, files));
    outcome serial;
    const double begin = MPI_Wtime();
    HW_TRY(study_schedules(job, problem, &files->found, &serial));
    job->compute_seconds = MPI_Wtime() - begin;
    HW_TRY(hw_output_add_attribute(files->output, "schedules", "0 coarse, 1 serial, 2 fine, 3 spmd, 4 tiles"));
    HW_TRY(comparison_save(files));
    return hw_error_agree(job->comm, job->rank == 0 ? present(files, problem, &serial) : HW_OK);
}

hw_status wavefront_compare(solver_job *job)
{
    wavefront_problem problem = {0};
    comparison_files files = {0};
    const hw_status status = compare(job, &problem, &files);
    comparison_release(&files);
    wavefront_release(&problem);
    return status;
}
