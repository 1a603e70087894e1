#include "program/inspect/origins.h"

#include "program/allocate.h"

#include <hdf5.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Virtual datasets may be made of one another, even in a circle. */
enum { DEEPEST = 4 };

static bool reads(const char *path, const char *name, const struct stat *other, int depth);

static bool is_file(const char *path, const struct stat *other)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_dev == other->st_dev && file.st_ino == other->st_ino;
}

/* HDF5 looks for a source under its name, beside the file that names it, and there under its last part alone. */
static bool source_reads(const char *holder, const char *source, const char *name, const struct stat *other, int depth)
{
    if (strcmp(source, ".") == 0) return reads(holder, name, other, depth);
    const int folder = (int)(basename(holder) - holder);
    char *beside = allocate_text("%.*s%s", folder, holder, *source == '/' ? basename(source) : source);
    const bool found = reads(source, name, other, depth) || reads(beside, name, other, depth);
    free(beside);
    return found;
}

static bool layout_reads(hid_t creation, const char *holder, const struct stat *other, int depth)
{
    char source[PATH_MAX] = "", name[PATH_MAX] = "";
    for (int part = 0; part < H5Pget_external_count(creation); part++)
        if (H5Pget_external(creation, part, sizeof source - 1, source, NULL, NULL) >= 0 && is_file(source, other))
            return true;
    size_t count = 0;
    if (depth < DEEPEST && H5Pget_layout(creation) == H5D_VIRTUAL) H5Pget_virtual_count(creation, &count);
    for (size_t part = 0; part < count; part++) {
        H5Pget_virtual_filename(creation, part, source, sizeof source - 1);
        H5Pget_virtual_dsetname(creation, part, name, sizeof name - 1);
        if (source_reads(holder, source, name, other, depth + 1)) return true;
    }
    return false;
}

typedef struct {
    const struct stat *other;
    bool found;
} link_search;

/* Every file on a chain of external links is the parent of the next, except the last. */
static herr_t note_link(const char *parent, const char *group, const char *child, const char *object, unsigned *flags,
                        hid_t access, void *context)
{
    (void)group, (void)child, (void)object, (void)flags, (void)access;
    link_search *search = context;
    search->found |= is_file(parent, search->other);
    return 0;
}

static bool dataset_reads(hid_t file, const char *name, const struct stat *other, int depth)
{
    link_search search = {other, false};
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_elink_cb(access, note_link, &search);
    const hid_t dataset = H5Dopen2(file, name, access), creation = H5Dget_create_plist(dataset);
    char holder[PATH_MAX] = "";
    if (H5Fget_name(dataset, holder, sizeof holder - 1) > 0)
        search.found = search.found || is_file(holder, other) || layout_reads(creation, holder, other, depth);
    H5Pclose(creation);
    H5Dclose(dataset);
    H5Pclose(access);
    return search.found;
}

static bool reads(const char *path, const char *name, const struct stat *other, int depth)
{
    struct stat kind;
    if (is_file(path, other)) return true;
    if (stat(path, &kind) != 0 || !S_ISREG(kind.st_mode)) return false; /* opening a pipe would wait */
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    H5Pset_file_locking(access, false, true);
#endif
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    const bool found = file >= 0 && dataset_reads(file, name, other, depth);
    H5Fclose(file);
    H5Pclose(access);
    return found;
}

bool origins_include(const char *path, const char *dataset, const char *other)
{
    struct stat wanted;
    if (stat(other, &wanted) != 0) return false;
    bool found = false;
    H5E_BEGIN_TRY
    {
        found = reads(path, dataset, &wanted, 0);
    }
    H5E_END_TRY
    return found;
}
