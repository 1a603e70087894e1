#include "program/run/progress.h"

#include "program/duration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* In seconds. A log gets its lines ever further apart, so that a run of days does not fill it. */
static const double redraw_gap = 0.1, least_log_gap = 2, most_log_gap = 300;

static int terminal_columns(void)
{
    const char *kind = getenv("TERM");
    if (kind && strcmp(kind, "dumb") == 0) return 0;
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0) return window.ws_col ? window.ws_col : 80;
    const char *relayed = getenv("HALOWAVE_MPI_TERMINAL"); /* under mpiexec, standard error is a pipe */
    return relayed ? (int)strtol(relayed, NULL, 10) : 0;
}

progress progress_start(const solver_job *job, double done, double total, const char *unit)
{
    progress bar = {.silent = job->quiet || job->rank != 0, .unit = unit, .first = done, .total = total};
    bar.columns = terminal_columns();
    bar.started = MPI_Wtime();
    bar.due = bar.columns > 0 ? redraw_gap : least_log_gap;
    return bar;
}

static void describe(const progress *bar, double done, double elapsed, char *text, size_t room)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P"};
    const double rate = (done - bar->first) / elapsed, left = (bar->total - done) / rate;
    const int power = (int)fmax(0, fmin(5, floor(log10(rate / 0.9995) / 3)));
    if (isinf(bar->total))
        snprintf(text, room, "%.3g %s so far  %.3g%s a second", done, bar->unit, rate / pow(1000, power),
                 prefixes[power]);
    else
        snprintf(text, room, "%3.0f%%  %.3g%s %s/s  %s left", floor(100 * done / bar->total), rate / pow(1000, power),
                 prefixes[power], bar->unit, duration_format(left).text);
}

static void draw(const progress *bar, double share, const char *text)
{
    static const char full[] = "##############################", empty[] = "..............................";
    enum { TEXT_COLUMNS = 50 };
    const int width = (int)fmin(sizeof full - 1, bar->columns - TEXT_COLUMNS), filled = (int)(share * width);
    if (width < 5)
        fprintf(stderr, "\r%.*s\033[K", bar->columns - 1, text);
    else
        fprintf(stderr, "\r[%.*s%.*s] %.*s\033[K", filled, full, width - filled, empty, bar->columns - width - 4, text);
}

void progress_update(progress *bar, double done)
{
    if (bar->silent || done <= bar->first) return;
    const double elapsed = MPI_Wtime() - bar->started;
    if (elapsed < bar->due) return;
    done = fmin(done, bar->total);
    char text[128];
    describe(bar, done, elapsed, text, sizeof text);
    bar->drawn = bar->columns > 0;
    if (bar->drawn)
        draw(bar, done / bar->total, text);
    else
        fprintf(stderr, "%s\n", text);
    bar->due = elapsed + (bar->drawn ? redraw_gap : fmin(most_log_gap, fmax(least_log_gap, elapsed / 4)));
}

void progress_finish(progress *bar)
{
    if (bar->drawn) fputs("\r\033[K", stderr);
    bar->drawn = false;
}
