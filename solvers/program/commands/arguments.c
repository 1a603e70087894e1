#include "program/commands/arguments.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 24, LARGEST_COUNT = 1 << 20, MOST_THREADS = 4096, FIRST_CODE = 256 };

static hw_status store(const command_option *option, char *value)
{
    char *end;
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = value;
        if (!*value) return hw_error_set(HW_ERR_ARGUMENT, "the value of --%s is empty.", option->name);
    } else if (option->list) {
        option->list->words[option->list->count++] = value;
    } else if (option->count) {
        if (option->letter == 'n' && strcmp(value, "p") == 0) return hw_error_set(HW_ERR_ARGUMENT, "write -n for -np.");
        const long count = strtol(value, &end, 10);
        if (*end || count < 1 || count > LARGEST_COUNT)
            return hw_error_set(HW_ERR_ARGUMENT, "'%s' is not valid for --%s. Give a whole number from 1 to %d.", value,
                                option->name, LARGEST_COUNT);
        *option->count = (int)count;
    } else {
        *option->number = strtod(value, &end);
        if (end == value || *end || !isfinite(*option->number))
            return hw_error_set(HW_ERR_ARGUMENT, "'%s' is not valid for --%s. Give a number.", value, option->name);
    }
    return HW_OK;
}

static hw_status refuse(char **argv, int code, const command_option *options)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    const char *word = optopt > 0 && optopt < FIRST_CODE ? letter : argv[optind - 1];
    if (code == ':') return hw_error_set(HW_ERR_ARGUMENT, "%s needs a value.", word);
    while (options->name) options++;
    return hw_error_set(HW_ERR_ARGUMENT, "unknown option %s. halowave %s --help lists the options.%s%s", word, argv[0],
                        options->advice ? " " : "", options->advice ? options->advice : "");
}

hw_status arguments_parse(int argc, char **argv, const command_option *options, int *operands)
{
    struct option names[MOST_OPTIONS + 1] = {{0}};
    char letters[2 * MOST_OPTIONS + 3] = "-:", *end = letters + 2; /* operands in place, and no messages */
    for (int i = 0; i < MOST_OPTIONS && options[i].name; i++) {
        names[i] = (struct option){options[i].name, !options[i].flag, NULL, FIRST_CODE + i};
        if (options[i].letter) *end++ = options[i].letter;
        if (options[i].letter && !options[i].flag) *end++ = ':';
    }
    *operands = 0;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        if (code == '?' || code == ':') return refuse(argv, code, options);
        if (code == 1) argv[++*operands] = optarg;
        for (int i = 0; names[i].name; i++)
            if (code == FIRST_CODE + i || code == options[i].letter) HW_TRY(store(&options[i], optarg));
    }
    while (optind < argc) argv[++*operands] = argv[optind++];
    return HW_OK;
}

hw_status arguments_check_threads(int threads)
{
    if (threads <= MOST_THREADS) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "-t %d is over the limit of %d threads.", threads, MOST_THREADS);
}

bool arguments_is_exec(const char *word)
{
    return strcmp(word, "--exec") == 0 || strncmp(word, "--exec=", strlen("--exec=")) == 0;
}
