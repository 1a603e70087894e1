#include "backend/cache.h"

#include "backend/cache_entry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LIMIT_BYTES = 64 << 20, HASH_DIGITS = 16, NAME_BYTES = 64 };

static const char suffix[] = ".kernel";
static const char remedy[] = "Set HALOWAVE_CACHE to a folder that only you can write.";

typedef struct {
    char name[NAME_BYTES];
    time_t used;
    off_t size;
} cached_file;

static bool is_private(int file)
{
    struct stat facts;
    return fstat(file, &facts) == 0 && facts.st_uid == geteuid() && !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

/* Under sudo HOME may still be the caller's, where folders of root's would lock the caller out. */
static bool is_own_home(const char *home)
{
    struct stat facts;
    return home && home[0] == '/' && stat(home, &facts) == 0 && facts.st_uid == geteuid();
}

static bool find_folder(char path[PATH_MAX])
{
    const char *chosen = getenv("HALOWAVE_CACHE"), *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (chosen && *chosen) return snprintf(path, PATH_MAX, "%s", chosen) < PATH_MAX;
    if (caches && caches[0] == '/') return snprintf(path, PATH_MAX, "%s/halowave/kernels", caches) < PATH_MAX;
    return is_own_home(home) && snprintf(path, PATH_MAX, "%s/.cache/halowave/kernels", home) < PATH_MAX;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

static void name_entry(const char *key, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "%0*" PRIx64 "%s", HASH_DIGITS, hwi_bytes_hash(key, strlen(key)), suffix);
}

/* Owners are checked on the open descriptors, so nothing can be swapped between the check and the use. */
static int open_entry(const char *key)
{
    char path[PATH_MAX], name[NAME_BYTES];
    const int folder = find_folder(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0) return -1;
    name_entry(key, name);
    const int file = is_private(folder) ? openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    close(folder);
    if (file < 0 || is_private(file)) return file;
    close(file);
    return -1;
}

hwi_bytes hwi_cache_find(const char *key)
{
    const int file = open_entry(key);
    if (file < 0) return (hwi_bytes){0};
    const hwi_bytes entry = hwi_bytes_read(file), object = hwi_cache_entry_object(entry, key);
    if (object.data) futimens(file, NULL); /* the time of last use */
    close(file);
    if (object.data) return (hwi_bytes){memmove(entry.data, object.data, object.size), object.size};
    free(entry.data);
    return (hwi_bytes){0};
}

/* An entry, or a part of one that a killed process left. The folder may hold other files, which are never removed. */
static int is_cache_file(const struct dirent *file)
{
    const char *name = file->d_name;
    return strspn(name, "0123456789abcdef") == HASH_DIGITS && strlen(name) < NAME_BYTES &&
           strncmp(name + HASH_DIGITS, suffix, strlen(suffix)) == 0;
}

static int newest_first(const void *a, const void *b)
{
    const time_t first = ((const cached_file *)a)->used, second = ((const cached_file *)b)->used;
    return (first < second) - (first > second);
}

/* For free(). */
static cached_file *list_files(int folder, int *count)
{
    struct dirent **found;
    const int names = scandirat(folder, ".", &found, is_cache_file, NULL);
    *count = 0;
    if (names < 0) return NULL;
    cached_file *files = calloc(names + 1, sizeof *files);
    for (int which = 0; which < names; which++) {
        struct stat facts;
        if (files && fstatat(folder, found[which]->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0) {
            files[*count] = (cached_file){.used = facts.st_mtime, .size = facts.st_size};
            memcpy(files[(*count)++].name, found[which]->d_name, strlen(found[which]->d_name));
        }
        free(found[which]);
    }
    free(found);
    return files;
}

static void make_space(int folder, size_t needed)
{
    int count;
    cached_file *files = list_files(folder, &count);
    if (!files) return;
    qsort(files, count, sizeof *files, newest_first);
    size_t kept = needed;
    for (int which = 0; which < count; which++) {
        if (kept + files[which].size <= LIMIT_BYTES)
            kept += files[which].size;
        else
            unlinkat(folder, files[which].name, 0);
    }
    free(files);
}

/* Readers see the old file or the new one. After a crash the checksum rejects what did not reach the disk.
 * Returns an errno. */
static int write_by_rename(int folder, const char *name, hwi_bytes entry)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char partial[2 * NAME_BYTES];
    snprintf(partial, sizeof partial, "%s.%d.%ld", name, (int)getpid(), now.tv_nsec);
    const int file = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) return errno;
    int error = hwi_bytes_write(file, entry.data, entry.size) ? 0 : errno;
    if (close(file) != 0 && !error) error = errno;
    if (!error && renameat(folder, partial, folder, name) != 0) error = errno;
    if (error) unlinkat(folder, partial, 0);
    return error;
}

static hw_status report_unwritable(const char *path, int error)
{
    return hw_error_set(HW_ERR_IO, "the cache %s cannot be written (%s). %s", path, strerror(error), remedy);
}

static hw_status store_in(int folder, const char *path, const char *key, hwi_bytes object)
{
    if (!is_private(folder))
        return hw_error_set(HW_ERR_IO, "the cache %s is not used, since another user can write it. %s", path, remedy);
    const hwi_bytes entry = hwi_cache_entry_make(key, object);
    if (!entry.data) return hwi_out_of_memory("compiled code");
    char name[NAME_BYTES];
    name_entry(key, name);
    make_space(folder, entry.size);
    const int error = entry.size > HWI_LARGEST_FILE ? EFBIG : write_by_rename(folder, name, entry);
    free(entry.data);
    return error ? report_unwritable(path, error) : HW_OK;
}

hw_status hwi_cache_store(const char *key, hwi_bytes object)
{
    char path[PATH_MAX];
    if (!find_folder(path)) return hw_error_set(HW_ERR_IO, "there is no home folder for the cache. %s", remedy);
    make_folders(path);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return report_unwritable(path, errno);
    const hw_status status = store_in(folder, path, key, object);
    close(folder);
    return status;
}
