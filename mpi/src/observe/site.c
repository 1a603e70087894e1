#include "observe/site.h"

#include "observe/user_code.h"

#ifdef HWM_HAVE_DW
#include "observe/debug_info.h"
#endif

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* The linker's marks for the start of this library and the end of its code. */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

bool hwm_site_is_inside(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}

typedef struct code_range {
    uintptr_t start, end;
    unsigned long long loads; /* how many libraries had been loaded when it was looked for */
} code_range;

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = library->dlpi_adds;
    return true;
}

static int find_bindings(struct dl_phdr_info *library, size_t size, void *result)
{
    (void)size;
    code_range *code = result;
    if (!strstr(library->dlpi_name, "libhalowave_mpifort.so")) return false;
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        code->start = library->dlpi_addr + segment->p_vaddr;
        code->end = code->start + segment->p_memsz;
    }
    return true;
}

/* The Fortran bindings are a library of their own, which a program may load at any time. */
static bool is_in_bindings(const void *address)
{
    static _Thread_local code_range code;
    unsigned long long loads = code.loads;
    if (!code.end) dl_iterate_phdr(count_loads, &loads);
    if (loads != code.loads) dl_iterate_phdr(find_bindings, &code);
    code.loads = loads;
    return (uintptr_t)address >= code.start && (uintptr_t)address < code.end;
}

static bool is_ours(const void *address)
{
    return hwm_site_is_inside(address) || is_in_bindings(address);
}

typedef struct walk {
    bool was_ours;
    const void *found;
} walk;

static _Unwind_Reason_Code stop_outside(struct _Unwind_Context *frame, void *state)
{
    walk *so_far = state;
    const void *address = (const void *)_Unwind_GetIP(frame);
    bool ours = is_ours(address);
    if (so_far->was_ours && !ours && address) so_far->found = address;
    so_far->was_ours = ours;
    return so_far->found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

const void *hwm_site_outside(const void *caller)
{
    if (!is_ours(caller)) return hwm_user_caller(caller);
    walk so_far = {0};
    _Unwind_Backtrace(stop_outside, &so_far);
    return so_far.found ? hwm_user_caller(so_far.found) : caller;
}

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#ifdef HWM_HAVE_DW
/* Without its parameters. NULL unless it is a name of C++ and the program has that language's library. Free it. */
static char *demangle(const char *symbol)
{
    char *(*function)(const char *, char *, size_t *, int *);
    *(void **)&function = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    int status, depth = 1;
    char *name = function ? function(symbol, NULL, NULL, &status) : NULL;
    char *end = name ? strrchr(name, ')') : NULL;
    while (end && end > name && depth) {
        end--;
        depth += (*end == ')') - (*end == '(');
    }
    if (end && !depth) *end = '\0';
    return name;
}

/* `symbol` is the linker's name for it, and `plain` that in the source. Either may be NULL. */
static void append_function(hwm_report_text *location, const char *symbol, const char *plain)
{
    if (!symbol) symbol = plain;
    char *bare = symbol ? strdup(symbol) : NULL;
    if (!bare) return;
    bare[strcspn(bare, ".")] = '\0'; /* what follows marks a clone that the compiler made */
    bool mangled = strncmp(bare, "_Z", 2) == 0;
    char *demangled = mangled ? demangle(bare) : NULL;
    const char *name = demangled ? demangled : mangled && plain ? plain : bare;
    if (strcmp(name, "MAIN__") == 0) name = "the main program";               /* Fortran's */
    if (strstr(symbol, ".omp_outlined") == symbol) name = "an OpenMP region"; /* clang's */
    size_t length = strlen(location->text);
    if (*name) snprintf(location->text + length, sizeof location->text - length, " in %.200s", name);
    free(demangled);
    free(bare);
}

static void describe(hwm_report_text *location, Dwfl_Module *module, Dwarf_Addr address)
{
    hwm_source_line line = hwm_debug_line(module, address, true);
    if (line.file) {
        snprintf(location->text, sizeof location->text, "%.200s:%d", last_component(line.file), line.number);
    } else {
        const char *path = hwm_dw.dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        Dwarf_Addr bias = 0;
        hwm_dw.dwfl_module_getelf(module, &bias);
        snprintf(location->text, sizeof location->text, "%.200s+%#jx", last_component(path), address - bias);
    }
    append_function(location, line.inlined ? line.linkage_name : hwm_dw.dwfl_module_addrname(module, address),
                    line.name);
}

static bool look_up(hwm_report_text *location, pid_t process, uintptr_t address)
{
    Dwfl *files = hwm_debug_open(process);
    if (!files) return false;
    Dwfl_Module *module = hwm_dw.dwfl_addrmodule(files, address);
    if (module) describe(location, module, address);
    hwm_dw.dwfl_end(files);
    return module;
}
#endif

hwm_report_text hwm_site_text(pid_t process, const void *caller)
{
    hwm_report_text location = {"an unknown place"};
    if (!caller) return location;
    const char *call = (const char *)caller - 1; /* the return address may belong to the next line */
#ifdef HWM_HAVE_DW
    if (look_up(&location, process, (uintptr_t)call)) return location;
#endif
    Dl_info object;
    if ((!process || process == getpid()) && dladdr(call, &object))
        snprintf(location.text, sizeof location.text, "%s+%#tx", last_component(object.dli_fname),
                 call - (const char *)object.dli_fbase);
    return location;
}
