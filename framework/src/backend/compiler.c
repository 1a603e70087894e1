#include "backend/compiler.h"

#include "backend/compiler_process.h"
#include "backend/module_object.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, ATTEMPTS = 3, COMMAND_BYTES = 4096, FLAG_BYTES = 512 };

/* These follow the user's own words, and so override them. -fno-fast-math comes first because it resets the next three.
 * Without the standard libraries the link is quick, and a call of memcpy is bound at load time to the process's own.
 * Where a loop happens to start can otherwise cost it a tenth. */
static const char common_flags[] = "-O2 -fPIC -shared -nostdlib -pipe -w -fno-fast-math -ffp-contract=off "
                                   "-fno-math-errno -fno-trapping-math -falign-loops=64";

/* As HW_TARGET_AVX2 and HW_TARGET_AVX512. */
static const char *const isa_flags[] = {
    [HW_ISA_PORTABLE] = "",
    [HW_ISA_AVX2] = "-mavx2 -mfma",
    [HW_ISA_AVX512] = "-mavx512f -mavx512vl -mavx512bw -mavx512dq -mfma -mprefer-vector-width=512"};

static const char blanks[] = " \t\n";
static const char remedy[] = "Install gcc or clang, or name one in HALOWAVE_CC.";

/* A command that ran out of time is not tried again, or each stage of a run would wait as long. */
static char timed_out_command[COMMAND_BYTES];

typedef struct {
    char folder[PATH_MAX - 16], source[PATH_MAX], object[PATH_MAX];
} scratch;

static const char *command(void)
{
    const char *chosen = getenv("HALOWAVE_CC");
    return chosen && chosen[strspn(chosen, blanks)] ? chosen : HALOWAVE_RUN_TIME_CC;
}

char *hwi_compiler_key(const char *source, hw_isa isa)
{
    struct utsname system = {0};
    uname(&system);
    char *key;
    if (asprintf(&key, "%s\n%s %s %s\n%s", system.machine, command(), common_flags, isa_flags[isa], source) < 0)
        return NULL;
    return key;
}

static hw_status read_time_limit(double *seconds)
{
    const char *text = getenv("HALOWAVE_CC_TIMEOUT");
    *seconds = DEFAULT_SECONDS;
    if (!text || !*text) return HW_OK;
    char *end;
    *seconds = strtod(text, &end);
    if (!*end && *seconds > 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "HALOWAVE_CC_TIMEOUT = %s is not valid. Use a positive number of seconds.",
                        text);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(const scratch *files)
{
    nftw(files->folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static bool make_scratch_in(const char *parent, const char *source, scratch *files)
{
    snprintf(files->folder, sizeof files->folder, "%s/halowave-XXXXXX", parent);
    if (!mkdtemp(files->folder)) return false;
    snprintf(files->source, sizeof files->source, "%s/kernel.c", files->folder);
    snprintf(files->object, sizeof files->object, "%s/kernel.so", files->folder);
    const int file = open(files->source, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const bool written = file >= 0 && hwi_bytes_write(file, source, strlen(source));
    const int error = errno;
    if (file >= 0) close(file);
    if (!written) remove_scratch(files);
    errno = error;
    return written;
}

/* A job often inherits a TMPDIR that exists only on the node that submitted it. */
static hw_status make_scratch(const char *source, scratch *files)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t which = 0; which < sizeof parents / sizeof *parents; which++)
        if (parents[which] && parents[which][0] == '/' && make_scratch_in(parents[which], source, files)) return HW_OK;
    return hw_error_set(HW_ERR_IO, "the compiler's files cannot be written (%s). Set TMPDIR to a folder with space.",
                        strerror(errno));
}

/* A batch system sends these to every process of a job. A shell around the compiler reports them as 128 more. */
static bool was_interrupted(const hwi_process_result *result)
{
    if (result->ending != HWI_PROCESS_KILLED && result->ending != HWI_PROCESS_EXITED) return false;
    const int signal = result->ending == HWI_PROCESS_KILLED ? result->code : result->code - 128;
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGUSR1 || signal == SIGUSR2;
}

static hwi_process_result invoke(scratch *files, hw_isa isa, double seconds)
{
    char line[COMMAND_BYTES + FLAG_BYTES], *words[sizeof line / 2 + 4], *rest;
    snprintf(line, sizeof line, "%s %s %s", command(), common_flags, isa_flags[isa]);
    int count = 0;
    for (char *word = strtok_r(line, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest)) words[count++] = word;
    memcpy(words + count, (char *[]){"-o", files->object, files->source, NULL}, 4 * sizeof *words);
    for (int attempt = 1;; attempt++) {
        const hwi_process_result result = hwi_process_run(words, files->folder, seconds);
        if (!was_interrupted(&result) || attempt == ATTEMPTS) return result;
        unlink(files->object);
    }
}

/* What the compiler said, as one printable line. */
static const char *tidy_output(char *text)
{
    size_t kept = 0;
    for (const char *at = text; *at; at++) {
        if (*at > ' ' && *at <= '~')
            text[kept++] = *at;
        else if (kept > 0 && text[kept - 1] != ' ')
            text[kept++] = ' ';
    }
    text[kept > 0 && text[kept - 1] == ' ' ? kept - 1 : kept] = '\0';
    return *text ? text : "no message";
}

static hw_status report_timeout(double seconds)
{
    return hw_error_set(HW_ERR_FAILED,
                        "the compiler '%s' did not finish in %g s. Raise HALOWAVE_CC_TIMEOUT, or name another in "
                        "HALOWAVE_CC.",
                        command(), seconds);
}

static hw_status judge(hwi_process_result result, double seconds)
{
    switch (result.ending) {
    case HWI_PROCESS_NOT_STARTED:
        return hw_error_set(HW_ERR_FAILED, "the compiler '%s' cannot be started (%s). %s", command(),
                            strerror(result.code), remedy);
    case HWI_PROCESS_TIMED_OUT:
        snprintf(timed_out_command, sizeof timed_out_command, "%s", command());
        return report_timeout(seconds);
    case HWI_PROCESS_KILLED:
        return hw_error_set(HW_ERR_FAILED, "the compiler '%s' died of signal %d (%s). %s", command(), result.code,
                            strsignal(result.code), remedy);
    case HWI_PROCESS_EXITED: break;
    }
    if (result.code == 0) return HW_OK;
    return hw_error_set(HW_ERR_FAILED, "the compiler '%s' failed with status %d (%s). %s", command(), result.code,
                        tidy_output(result.output), remedy);
}

static hw_status read_object(const char *path, hwi_bytes *object)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0) {
        *object = hwi_bytes_read(file);
        close(file);
    }
    if (hwi_object_is_whole(*object)) return HW_OK;
    free(object->data);
    *object = (hwi_bytes){0};
    return hw_error_set(HW_ERR_FAILED, "the compiler '%s' made no whole shared object of up to %d MiB. %s", command(),
                        HWI_LARGEST_FILE >> 20, remedy);
}

hw_status hwi_compiler_run(const char *source, hw_isa isa, hwi_bytes *object)
{
    *object = (hwi_bytes){0};
    if (strlen(command()) >= COMMAND_BYTES)
        return hw_error_set(HW_ERR_ARGUMENT, "HALOWAVE_CC has %zu characters, and the limit is %d. Use a script.",
                            strlen(command()), COMMAND_BYTES - 1);
    double seconds;
    HW_TRY(read_time_limit(&seconds));
    if (strcmp(command(), timed_out_command) == 0) return report_timeout(seconds);
    scratch files;
    HW_TRY(make_scratch(source, &files));
    hw_status status = judge(invoke(&files, isa, seconds), seconds);
    if (status == HW_OK) status = read_object(files.object, object);
    remove_scratch(&files);
    return status;
}
