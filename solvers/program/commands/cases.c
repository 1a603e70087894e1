#include "program/commands/cases.h"

#include "program/allocate.h"
#include "program/commands/outputs.h"
#include "program/commands/solvers.h"
#include "program/companion.h"
#include "program/run/stop_requests.h"
#include "program/submit/quote.h"
#include "program/submit/range.h"

#include <errno.h>
#include <halowave/compiler.h>
#include <halowave/output.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NO_CASE = -1 };

static char no_threads[] = "tuning.threads=";

hw_status cases_read(case_list *self, const command_list *swept)
{
    HW_TRY(sweep_create(swept->count, swept->words, &self->sweep));
    for (int axis = 0; axis < self->sweep.axis_count; axis++) {
        const char *first = sweep_choice(&self->sweep, axis, 0);
        const int length = (int)strcspn(first, ".=");
        if (first[length] == '=')
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the swept key '%.*s' needs its section, as in parameters.k or time.end.", length,
                                first);
    }
    for (int i = 0; i < self->override_count; i++)
        if (sweep_find(&self->sweep, self->overrides[i]))
            return hw_error_set(HW_ERR_ARGUMENT, "%s sets a key that is swept. Give each value its own --sweep.",
                                self->overrides[i]);
    if (self->threads && sweep_find(&self->sweep, no_threads))
        return hw_error_set(HW_ERR_ARGUMENT, "-t %d would override the sweep of tuning.threads. Leave one of them out.",
                            self->threads);
    return run_file_read(self->path, &self->text);
}

void cases_release(case_list *self)
{
    sweep_outputs_destroy(self->existing);
    sweep_release(&self->sweep);
    free(self->extension);
    free(self->stem);
    free(self->text);
}

void cases_name_outputs(case_list *self, const char *output)
{
    self->extension = allocate_text("%s", output_extension(output));
    self->stem = allocated(strndup(output, strlen(output) - strlen(self->extension)));
    self->existing = sweep_outputs_find(&self->sweep, self->stem, self->extension);
}

hw_status cases_check_folder(const case_list *self, const char *given, bool to_write)
{
    if (!*basename(given))
        return hw_error_set(HW_ERR_ARGUMENT, "the output %s is a folder. Give -o a file's name.", given);
    char *folder = allocate_text("%.*s.", (int)(basename(self->stem) - self->stem), self->stem);
    hw_status status = HW_OK;
    if (to_write && access(folder, W_OK) != 0)
        status = hw_error_set(HW_ERR_IO, "cannot write %s: %s.", given, strerror(errno));
    free(folder);
    return status;
}

char *cases_output(const case_list *self, int which)
{
    return sweep_output(&self->sweep, self->stem, self->extension, which);
}

static hw_status load(const case_list *self, int which, bool drop_threads, run_file **file, const solver **chosen)
{
    int count = self->override_count;
    char **overrides = allocate(count + self->sweep.axis_count + 1, sizeof *overrides);
    memcpy(overrides, self->overrides, count * sizeof *overrides);
    for (int axis = 0; which != NO_CASE && axis < self->sweep.axis_count; axis++)
        overrides[count++] = sweep_choice(&self->sweep, axis, which);
    if (drop_threads) overrides[count++] = no_threads;
    const hw_status status = solver_load(self->path, self->text, count, overrides, file, chosen);
    free(overrides);
    return status;
}

hw_status cases_load(const case_list *self, int which, run_file **file, const solver **chosen)
{
    return load(self, which, false, file, chosen);
}

static hw_status check_no_unfinished_run(const char *output)
{
    hw_status status = HW_OK;
    for (hw_output_file which = HW_FILE_PART; which <= HW_FILE_CHECKPOINT && status == HW_OK; which++) {
        char *path = allocated(hw_output_file_path(output, which));
        if (access(path, F_OK) == 0)
            status = hw_error_set(HW_ERR_ARGUMENT,
                                  "%s holds an unfinished run. Unless a job is still at work on it, continue it with "
                                  "--resume or start again with --force.",
                                  path);
        free(path);
    }
    return status;
}

/* Every comparison draws a chart beside its output. */
static hw_status check_no_chart(const char *output)
{
    char *chart = companion_path(output, ".png");
    hw_status status = HW_OK;
    if (access(chart, F_OK) == 0)
        status = hw_error_set(HW_ERR_ARGUMENT, "%s exists already. Replace it with --force, or give -o another name.",
                              chart);
    free(chart);
    return status;
}

static hw_status check_output(const case_list *self, const run_file *file, int which)
{
    char *output = cases_output(self, which);
    const bool may_exist = self->force || self->resume;
    hw_status status = self->compare && !self->force ? output_spare_run(output) : HW_OK;
    if (status == HW_OK) status = output_check(file, output, may_exist);
    if (status == HW_OK && !may_exist) status = check_no_unfinished_run(output);
    if (status == HW_OK && !may_exist && self->compare) status = check_no_chart(output);
    free(output);
    return status;
}

static hw_status check_tuning(case_list *self, const run_file *file, int which)
{
    hw_options *options;
    HW_TRY(hw_options_create(&options));
    const hw_status status = solver_tune(file, options);
    const int threads = status == HW_OK && !self->threads ? solver_tuned_threads(file, options) : 0;
    if (threads > self->most_threads) self->most_threads = threads;
    if (threads < self->least_threads || which == 0) self->least_threads = threads;
    self->has_layout |= run_file_find(file, "tuning.layout") && !run_file_is(file, "tuning.layout", "auto");
    hw_options_destroy(options);
    return status;
}

static hw_status check_loaded(case_list *self, const run_file *file, const solver *chosen, int which)
{
    if (self->compare) HW_TRY(solver_check_comparable(file, chosen));
    HW_TRY(run_file_check_inputs(file));
    HW_TRY(check_tuning(self, file, which));
    HW_TRY(solver_check(file, chosen));
    HW_TRY(check_output(self, file, which));
    self->resumable |= !self->compare && restart_is_supported(chosen, file);
    return sweep_outputs_spare_inputs(self->existing, file);
}

/* Other programs write ranges and lists as one value, such as 1..5 or 1,2,3. */
static bool seems_several_values(const sweep *cases, int axis, int which)
{
    const char *value = strchr(sweep_choice(cases, axis, which), '=') + 1;
    const bool is_numbers = !value[strspn(value, "0123456789+-.eE:")];
    if (is_numbers && (strstr(value, "..") || strchr(value, ':'))) return true;
    return strstr(value, " to ") || (cases->axes[axis].count == 1 && strchr(value, ',') && !strchr(value, '('));
}

static hw_status name_case(const sweep *cases, int which, hw_status status)
{
    if (status == HW_OK || cases->axis_count == 0) return status;
    char *message;
    size_t length;
    FILE *stream = allocated(open_memstream(&message, &length));
    fprintf(stream, "%s That is in case %d of the sweep:", hw_error_message(), which);
    bool advises = false;
    for (int axis = 0; axis < cases->axis_count; axis++) {
        fputc(' ', stream);
        quote_shell(stream, sweep_choice(cases, axis, which));
        advises |= status == HW_ERR_ARGUMENT && seems_several_values(cases, axis, which);
    }
    fputc('.', stream);
    if (advises) fprintf(stream, " For several values, repeat --sweep or give a range. %s", range_advice);
    fclose(stream);
    hw_error_set(status, "%s", (char *)allocated(message));
    free(message);
    return status;
}

hw_status cases_check(case_list *self, int which)
{
    run_file *file = NULL;
    const solver *chosen;
    hw_status status = cases_load(self, which, &file, &chosen);
    if (status == HW_OK) status = check_loaded(self, file, chosen, which);
    run_file_destroy(file);
    return name_case(&self->sweep, which, status);
}

static hw_status compile_case(const run_file *file, const solver *chosen)
{
    hw_options *options;
    HW_TRY(hw_options_create(&options));
    hw_status status = solver_tune(file, options);
    if (status == HW_OK) status = chosen->compile(file, options);
    hw_options_destroy(options);
    return status;
}

/* The cache is keyed by the generated source, so cases that share theirs compile it once. */
hw_status cases_compile(const case_list *self)
{
    hw_status status = HW_OK;
    for (int which = 0; which < self->sweep.cases && status == HW_OK && !hw_compiler_notice(); which++) {
        run_file *file = NULL;
        const solver *chosen;
        status = cases_load(self, which, &file, &chosen);
        if (status == HW_OK && chosen->compile) status = name_case(&self->sweep, which, compile_case(file, chosen));
        run_file_destroy(file);
    }
    if (hw_compiler_notice()) fprintf(stderr, "halowave: %s\n", hw_compiler_notice());
    return status;
}

bool cases_have_own_threads(const case_list *self)
{
    return self->least_threads != self->most_threads || sweep_find(&self->sweep, no_threads);
}

hw_status cases_format(const case_list *self, char **text)
{
    run_file *file = NULL;
    const solver *chosen;
    const hw_status status = load(self, NO_CASE, !cases_have_own_threads(self), &file, &chosen);
    if (status == HW_OK) *text = run_file_format(file);
    run_file_destroy(file);
    return status;
}
