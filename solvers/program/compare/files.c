#include "program/compare/files.h"

#include "program/companion.h"
#include "program/run/loop.h"

#include <halowave/compiler.h>
#include <stdlib.h>

hw_status comparison_claim(solver_job *job, const findings_table *schema, comparison_files *self)
{
    *self = (comparison_files){job, schema, .csv = companion_path(job->output, ".csv"),
                               .picture = companion_path(job->output, ".png")};
    HW_TRY(companion_check(job, self->csv));
    HW_TRY(companion_check(job, self->picture));
    return run_claim_output(job, (hw_output_desc){0}, &self->output);
}

hw_status comparison_save(comparison_files *self)
{
    const solver_job *job = self->job;
    HW_TRY(findings_store(&self->found, self->schema, job->comm, self->output));
    HW_TRY(hw_output_finish(self->output));
    report_text(job->result, "csv", self->csv);
    report_text(job->result, "picture", self->picture);
    findings_report(&self->found, self->schema, 0, report_list(job->result, "rows"), true);
    if (job->rank == 0 && hw_compiler_notice() && !job->quiet) fprintf(stderr, "halowave: %s\n", hw_compiler_notice());
    return hw_error_agree(job->comm, job->rank == 0 ? findings_save_csv(&self->found, self->schema, self->csv) : HW_OK);
}

bool comparison_is_printed(const comparison_files *self)
{
    return self->job->rank == 0 && !self->job->json && !self->job->quiet;
}

void comparison_print_paths(const comparison_files *self)
{
    printf("\nWrote %s, %s and %s\n", self->job->output, self->csv, self->picture);
}

void comparison_release(comparison_files *self)
{
    hw_output_destroy(self->output);
    findings_release(&self->found);
    free(self->csv);
    free(self->picture);
}
