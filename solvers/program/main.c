/* The halowave program: picks a command, and answers --help and --version. */
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/solvers.h"
#include "program/run/early_stop.h"

#include <errno.h>
#include <halowave/reader.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name, *operands, *summary, *details;
    int (*start)(int argc, char **argv);
} command;

static const char run_operands[] = "FILE.ini [section.key=value ...] [OPTIONS]";
static const char run_details[] =
    "  section.key=value     override a key of the run file; halowave keys lists them\n"
    "  -n, --ranks RANKS     start this many MPI ranks (default 1; leave it out under mpiexec or srun)\n"
    "  -t, --threads COUNT   threads of each rank (default: its share of the cores)\n"
    "  -o, --output OUT.h5   default: the run file's name with .h5, in the working directory\n"
    "      --force           replace an existing output\n"
    "      --resume          continue a stopped run; with nothing to resume, start from the beginning\n"
    "      --sweep section.key=value\n"
    "      --sweep 'section.key from A to B [step S | factor F | count N [log]]'\n"
    "                        one case for each value, in turn, into OUT_0.h5, OUT_1.h5, ... Repeat it for more\n"
    "                        values; several keys make their product\n"
    "      --json            print the result as one JSON object\n"
    "  -q, --quiet           print no progress or summary\n";

static const char compare_details[] =
    "For diffusion and equations: blocking, overlapped and deep halos, and strong and weak scaling over the ranks.\n"
    "For a wavefront or Mandelbrot: their own schedules.\n\n"
    "  section.key=value     override a key of the run file; halowave keys lists those of [compare]\n"
    "  -n, --ranks RANKS     start this many MPI ranks (default: one a core; leave it out under mpiexec or srun)\n"
    "  -t, --threads COUNT   threads of each rank (default: its share of the cores)\n"
    "  -o, --output OUT.h5   default: the run file's name with .h5. The charts and the CSV table go beside it\n"
    "      --force           replace existing files\n"
    "      --resume          start again, replacing the files of the same comparison only\n"
    "      --sweep ...       one comparison for each value, as for run\n"
    "      --json            print one JSON object, with the trials in rows\n"
    "  -q, --quiet           print no progress or table\n";

static const char submit_operands[] = "[--compare] FILE.ini [section.key=value ...] [OPTIONS]\n"
                                      "   or: halowave submit [OPTIONS] --exec PROGRAM [ARGUMENT ...]";
static const char submit_details[] =
    "  section.key=value     override a key of the run file\n"
    "  -N, --nodes N         default 1\n"
    "      --ranks-per-node R\n"
    "  -t, --threads COUNT   threads of each rank. With neither, each node has one rank with all its cores\n"
    "      --time LIMIT      of each attempt: 30 (minutes), 1:30:00, 2-12, 90m or 2h. A run that needs longer\n"
    "                        checkpoints, requeues itself and resumes\n"
    "      --sweep section.key=value\n"
    "      --sweep 'section.key from A to B [step S | factor F | count N [log]]'\n"
    "                        the values of a job array. Repeat it for more; several keys make their product\n"
    "      --compare         queue halowave compare instead of run. By default it has a rank on each core\n"
    "  -o, --output OUT.h5   default: the run file's name with .h5. A sweep writes OUT_0.h5, OUT_1.h5, ...\n"
    "      --force           replace an existing output\n"
    "      --resume          continue an existing output\n"
    "      --profile FILE    site defaults (default: $HALOWAVE_PROFILE, ~/.config/halowave/site.ini, or\n"
    "                        etc/halowave/site.ini in the installation)\n"
    "      --dry-run         print the batch script, and write and submit nothing\n"
    "  -- OPTIONS            pass these to sbatch, as in -- --partition=long --mem=8G\n"
    "      --exec PROGRAM    start your own program in this folder, with all the words that follow. SIGUSR1 warns it\n"
    "                        of the limit, and the job is requeued whenever it exits with 75\n";

static const char info_details[] =
    "      --run-file        print only the run file that made it, which can be run again\n"
    "      --json            print all of it as one JSON object\n";
static const char table_details[] =
    "One output gives the histories of its probes. Several give a row each, with the keys that differ and the "
    "results.\n\n"
    "      --results         give a row for each output, even if there is only one\n"
    "      --key SECTION.KEY add a column for this key, even if it does not differ; repeat it for each\n";
static const char plot_details[] =
    "  -o, --output PICTURE  .png, .svg, .pdf, or .gif for an animation (default: the file's name with .png)\n"
    "      --frame N         count from 0, or back from -1 (default: the last; in 1D, several)\n"
    "      --time T          the frame nearest to this time\n"
    "      --slice AXIS[=V]  cut across x, y, z or r, at V or in the middle (default in 3D: through the extreme)\n"
    "      --zoom AXIS=LOW,HIGH\n"
    "                        part of an axis, or of the histories' t; repeat it for each\n"
    "      --probes          the probes' histories and lines of receivers alone\n"
    "      --dataset NAME    another field, a probe, a line of receivers, a series, or a group of series\n"
    "      --animate         all frames as a GIF\n"
    "\n"
    "      --range LOW,HIGH  of the colour bar, or of a curve's values\n"
    "      --colours KIND    sequential, or diverging about 0 (default: diverging for an equation's field of both "
    "signs)\n"
    "      --log             a logarithmic scale of values\n"
    "      --time-axis KIND  linear or log (default: log if most change comes in the first hundredth of the run)\n"
    "      --contours N      about N contours at round values; 0 for none (default 8, on a smooth field)\n"
    "      --levels A,B,...  contours at these values\n"
    "      --stretch F       stretch the short side F times, or with fill to fill the page (default 1, up to 25:1)\n"
    "      --dpi N           pixels an inch, from 50 to 600 (default 100, and 300 for maps in SVG and PDF)\n"
    "\n"
    "      --title TEXT      default: output.title, or else the label and the time\n"
    "      --no-title        for a figure that has a caption\n"
    "      --label TEXT      what the values are (default: output.label)\n"
    "      --units TEXT      their units, which converts nothing (default: output.units)\n"
    "      --x-label TEXT    the name of the level axis, without units\n"
    "      --y-label TEXT    that of the upright axis\n"
    "      --length-units U  show lengths in U, such as mm; converted if the run gave output.length_units\n"
    "      --time-units U    likewise for times, such as h. Other options always take the run's own units\n";
static const char diff_details[] =
    "      --tolerance T     the largest absolute gap that is not a difference (default 0)\n";

static const command commands[] = {
    {"run", run_operands, "solve a run file and write the result as HDF5", run_details, command_run},
    {"compare", run_operands, "time a solver's schedules against each other", compare_details, command_compare},
    {"submit", submit_operands, "queue a run, a comparison or your own program as a Slurm job", submit_details,
     command_submit},
    {"info", "OUT.h5 [OPTIONS]", "describe an output, finished or not", info_details, command_info},
    {"plot", "OUT.h5 [OPTIONS]", "draw an output as a picture or an animation", plot_details, command_plot},
    {"table", "OUT.h5 ... [OPTIONS]", "print an output's histories, or the results of several, as CSV", table_details,
     command_table},
    {"diff", "A.h5 B.h5 [OPTIONS]", "compare the numbers in two outputs", diff_details, command_diff},
    {"keys", "[SOLVER]", "list the keys of run files, with their defaults", "", command_keys},
    {0},
};

int command_status(hw_status status)
{
    return status == HW_OK ? EXIT_DONE : status == HW_ERR_ARGUMENT ? EXIT_BAD_INPUT : EXIT_FAILED;
}

int command_finish(hw_status status)
{
    if (fflush(stdout) != 0 && status == HW_OK)
        status = hw_error_set(HW_ERR_IO, "cannot write to standard output: %s.", strerror(errno));
    if (status != HW_OK) fprintf(stderr, "halowave: %s\n", hw_error_message());
    return command_status(status);
}

static void print_overview(FILE *stream)
{
    fputs("Usage: halowave COMMAND ...\n"
          "Solves stencil and wavefront problems on MPI ranks and threads.\n\nCommands:\n",
          stream);
    for (const command *entry = commands; entry->name; entry++)
        fprintf(stream, "  %-13s%s\n", entry->name, entry->summary);
    fputs("\nSolvers, chosen by a run file's [run] section:\n", stream);
    for (const solver *const *entry = solver_table; *entry; entry++)
        fprintf(stream, "  %-13s%s\n", (*entry)->name, (*entry)->summary);
    fputs("\nExample:\n"
          "  halowave run runs/heat2d.ini time.end=0.5 -n 2\n"
          "  halowave plot heat2d.h5\n\n"
          "halowave COMMAND --help describes a command; halowave --version gives the version.\n"
          "Exit status: 0 done, 1 failed, 2 bad input, 3 diff found a difference, 75 stopped early and resumable.\n",
          stream);
}

static int print_help(const command *chosen)
{
    printf("Usage: halowave %s %s\nUse it to %s.\n%s%s", chosen->name, chosen->operands, chosen->summary,
           *chosen->details ? "\n" : "", chosen->details);
    return command_finish(HW_OK);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const command *nearest_command(const char *name)
{
    const command *nearest = commands;
    for (const command *entry = commands; entry->name; entry++)
        if (hw_spelling_distance(name, entry->name) < hw_spelling_distance(name, nearest->name)) nearest = entry;
    return nearest;
}

static int refuse_command(const char *name)
{
    const char *nearest = nearest_command(name)->name;
    if (hw_spelling_distance(name, nearest) <= 2)
        return command_finish(hw_error_set(HW_ERR_ARGUMENT, "unknown command '%s'. Did you mean %s?", name, nearest));
    return command_finish(
        hw_error_set(HW_ERR_ARGUMENT,
                     "unknown command '%s'. Start with one, as in halowave run FILE.ini; --help lists them.", name));
}

static void start_early(int argc, char **argv, char **environment)
{
    (void)environment;
    if (argc > 1 && (strcmp(argv[1], "run") == 0 || strcmp(argv[1], "compare") == 0)) early_stop_hold();
    if (hw_memory_check_process(HW_MEMORY_RESERVE, "starting") != HW_OK) _exit(command_finish(HW_ERR_MEMORY));
}

/* This runs before the constructors of the libraries, which take time, and may crash for want of memory. */
__attribute__((used, section(".preinit_array"))) static void (*const first_call)(int, char **, char **) = start_early;

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error with a message, like a full disk */
    hw_hdf5_skip_cleanup();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("halowave %s\n", hw_version());
        return command_finish(HW_OK);
    }
    const bool help = asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0;
    if (help && argc == 2) {
        print_overview(stdout);
        return command_finish(HW_OK);
    }
    const char *name = argv[help ? 2 : 1];
    const command *chosen = nearest_command(name);
    if (strcmp(name, chosen->name) != 0) return refuse_command(name);
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0 && !arguments_is_exec(argv[i]); i++)
        if (help || asks_for_help(argv[i])) return print_help(chosen);
    return chosen->start(argc - 1, argv + 1);
}
