#include "program/submit/program.h"

#include "program/allocate.h"

#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0, or why the file cannot be run. */
static int fault_of(const char *path)
{
    struct stat kind;
    if (stat(path, &kind) != 0 || access(path, X_OK) != 0) return errno;
    return S_ISREG(kind.st_mode) ? 0 : S_ISDIR(kind.st_mode) ? EISDIR : EACCES;
}

/* Links stay as they are: a virtual environment's Python, for one, depends on the name that it was called by. */
static char *absolute(const char *folder, const char *path)
{
    if (*path == '/') return allocate_text("%s", path);
    return allocate_text("%s/%s", folder, path + (strncmp(path, "./", 2) == 0 ? 2 : 0));
}

static char *search(const char *name, const char *folder)
{
    for (const char *place = getenv("PATH"); place && *place; place += strspn(place, ":")) {
        const int length = (int)strcspn(place, ":");
        char *candidate = allocate_text("%.*s/%s", length, place, name);
        char *found = length > 0 && fault_of(candidate) == 0 ? absolute(folder, candidate) : NULL;
        free(candidate);
        if (found) return found;
        place += length;
    }
    return NULL;
}

bool program_is_at(const char *path)
{
    char start[4] = "";
    FILE *stream = fault_of(path) == 0 ? fopen(path, "rb") : NULL;
    if (!stream) return false;
    const bool is_read = fread(start, sizeof start, 1, stream) == 1;
    fclose(stream);
    return is_read && (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "#!", 2) == 0);
}

/* Sites and distributions add to these names, as in halowave-mpiexec and mpirun.openmpi. */
static bool is_launcher(const char *name)
{
    static const char *const patterns[] = {"srun",      "mpiexec",  "mpirun",  "*-mpiexec", "*-mpirun",
                                           "mpiexec.*", "mpirun.*", "orterun", "prterun"};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (fnmatch(patterns[i], basename(name), 0) == 0) return true;
    return false;
}

hw_status program_find(const char *name, const char *folder, const profile *site, char **path)
{
    if (is_launcher(name))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "the job starts the ranks itself, so each would run its own %s. Leave the launcher out, as "
                            "in halowave submit --nodes 2 --ranks-per-node 4 --exec ./solver.",
                            name);
    const bool bare = !strchr(name, '/'), path_may_change = *site->modules || site->setup;
    *path = bare ? search(name, folder) : NULL;
    if (bare && path_may_change && (*path || fault_of(name) != 0)) {
        free(*path);
        *path = allocate_text("%s", name);
    }
    if (*path) return HW_OK;
    *path = absolute(folder, name);
    const int fault = fault_of(*path);
    if (fault == 0) return HW_OK;
    if (bare && fault == ENOENT)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot run %s: it is neither on the PATH nor in this folder.", name);
    return hw_error_set(HW_ERR_ARGUMENT, "cannot run %s: %s.", name, strerror(fault));
}
