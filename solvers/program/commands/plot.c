/* halowave plot: a solver's own picture of its output if it has one, and otherwise a view of any dataset. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/solvers.h"
#include "program/compare/halos/halos.h"
#include "program/inspect/view.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct {
    view_request request;
    const char *picture;
    command_list zooms;
    bool styled; /* An option other than -o was given. */
} plot_options;

/* The length of the first `length` bytes of `path` without `ending`, if they end so. */
static size_t without(const char *path, size_t length, const char *ending)
{
    const size_t tail = strlen(ending);
    return length >= tail && strncasecmp(path + length - tail, ending, tail) == 0 ? length - tail : length;
}

static bool ends_with(const char *path, const char *ending)
{
    return without(path, strlen(path), ending) < strlen(path);
}

static char *default_picture(const char *output, const plot_options *options)
{
    const size_t stem = without(output, without(output, strlen(output), ".part"), ".h5");
    return allocate_text("%.*s%s", (int)stem, output,
                         options->request.animate  ? ".gif"
                         : options->request.probes ? "-probes.png"
                                                   : ".png");
}

/* `maker` and `settings` are those of the run that made the file, or NULL. */
static hw_status draw(const hw_reader *file, const solver *maker, const run_file *settings, plot_options *options,
                      const char *picture)
{
    view_request *request = &options->request;
    const bool animated = ends_with(picture, ".gif");
    if (request->animate && !animated)
        return hw_error_set(HW_ERR_ARGUMENT, "an animation is a GIF, so end the name %s with .gif.", picture);
    if (file->kind == HW_FILE_CHECKPOINT && maker && maker->plot)
        return hw_error_set(HW_ERR_ARGUMENT, "%s holds only what a resume needs. Plot the .part file beside it.",
                            file->path);
    /* An unfinished output's frames are whole, but its other datasets are not. */
    const bool whole = file->frames > 0 || file->kind != HW_FILE_PART;
    const bool is_plain = maker && !animated && whole && !options->styled;
    if (is_plain && maker->trial && halos_are_in(file)) return halos_plot(file, picture);
    if (is_plain && maker->plot) return maker->plot(settings, file->path, picture);
    request->animate = animated;
    return view_plot(file, request, picture);
}

static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static hw_status plot(const hw_reader *file, plot_options *options, const char *picture)
{
    if (same_file(picture, file->path))
        return hw_error_set(HW_ERR_ARGUMENT, "the picture would replace %s itself. Choose another name.", picture);
    run_file *settings = NULL;
    const solver *maker = NULL;
    /* A user's own program may have put anything in the attribute. */
    const bool known = file->run_file && solver_load(file->path, file->run_file, 0, NULL, &settings, &maker) == HW_OK;
    hw_status status = known ? run_file_spare_inputs(settings, picture) : HW_OK;
    if (status == HW_OK) status = draw(file, known ? maker : NULL, settings, options, picture);
    run_file_destroy(settings);
    return status;
}

static bool is_given(const command_option *option)
{
    return option->flag   ? *option->flag
           : option->text ? *option->text != NULL
                          : (option->list ? option->list->count : *option->count) > 0;
}

static hw_status read_options(int argc, char **argv, plot_options *options)
{
    view_request *request = &options->request;
    const command_option table[] = {{"output", 'o', .text = &options->picture},
                                    {"dataset", .text = &request->dataset},
                                    {"frame", .text = &request->frame},
                                    {"time", .text = &request->time},
                                    {"slice", .text = &request->slice},
                                    {"range", .text = &request->range},
                                    {"colours", .text = &request->colours},
                                    {"log", .flag = &request->log},
                                    {"probes", .flag = &request->probes},
                                    {"animate", .flag = &request->animate},
                                    {"zoom", .list = &options->zooms},
                                    {"stretch", .text = &request->stretch},
                                    {"contours", .text = &request->contours},
                                    {"levels", .text = &request->levels},
                                    {"time-axis", .text = &request->time_axis},
                                    {"title", .text = &request->title},
                                    {"no-title", .flag = &request->no_title},
                                    {"label", .text = &request->label},
                                    {"units", .text = &request->units},
                                    {"x-label", .text = &request->x_label},
                                    {"y-label", .text = &request->y_label},
                                    {"length-units", .text = &request->length_units},
                                    {"time-units", .text = &request->time_units},
                                    {"dpi", .count = &request->dpi},
                                    {0}};
    int operands;
    HW_TRY(arguments_parse(argc, argv, table, &operands));
    for (const command_option *option = table + 1; option->name; option++) options->styled |= is_given(option);
    request->zooms = options->zooms.words;
    request->zoom_count = options->zooms.count;
    if (operands != 1)
        return hw_error_set(HW_ERR_ARGUMENT, "plot takes one file, as in halowave plot OUT.h5 -o u.png.");
    if (request->probes && request->dataset)
        return hw_error_set(HW_ERR_ARGUMENT, "give --probes or --dataset, not both.");
    return HW_OK;
}

static hw_status plot_file(const char *path, plot_options *options)
{
    char *picture = options->picture ? allocated(strdup(options->picture)) : default_picture(path, options);
    hw_reader *file = NULL;
    hw_status status = inspect_open(path, &file);
    if (status == HW_OK) status = plot(file, options, picture);
    if (status == HW_OK) printf("Wrote %s\n", picture);
    hw_reader_close(file);
    free(picture);
    return status;
}

int command_plot(int argc, char **argv)
{
    plot_options options = {.zooms.words = (char **)allocate(argc, sizeof(char *))};
    hw_status status = read_options(argc, argv, &options);
    if (status == HW_OK) status = plot_file(argv[1], &options);
    free((void *)options.zooms.words);
    return command_finish(status);
}
