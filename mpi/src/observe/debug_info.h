/* libdw, loaded when it is first needed, so that a program neither pays for it nor requires it. */
#ifndef HWM_OBSERVE_DEBUG_INFO_H
#define HWM_OBSERVE_DEBUG_INFO_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <sys/types.h>

// clang-format off
#define HWM_DW_FUNCTIONS(EACH)                                                                                         \
    EACH(dwfl_begin) EACH(dwfl_end) EACH(dwfl_linux_proc_find_elf) EACH(dwfl_linux_proc_report) EACH(dwfl_report_end)  \
    EACH(dwfl_addrmodule) EACH(dwfl_module_info) EACH(dwfl_module_getelf) EACH(dwfl_module_addrname)                   \
    EACH(dwfl_module_nextcu) EACH(dwarf_getsrc_die) EACH(dwarf_linesrc) EACH(dwarf_lineno) EACH(dwarf_haspc)           \
    EACH(dwarf_child) EACH(dwarf_siblingof) EACH(dwarf_tag) EACH(dwarf_diename) EACH(dwarf_attr_integrate)             \
    EACH(dwarf_formref_die) EACH(dwarf_formudata) EACH(dwarf_formstring) EACH(dwarf_getlocation)                       \
    EACH(dwarf_aggregate_size) EACH(dwarf_peel_type) EACH(dwarf_getfuncs) EACH(dwarf_getsrcfiles) EACH(dwarf_filesrc)
// clang-format on

#define HWM_DW_MEMBER(name) __typeof__(name) *(name);

/** Valid once hwm_debug_open has succeeded. */
extern struct hwm_libdw {
    HWM_DW_FUNCTIONS(HWM_DW_MEMBER)
} hwm_dw;

/** The files that a process of this node has mapped now; 0 is this one. NULL if they cannot be read or libdw is not
 *  installed. End it with hwm_dw.dwfl_end. */
Dwfl *hwm_debug_open(pid_t process);

/** The compilation unit that holds the code at `*address`, which becomes the address in the unit's terms. NULL if the
 *  code was built without -g. */
Dwarf_Die *hwm_debug_unit(Dwfl_Module *module, Dwarf_Addr *address);

/** Its strings last as long as the module. */
typedef struct hwm_source_line {
    const char *file; /* NULL if the code was built without -g */
    int number;
    const char *name, *linkage_name; /* of the function that holds the line; either may be NULL */
    bool inlined;                    /* that function, so that the code's symbol is another's */
} hwm_source_line;

/** The line of the code at an address. Of code that was inlined, it is the innermost that is not in a system header,
 *  if there is one. Without `named` the function may be left out, which saves milliseconds. */
hwm_source_line hwm_debug_line(Dwfl_Module *module, Dwarf_Addr address, bool named);

/** Debug information does not record that, so this goes by the usual folders of compilers and the system. */
bool hwm_is_system_header(const char *path);

#endif
