#include "observe/site.h"

#ifdef HWM_HAVE_DW
#include "observe/debug_info.h"
#endif

#include <dlfcn.h>
#include <execinfo.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The linker's marks for the start of this library and the end of its code. */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

static bool is_inside(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}

const void *hwm_site_outside(const void *caller)
{
    if (!is_inside(caller)) return caller;
    void *frames[32];
    for (int i = 0, count = backtrace(frames, sizeof frames / sizeof *frames); i < count; i++)
        if (i > 0 && is_inside(frames[i - 1]) && !is_inside(frames[i])) return frames[i];
    return caller;
}

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#ifdef HWM_HAVE_DW
static void describe(hwm_report_text *location, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr in_unit = address, bias = 0;
    Dwarf_Die *unit = hwm_debug_unit(module, &in_unit);
    Dwarf_Line *line = unit ? hwm_dw.dwarf_getsrc_die(unit, in_unit) : NULL;
    const char *file = line ? hwm_dw.dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0, length;
    if (file && hwm_dw.dwarf_lineno(line, &number) == 0) {
        length = snprintf(location->text, sizeof location->text, "%.200s:%d", last_component(file), number);
    } else {
        const char *path = hwm_dw.dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        hwm_dw.dwfl_module_getelf(module, &bias);
        length = snprintf(location->text, sizeof location->text, "%.200s+%#jx", last_component(path), address - bias);
    }
    const char *function = hwm_dw.dwfl_module_addrname(module, address);
    /* A suffix after a dot marks a clone that the compiler made. */
    if (function)
        snprintf(location->text + length, sizeof location->text - length, " in %.*s", (int)strcspn(function, "."),
                 function);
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
