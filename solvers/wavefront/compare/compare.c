/* halowave compare: run the trials, then print, store and draw their results. */
#include "program/companion.h"
#include "program/run/loop.h"
#include "wavefront/compare/study.h"
#include "wavefront/wavefront.h"

#include <halowave/compiler.h>
#include <stdlib.h>

typedef struct {
    solver_job *job;
    wavefront_problem problem;
    hw_output *output;
    findings found;
    char *csv, *picture;
} comparison;

static hw_status present(comparison *self, const outcome *serial)
{
    const solver_job *job = self->job;
    const wavefront_problem *problem = &self->problem;
    const char *kernel = wavefront_name(job->file);
    const wavefront_answer *answer = &serial->answer;
    HW_TRY(findings_save_csv(&self->found, self->csv));
    HW_TRY(findings_draw(&self->found, kernel, self->picture));
    report_text(job->result, "csv", self->csv);
    report_text(job->result, "picture", self->picture);
    report_text(job->result, "value", answer->text);
    report_integer(job->result, "sweeps", serial->progress.sweeps);
    findings_report(&self->found, job->result);
    if (hw_compiler_notice() && !job->quiet) fprintf(stderr, "halowave: %s\n", hw_compiler_notice());
    if (job->json || job->quiet) return HW_OK;
    printf("%s on %lld x %lld", kernel, (long long)problem->desc.rows, (long long)problem->desc.columns);
    if (problem->layers > 1) printf(" x %lld", (long long)problem->layers);
    printf(" cells, %lld sweep%s. All %d trials agree: value %s.\n", (long long)serial->progress.sweeps,
           serial->progress.sweeps == 1 ? "" : "s", self->found.count[TRIALS], answer->text);
    findings_print(&self->found);
    printf("\nWrote %s, %s and %s\n", job->output, self->csv, self->picture);
    return HW_OK;
}

static hw_status compare(comparison *self)
{
    solver_job *job = self->job;
    HW_TRY(wavefront_load(job->comm, job->file, &self->problem));
    if (self->problem.sweeps == 0) return run_file_error(job->file, "wavefront.sweeps", "leaves nothing to compare.");
    HW_TRY(companion_check(job, self->csv));
    HW_TRY(companion_check(job, self->picture));
    HW_TRY(run_claim_output(job, (hw_output_desc){0}, &self->output));
    outcome serial;
    const double begin = MPI_Wtime();
    HW_TRY(study_schedules(job, &self->problem, &self->found, &serial));
    job->compute_seconds = MPI_Wtime() - begin;
    HW_TRY(findings_store(&self->found, job->comm, self->output));
    HW_TRY(hw_output_finish(self->output));
    return hw_error_agree(job->comm, job->rank == 0 ? present(self, &serial) : HW_OK);
}

hw_status wavefront_compare(solver_job *job)
{
    comparison self = {
        .job = job, .csv = companion_path(job->output, ".csv"), .picture = companion_path(job->output, ".png")};
    const hw_status status = compare(&self);
    hw_output_destroy(self.output);
    findings_release(&self.found);
    wavefront_release(&self.problem);
    free(self.csv);
    free(self.picture);
    return status;
}
