#include "program/commands/run_sweep.h"

#include "program/allocate.h"
#include "program/commands/commands.h"
#include "program/commands/launch.h"
#include "program/inspect/repeat.h"
#include "program/run/early_stop.h"
#include "program/run/stop_requests.h"

#include <errno.h>
#include <halowave/output.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A variable reaches rank 0 on any node. The kernel takes none of 128 KiB, so a longer run file is read again. */
static const char text_variable[] = "HALOWAVE_SWEEP_TEXT";
enum { LONGEST_TEXT = 120 << 10, MOST_OPTION_WORDS = 12, EXIT_SIGNALLED = 128 };

typedef enum { DONE, FAILED, STOPPED, NOT_STARTED, STATES } case_state;
static const char *const state_names[STATES] = {"done", "failed", "stopped", "not started"};

typedef enum { START_NEW, START_REPLACING, START_RESUMING, START_NOT_AT_ALL } case_start;

typedef struct {
    sweep_request *request;
    case_list *cases;
    bool talks; /* to a person, on standard output */
    bool stopping;
    int counts[STATES];
    int failure; /* the exit status that the failures make */
    report *rows;
} progress;

hw_status run_sweep_read_text(const char *path, char **text)
{
    const char *kept = getenv(text_variable);
    if (!kept) return run_file_read(path, text);
    *text = allocate_text("%s", kept);
    return HW_OK;
}

static void take_stop_request(progress *self)
{
    const sigset_t stops = early_stop_signals();
    self->stopping |= sigtimedwait(&stops, NULL, &(struct timespec){0}) > 0;
}

static hw_status check(progress *self)
{
    case_list *cases = self->cases;
    HW_TRY(cases_read(cases, &self->request->swept));
    cases_name_outputs(cases, self->request->output);
    HW_TRY(cases_check_folder(cases, self->request->output, true));
    for (int which = 0; which < cases->sweep.cases && !self->stopping; which++) {
        HW_TRY(cases_check(cases, which));
        take_stop_request(self);
    }
    if (strlen(cases->text) <= LONGEST_TEXT) setenv(text_variable, cases->text, true);
    return HW_OK;
}

/* A forced sweep that was stopped leaves outputs of its own and older ones, so with both options each case looks at
 * what it finds. `run --resume` repeats a run that has no restart points, and a sweep of those would never get on. */
static case_start choose_start(const case_list *cases, int which, const char *output)
{
    if (!cases->resume) return cases->force ? START_REPLACING : START_NEW;
    run_file *file = NULL;
    const solver *chosen;
    case_start start = START_RESUMING;
    if (cases_load(cases, which, &file, &chosen) == HW_OK) {
        char *record = run_file_record(file), *part = allocated(hw_output_file_path(output, HW_FILE_PART));
        const bool finished = access(part, F_OK) != 0, own = repeat_is_same_run(finished ? output : part, record);
        if (!own && cases->force) start = START_REPLACING;
        if (own && finished && (cases->compare || !restart_is_supported(chosen, file))) start = START_NOT_AT_ALL;
        free(part);
        free(record);
    }
    run_file_destroy(file);
    return start;
}

static _Noreturn void become_case(const progress *self, int which, const char *output, case_start start)
{
    const case_list *cases = self->cases;
    const sweep_request *request = self->request;
    char **words = allocate(MOST_OPTION_WORDS + cases->override_count + cases->sweep.axis_count, sizeof *words);
    char **next = words;
    *next++ = cases->compare ? "compare" : "run";
    *next++ = allocate_text("--output=%s", output);
    if (request->ranks) *next++ = allocate_text("--ranks=%d", request->ranks);
    if (cases->threads) *next++ = allocate_text("--threads=%d", cases->threads);
    if (start != START_NEW) *next++ = start == START_RESUMING ? "--resume" : "--force";
    if (request->json) *next++ = "--json";
    if (request->quiet) *next++ = "--quiet";
    *next++ = "--";
    *next++ = allocate_text("%s", cases->path);
    for (int i = 0; i < cases->override_count; i++) *next++ = cases->overrides[i];
    for (int axis = 0; axis < cases->sweep.axis_count; axis++) *next++ = sweep_choice(&cases->sweep, axis, which);
    launch_again(words);
    _exit(command_finish(hw_error_set(HW_ERR_FAILED, "cannot start this program again: %s.", strerror(errno))));
}

/* A signal to the whole process group reaches the case twice, which a run and its launcher take for once. */
static int await_case(progress *self, pid_t child, const sigset_t *awaited)
{
    int ending = 0;
    while (waitpid(child, &ending, WNOHANG) == 0) {
        const int number = sigwaitinfo(awaited, NULL);
        if (number <= 0 || number == SIGCHLD) continue;
        kill(child, number);
        self->stopping = true;
    }
    take_stop_request(self);
    return ending;
}

/* Returns the exit status as a shell gives it. `report_file` takes standard output, unless it is negative. */
static int run_case(progress *self, int which, const char *output, case_start start, int report_file)
{
    sigset_t awaited = early_stop_signals(), before;
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    fflush(stdout);
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent) _exit(EXIT_FAILED);
        if (report_file >= 0) dup2(report_file, STDOUT_FILENO);
        become_case(self, which, output, start);
    }
    if (child < 0) return command_finish(hw_error_set(HW_ERR_FAILED, "cannot start a process: %s.", strerror(errno)));
    const int ending = await_case(self, child, &awaited);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : EXIT_SIGNALLED + WTERMSIG(ending);
}

/* A case with no restart points is ended by the signal that stops the sweep. */
static case_state judge(progress *self, int which, const char *output, int status)
{
    if (status == EXIT_DONE) return DONE;
    if (status == EXIT_STOPPED || (self->stopping && status > EXIT_SIGNALLED)) {
        self->stopping = true;
        return STOPPED;
    }
    self->failure = status == EXIT_BAD_INPUT && self->failure != EXIT_FAILED ? EXIT_BAD_INPUT : EXIT_FAILED;
    fprintf(stderr, "halowave: this case failed (%s): %s",
            status > EXIT_SIGNALLED ? strsignal(status - EXIT_SIGNALLED) : "see above", output);
    sweep_print_choices(&self->cases->sweep, which, stderr);
    return FAILED;
}

static void add_row(progress *self, int which, const char *output, case_state state, int report_file)
{
    const sweep *cases = &self->cases->sweep;
    report *row = report_object(self->rows, NULL), *values = report_object(row, "values");
    for (int axis = 0; axis < cases->axis_count; axis++) {
        char *key = allocate_text("%s", sweep_choice(cases, axis, which)), *equals = strchr(key, '=');
        *equals = '\0';
        report_text(values, key, equals + 1);
        free(key);
    }
    report_text(row, "state", state_names[state]);
    report_text(row, "output", output);
    report *own = report_file >= 0 && lseek(report_file, 0, SEEK_SET) == 0 ? json_object_from_fd(report_file) : NULL;
    if (json_object_is_type(own, json_type_object)) report_share(row, own);
    report_destroy(own);
}

static case_state attempt_case(progress *self, int which, const char *output, int report_file)
{
    const sweep *cases = &self->cases->sweep;
    if (self->talks) {
        printf("%s[%d/%d] %s", which > 0 ? "\n" : "", which + 1, cases->cases, output);
        sweep_print_choices(cases, which, stdout);
    }
    const case_start start = choose_start(self->cases, which, output);
    if (start != START_NOT_AT_ALL) return judge(self, which, output, run_case(self, which, output, start, report_file));
    if (self->talks) puts("Finished already.");
    return DONE;
}

static hw_status take_case(progress *self, int which)
{
    const bool json = self->request->json;
    const int report_file = json ? memfd_create("report", MFD_CLOEXEC) : -1;
    if (json && report_file < 0) return hw_error_set(HW_ERR_FAILED, "cannot keep a report: %s.", strerror(errno));
    char *output = cases_output(self->cases, which);
    take_stop_request(self);
    const case_state state = self->stopping ? NOT_STARTED : attempt_case(self, which, output, report_file);
    self->counts[state]++;
    if (json) {
        add_row(self, which, output, state, report_file);
        close(report_file);
    }
    free(output);
    return HW_OK;
}

static int conclude(const progress *self)
{
    const case_list *cases = self->cases;
    const int all = cases->sweep.cases, done = self->counts[DONE], failed = self->counts[FAILED];
    const bool stopped = done + failed < all;
    if (failed) fprintf(stderr, "halowave: %d of %d cases failed.\n", failed, all);
    clearerr(stdout);
    if (self->talks) printf("\nDone: %d of %d cases.%s\n", done, all, stopped ? " Add --resume to continue." : "");
    if (self->talks && done == all) sweep_print_table_advice(&cases->sweep, cases->stem, cases->extension, stdout);
    return stopped ? EXIT_STOPPED : self->failure;
}

int run_sweep(sweep_request *request)
{
    report *root = report_object(NULL, NULL);
    progress self = {request, &request->cases, !request->json && !request->quiet, .rows = report_list(root, "cases")};
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no case would have a status */
    hw_status status = check(&self);
    for (int which = 0; status == HW_OK && which < self.cases->sweep.cases; which++) status = take_case(&self, which);
    const int code = status == HW_OK ? conclude(&self) : command_finish(status);
    if (status == HW_OK && request->json) report_print_json(root, stdout);
    report_destroy(root);
    cases_release(self.cases);
    return code;
}
