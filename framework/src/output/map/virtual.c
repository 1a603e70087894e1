#include "output/map/virtual.h"

#include <halowave/reader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_in(const char *folder, size_t length, const char *name, char found[PATH_MAX])
{
    return snprintf(found, PATH_MAX, "%.*s%s%s", (int)length, folder, length ? "/" : "", name) < PATH_MAX &&
           access(found, R_OK) == 0;
}

static bool find_beside(const char *holder, const char *name, char found[PATH_MAX])
{
    return find_in(holder, basename(holder) - holder, name, found);
}

static bool find_by_prefix(const char *holder, const char *name, char found[PATH_MAX])
{
    static const char origin[] = "${ORIGIN}";
    char relative[PATH_MAX];
    for (const char *next = getenv("HDF5_VDS_PREFIX"); next && *next; next += strspn(next, ":")) {
        const size_t length = strcspn(next, ":"), skip = strlen(origin);
        if (strncmp(next, origin, skip) == 0
                ? snprintf(relative, PATH_MAX, ".%.*s/%s", (int)(length - skip), next + skip, name) < PATH_MAX &&
                      find_beside(holder, relative, found)
                : find_in(next, length, name, found))
            return true;
        next += length;
    }
    return false;
}

/* Look for a virtual dataset's source file where HDF5 does, and in its order. */
static bool find_source(hid_t dataset, const char *name, char found[PATH_MAX])
{
    char holder[PATH_MAX] = "", target[PATH_MAX];
    H5Fget_name(dataset, holder, sizeof holder);
    if (strcmp(name, ".") == 0) return find_in("", 0, holder, found);
    if (*name == '/' && find_in("", 0, name, found)) return true;
    if (*name == '/') name = basename(name);
    return find_by_prefix(holder, name, found) || find_beside(holder, name, found) || find_in("", 0, name, found) ||
           (realpath(holder, target) && find_beside(target, name, found));
}

/* In a source's name %% stands for %. */
static bool unescape(char *name)
{
    const char *from = name;
    for (; *from; from++) {
        if (*from == '%' && *++from != '%') return false;
        *name++ = *from;
    }
    *name = '\0';
    return true;
}

bool hwi_virtual_source_find(hid_t dataset, hid_t creation, size_t which, hwi_virtual_source *source)
{
    *source = (hwi_virtual_source){0};
    H5Pget_virtual_filename(creation, which, source->file, PATH_MAX - 1);
    H5Pget_virtual_dsetname(creation, which, source->dataset, PATH_MAX - 1);
    if (!unescape(source->file) || !unescape(source->dataset)) return false;
    if (!find_source(dataset, source->file, source->path)) *source->path = '\0';
    return true;
}

/* Whether a dataset reads the file `wanted`. */
typedef struct {
    struct stat wanted;
    bool found;
} file_search;

static void search_dataset(file_search *search, const char *path, const char *name, int nesting);

static void note_file(file_search *search, const char *path)
{
    struct stat file;
    search->found |=
        stat(path, &file) == 0 && file.st_dev == search->wanted.st_dev && file.st_ino == search->wanted.st_ino;
}

/* Every file on a chain of external links is the parent of the next, except the last. */
static herr_t note_link(const char *parent, const char *group, const char *child, const char *object, unsigned *flags,
                        hid_t access, void *search)
{
    (void)group, (void)child, (void)object, (void)flags, (void)access;
    note_file(search, parent);
    return 0;
}

static void search_layout(file_search *search, hid_t dataset, hid_t creation, int nesting)
{
    char path[PATH_MAX] = "";
    if (H5Fget_name(dataset, path, sizeof path - 1) > 0) note_file(search, path);
    for (int part = 0; part < H5Pget_external_count(creation); part++)
        if (H5Pget_external(creation, part, sizeof path - 1, path, NULL, NULL) >= 0) note_file(search, path);
    size_t count = 0;
    if (nesting < HWI_MOST_NESTING && H5Pget_layout(creation) == H5D_VIRTUAL) H5Pget_virtual_count(creation, &count);
    hwi_virtual_source source;
    for (size_t part = 0; part < count; part++)
        if (hwi_virtual_source_find(dataset, creation, part, &source))
            search_dataset(search, source.path, source.dataset, nesting + 1);
}

static void search_dataset(file_search *search, const char *path, const char *name, int nesting)
{
    struct stat kind;
    note_file(search, path);
    if (search->found || !name || stat(path, &kind) != 0 || !S_ISREG(kind.st_mode))
        return; /* opening a pipe would wait */
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hid_t file = hwi_h5_open_file(&h5, path), access = hwi_h5_keep(&h5, H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_elink_cb(access, note_link, search);
    const hid_t dataset = hwi_h5_keep(&h5, H5Dopen2(file, name, access));
    if (dataset >= 0) search_layout(search, dataset, hwi_h5_keep(&h5, H5Dget_create_plist(dataset)), nesting);
    hwi_h5_leave(&h5);
}

int hw_dataset_reads_file(const char *path, const char *dataset, const char *other)
{
    file_search search = {.found = false};
    if (path && other && stat(other, &search.wanted) == 0) search_dataset(&search, path, dataset, 0);
    return search.found;
}
