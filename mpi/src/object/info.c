#include "object/info.h"

#include "boot/boot.h"
#include "util/text.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static hwm_info_entry *find_entry(const hwm_info *info, const char *key)
{
    for (int i = 0; info && i < info->length; i++)
        if (strcmp(info->entries[i].key, key) == 0) return &info->entries[i];
    return NULL;
}

const char *hwm_info_get(const hwm_info *info, const char *key)
{
    const hwm_info_entry *entry = find_entry(info, key);
    return entry ? entry->value : NULL;
}

bool hwm_info_is_true(const hwm_info *info, const char *key)
{
    const char *value = hwm_info_get(info, key);
    return value && strcmp(value, "true") == 0;
}

void hwm_info_set(hwm_info *info, const char *key, const char *value)
{
    hwm_info_entry *entry = find_entry(info, key);
    char *copy = hwm_copy_text(value);
    if (entry) {
        free(entry->value);
        entry->value = copy;
        return;
    }
    info->entries = hwm_reallocate(info->entries, info->length + 1, sizeof *entry);
    info->entries[info->length++] = (hwm_info_entry){hwm_copy_text(key), copy};
}

void hwm_info_set_number(hwm_info *info, const char *key, long long value)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", value);
    hwm_info_set(info, key, text);
}

bool hwm_info_delete(hwm_info *info, const char *key)
{
    hwm_info_entry *entry = find_entry(info, key);
    if (!entry) return false;
    free(entry->key);
    free(entry->value);
    info->length--;
    memmove(entry, entry + 1, (info->entries + info->length - entry) * sizeof *entry);
    return true;
}

hwm_info *hwm_info_copy(const hwm_info *original)
{
    hwm_info *info = hwm_allocate(1, sizeof *info);
    hwm_object_publish(&info->object, HWM_KIND_INFO);
    for (int i = 0; original && i < original->length; i++)
        hwm_info_set(info, original->entries[i].key, original->entries[i].value);
    return info;
}

void hwm_info_destroy(hwm_info *info)
{
    if (!info) return;
    hwm_object_retire(&info->object);
    for (int i = 0; i < info->length; i++) {
        free(info->entries[i].key);
        free(info->entries[i].value);
    }
    free(info->entries);
    free(info);
}

/* The C library passes constructors the arguments of main, so they are known even if MPI_Init is given none. */
static int process_argc;
static char **process_argv;
static hwm_info environment;

__attribute__((constructor)) static void define_environment(int argc, char **argv)
{
    process_argc = argc;
    process_argv = argv;
    hwm_object_predefine(&environment.object, HWM_KIND_INFO, MPI_INFO_ENV);
}

/** Set the key to the words, separated by spaces and cut to the longest value that an info may hold. */
static void set_words(hwm_info *info, const char *key, int count, char *const *words)
{
    char text[MPI_MAX_INFO_VAL];
    size_t length = 0;
    for (int i = 0; i < count && words[i] && length < sizeof text; i++)
        length += snprintf(text + length, sizeof text - length, i ? " %s" : "%s", words[i]);
    if (length > 0) hwm_info_set(info, key, text);
}

void hwm_info_describe_memory_kinds(hwm_info *info)
{
    hwm_info_set(info, "mpi_memory_alloc_kinds", "mpi,system");
}

void hwm_info_describe_start(hwm_info *info, int argc, char *const *argv)
{
    struct utsname system;
    char directory[PATH_MAX];
    if (!argv) {
        argc = process_argc;
        argv = process_argv;
    }
    if (argc > 0) {
        set_words(info, "command", 1, argv);
        set_words(info, "argv", argc - 1, argv + 1);
    }
    if (uname(&system) == 0) {
        hwm_info_set(info, "host", system.nodename);
        hwm_info_set(info, "arch", system.machine);
    }
    set_words(info, "wdir", 1, (char *[]){getcwd(directory, sizeof directory)});
    hwm_info_set(info, "mpi_initial_errhandler", "mpi_errors_are_fatal");
    hwm_info_describe_memory_kinds(info);
}

hwm_info *hwm_info_find(const void *handle)
{
    if (handle == MPI_INFO_ENV) {
        if (environment.length == 0) hwm_info_describe_start(&environment, 0, NULL);
        if (hwm_this_job.size > 0 && !hwm_info_get(&environment, "maxprocs"))
            hwm_info_set_number(&environment, "maxprocs", hwm_this_job.size);
    }
    return hwm_object_find(handle, HWM_KIND_INFO);
}
