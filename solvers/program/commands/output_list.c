#include "program/commands/output_list.h"

#include "program/allocate.h"
#include "program/commands/outputs.h"

#include <ctype.h>
#include <dirent.h>
#include <halowave/output.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char part_ending[] = ".part";

static bool is_part(const char *path)
{
    return strcmp(output_extension(path), part_ending) == 0;
}

static bool only_serves_a_run(const char *path)
{
    const char *ending = output_extension(path);
    return strcmp(ending, ".checkpoint") == 0 || strcmp(ending, ".lock") == 0 || strcmp(ending, ".new") == 0;
}

/* The length of what precedes the number in OUT_12.h5 or OUT_12.h5.part; 0 for any other name. */
static size_t sweep_stem(const char *path)
{
    char *finished = allocated(strndup(path, strlen(path) - (is_part(path) ? strlen(part_ending) : 0)));
    const size_t end = output_extension(finished) - finished;
    free(finished);
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)path[start - 1])) start--;
    return start < end && start > 0 && path[start - 1] == '_' ? start : 0;
}

static bool share_sweep(const char *one, const char *other)
{
    const size_t stem = sweep_stem(one);
    return stem > 0 && stem == sweep_stem(other) && strncmp(one, other, stem) == 0;
}

static int by_number(const void *first, const void *second)
{
    const char *one = *(char *const *)first, *other = *(char *const *)second;
    const long long a = strtoll(one + sweep_stem(one), NULL, 10), b = strtoll(other + sweep_stem(other), NULL, 10);
    return a != b ? (a > b) - (a < b) : strcmp(one, other);
}

static bool is_sorted(char *const *paths, int count, int (*compare)(const char *, const char *))
{
    for (int at = 1; at < count; at++)
        if (compare(paths[at - 1], paths[at]) > 0) return false;
    return true;
}

/* A shell sorts by bytes, or by the user's locale. */
static void order_sweeps(output_list *list)
{
    setlocale(LC_COLLATE, "");
    for (int first = 0, count; first < list->count; first += count) {
        char **cases = list->paths + first;
        for (count = 1; first + count < list->count && share_sweep(cases[0], cases[count]);) count++;
        if (is_sorted(cases, count, strcmp) || is_sorted(cases, count, strcoll))
            qsort((void *)cases, count, sizeof *cases, by_number);
    }
    setlocale(LC_COLLATE, "C");
}

static bool is_listed(const output_list *list, const char *path, size_t length)
{
    for (int at = 0; at < list->count; at++)
        if (strncmp(list->paths[at], path, length) == 0) return true;
    return false;
}

/* OUT_*.h5 passes over the cases that are still running, or that were stopped. */
static char *find_missed_case(const output_list *list)
{
    const char *first = list->paths[0];
    const int folder_length = (int)(basename(first) - first);
    char *folder_name = allocate_text("%.*s.", folder_length, first), *missed = NULL;
    DIR *folder = sweep_stem(first) > 0 ? opendir(folder_name) : NULL;
    for (const struct dirent *entry; folder && !missed && (entry = readdir(folder));) {
        char *path = allocate_text("%.*s%s", folder_length, first, entry->d_name);
        if (is_part(path) && share_sweep(first, path) && !is_listed(list, path, strlen(path) - strlen(part_ending)))
            missed = path;
        else
            free(path);
    }
    if (folder) closedir(folder);
    free(folder_name);
    return missed;
}

/* Under --force, or while a run is extended, the finished output stays until the new one replaces it. */
void output_list_note_successor(const output_list *list, const char *path)
{
    char *part = allocated(hw_output_file_path(path, HW_FILE_PART));
    if (access(part, F_OK) == 0 && !is_listed(list, part, strlen(part)))
        fprintf(stderr,
                "halowave: %s is from an earlier run. The unfinished %s is to replace it, and is not in the "
                "table.\n",
                path, part);
    free(part);
}

void output_list_note_omissions(const output_list *list)
{
    for (int at = 0; at < list->count; at++) output_list_note_successor(list, list->paths[at]);
    char *missed = find_missed_case(list);
    if (missed)
        fprintf(stderr,
                "halowave: %s is an unfinished case, and is not in the table. A pattern that ends in .h5* adds it.\n",
                missed);
    free(missed);
}

static char *existing_path(const char *word)
{
    char *part = access(word, F_OK) == 0 ? NULL : allocated(hw_output_file_path(word, HW_FILE_PART));
    if (part && access(part, F_OK) == 0) return part;
    free(part);
    return allocated(strdup(word));
}

hw_status output_list_create(char *const *words, int count, output_list *list)
{
    *list = (output_list){.paths = (char **)allocate(count, sizeof(char *))};
    for (int at = 0; at < count; at++)
        if (!only_serves_a_run(words[at])) list->paths[list->count++] = existing_path(words[at]);
    if (list->count == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s holds no results. Name the output, or its .part file.", words[0]);
    order_sweeps(list);
    return HW_OK;
}

void output_list_release(output_list *list)
{
    for (int at = 0; at < list->count; at++) free(list->paths[at]);
    free((void *)list->paths);
}
