#include "backend/module_object.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct hwi_module {
    int file; /* open while loaded, so that no other module has its path */
    void *library;
    hwi_entry *entry;
};

enum { PATH_BYTES = 64 };

static bool lies_within(hwi_bytes object, uint64_t offset, uint64_t size)
{
    return offset <= object.size && size <= object.size - offset;
}

/* dlopen maps a truncated object without complaint, and then dies of SIGBUS. */
bool hwi_object_is_whole(hwi_bytes object)
{
    Elf64_Ehdr header;
    if (object.size < sizeof header) return false;
    memcpy(&header, object.data, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_type != ET_DYN || !lies_within(object, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)) ||
        !lies_within(object, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
        return false;
    for (int which = 0; which < header.e_phnum; which++) {
        Elf64_Phdr segment;
        memcpy(&segment, object.data + header.e_phoff + which * sizeof segment, sizeof segment);
        if (!lies_within(object, segment.p_offset, segment.p_filesz)) return false;
    }
    return true;
}

/* By the process's number, because a debugger would take /proc/self for its own. */
static void name_file(int file, char path[PATH_BYTES])
{
    char process[16] = "";
    const bool known = readlink("/proc/self", process, sizeof process - 1) > 0;
    snprintf(path, PATH_BYTES, "/proc/%s/fd/%d", known ? process : "self", file);
}

/* dlopen answers a path that it knows with the old object, and dlclose need not make it forget. */
static bool find_unused_path(int *file, char path[PATH_BYTES])
{
    for (;;) {
        name_file(*file, path);
        void *earlier = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
        if (!earlier) return true;
        dlclose(earlier);
        const int next = fcntl(*file, F_DUPFD_CLOEXEC, *file + 1);
        if (next < 0) return false;
        close(*file);
        *file = next;
    }
}

static hw_status load(hwi_bytes object, hwi_module *module)
{
    char path[PATH_BYTES];
    module->file = memfd_create("halowave-kernel", MFD_CLOEXEC);
    if (module->file < 0 || !hwi_bytes_write(module->file, object.data, object.size) ||
        !find_unused_path(&module->file, path))
        return hw_error_set(HW_ERR_IO, "compiled code cannot be put in a memory file (%s). Check ulimit -f and -n.",
                            strerror(errno));
    module->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = module->library ? dlsym(module->library, "hw_generated") : NULL;
    if (!symbol)
        return hw_error_set(HW_ERR_FAILED,
                            "compiled code does not load (%s). Check that /proc is mounted, and set HALOWAVE_CC to "
                            "a gcc or clang for this machine.",
                            dlerror());
    memcpy(&module->entry, &symbol, sizeof symbol);
    return HW_OK;
}

hw_status hwi_object_load(hwi_bytes object, hwi_module **module)
{
    *module = calloc(1, sizeof **module);
    if (!*module) return hw_error_set(HW_ERR_MEMORY, "out of memory for compiled code.");
    const hw_status status = load(object, *module);
    if (status == HW_OK) return HW_OK;
    hwi_module_unload(*module);
    *module = NULL;
    return status;
}

void hwi_module_unload(hwi_module *module)
{
    if (!module) return;
    if (module->library) dlclose(module->library);
    if (module->file >= 0) close(module->file);
    free(module);
}

hwi_entry *hwi_module_entry(const hwi_module *module)
{
    return module->entry;
}
