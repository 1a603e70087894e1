#include "observe/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct hwm_libdw hwm_dw;
static Dwfl_Callbacks callbacks;
static bool loaded;

/* libdw's own search for separate debug files may ask a server, which would hold a report up. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *file,
                              const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

static void load(void)
{
    void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library) return;
    loaded = true;
#define RESOLVE(name) loaded &= (*(void **)&hwm_dw.name = dlsym(library, #name)) != NULL;
    HWM_DW_FUNCTIONS(RESOLVE)
    callbacks = (Dwfl_Callbacks){.find_elf = hwm_dw.dwfl_linux_proc_find_elf, .find_debuginfo = find_no_debug_file};
}

Dwfl *hwm_debug_open(pid_t process)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    Dwfl *files = loaded ? hwm_dw.dwfl_begin(&callbacks) : NULL;
    if (!files) return NULL;
    if (hwm_dw.dwfl_linux_proc_report(files, process ? process : getpid()) == 0 &&
        hwm_dw.dwfl_report_end(files, NULL, NULL) == 0)
        return files;
    hwm_dw.dwfl_end(files);
    return NULL;
}

/* Unit by unit, because clang leaves out the index that dwfl_module_addrdie needs. */
Dwarf_Die *hwm_debug_unit(Dwfl_Module *module, Dwarf_Addr *address)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = hwm_dw.dwfl_module_nextcu(module, unit, &bias));) {
        if (hwm_dw.dwarf_haspc(unit, *address - bias) <= 0) continue;
        *address -= bias;
        return unit;
    }
    return NULL;
}

bool hwm_is_system_header(const char *path)
{
    static const char *const folders[] = {"/usr/include/", "/usr/local/include/", "/include/c++/",
                                          "/lib/gcc/",     "/lib64/gcc/",         "/lib/clang/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strstr(path, folders[i])) return true;
    return false;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return hwm_dw.dwarf_formudata(hwm_dw.dwarf_attr_integrate(entry, name, &attribute), &number) == 0 ? number : 0;
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return hwm_dw.dwarf_formstring(hwm_dw.dwarf_attr_integrate(entry, name, &attribute));
}

typedef struct line_search {
    Dwarf_Addr address;
    Dwarf_Files *files;
    hwm_source_line line;
    bool settled;
} line_search;

/* The line so far is in this function. If it is a system header's, go on from where the function was inlined. */
static void leave_function(line_search *search, Dwarf_Die *function, bool inlined)
{
    hwm_source_line *line = &search->line;
    const char *caller = inlined && hwm_is_system_header(line->file)
                             ? hwm_dw.dwarf_filesrc(search->files, number_of(function, DW_AT_call_file), NULL, NULL)
                             : NULL;
    search->settled = !caller;
    if (caller)
        *line = (hwm_source_line){.file = caller, .number = (int)number_of(function, DW_AT_call_line)};
    else
        *line = (hwm_source_line){line->file, line->number, string_of(function, DW_AT_name),
                                  string_of(function, DW_AT_linkage_name), inlined};
}

/* Innermost first. */
static void leave_scopes(line_search *search, Dwarf_Die *scope)
{
    Dwarf_Die entry;
    for (int end = hwm_dw.dwarf_child(scope, &entry); !end; end = hwm_dw.dwarf_siblingof(&entry, &entry)) {
        if (hwm_dw.dwarf_haspc(&entry, search->address) <= 0) continue;
        leave_scopes(search, &entry);
        break;
    }
    int tag = hwm_dw.dwarf_tag(scope);
    if (!search->settled && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine))
        leave_function(search, scope, tag == DW_TAG_inlined_subroutine);
}

static int try_function(Dwarf_Die *function, void *state)
{
    line_search *search = state;
    if (hwm_dw.dwarf_haspc(function, search->address) <= 0) return DWARF_CB_OK;
    leave_scopes(search, function);
    return DWARF_CB_ABORT;
}

hwm_source_line hwm_debug_line(Dwfl_Module *module, Dwarf_Addr address, bool named)
{
    Dwarf_Die *unit = hwm_debug_unit(module, &address);
    Dwarf_Line *row = unit ? hwm_dw.dwarf_getsrc_die(unit, address) : NULL;
    line_search search = {.address = address};
    if (!row || hwm_dw.dwarf_lineno(row, &search.line.number) != 0) return search.line;
    search.line.file = hwm_dw.dwarf_linesrc(row, NULL, NULL);
    if (search.line.file && (named || hwm_is_system_header(search.line.file)) &&
        hwm_dw.dwarf_getsrcfiles(unit, &search.files, NULL) == 0)
        hwm_dw.dwarf_getfuncs(unit, try_function, &search, 0);
    return search.line;
}
