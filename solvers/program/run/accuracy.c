#include "program/run/accuracy.h"

static hw_status read_bound(const run_file *file, accuracy_key bound, double *value)
{
    *value = bound.unset;
    return run_file_find(file, bound.key) ? run_file_number(file, bound.key, value) : HW_OK;
}

static hw_status read_earlier(const solver_job *job, const char *text, accuracy_key bound, double *value)
{
    run_file *earlier = NULL;
    hw_status status = run_file_parse(job->output, text, &earlier);
    if (status == HW_OK) run_file_define_names(earlier, job->solver->variables);
    if (status == HW_OK) status = read_bound(earlier, bound, value);
    run_file_destroy(earlier);
    return status;
}

static hw_status check(const solver_job *job, const char *text, accuracy_key bound, bool has_steps, bool has_work)
{
    double before, now;
    HW_TRY(read_earlier(job, text, bound, &before));
    HW_TRY(read_bound(job->file, bound, &now));
    if (now == before || (has_work && !(bound.is_overall && has_steps && now < before))) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "cannot resume %s with %s = %g: %s computed with %g. Start again with --force instead of "
                        "--resume, or give -o another name.",
                        job->output, bound.key, now, has_work ? "its steps so far were" : "it is finished, and was",
                        before);
}

hw_status accuracy_check_resumed(const run_loop *loop, accuracy_key bound, bool has_steps, bool has_work)
{
    const char *text = hw_output_restored_run_file(loop->output);
    return hw_error_agree(loop->job->comm, text ? check(loop->job, text, bound, has_steps, has_work) : HW_OK);
}
