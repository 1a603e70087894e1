#include "check/variables.h"

#include "check/signature.h"
#include "check/stack_frames.h"
#include "object/type_contents.h"
#include "observe/debug_info.h"

#include <dwarf.h>

static Dwfl *files;
static bool opened;

typedef struct variable {
    Dwarf_Die entry, type;
    uintptr_t address;
    Dwarf_Word bytes;
} variable;

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return hwm_dw.dwarf_formref_die(hwm_dw.dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           hwm_dw.dwarf_peel_type(type, type) == 0;
}

/* The one operation of a location, or NULL if it is anything more. */
static const Dwarf_Op *simple_location(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return hwm_dw.dwarf_attr_integrate(entry, name, &attribute) &&
                   hwm_dw.dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1
               ? operations
               : NULL;
}

/* What a function's DW_OP_fbreg counts from, or 0. */
static uintptr_t frame_base(Dwarf_Die *function, hwm_stack_frame frame)
{
    const Dwarf_Op *base = simple_location(function, DW_AT_frame_base);
    return base && base->atom == DW_OP_call_frame_cfa ? frame.top : 0;
}

static bool holds(Dwarf_Die *entry, uintptr_t base, uintptr_t address, variable *found)
{
    const Dwarf_Op *place = simple_location(entry, DW_AT_location);
    if (!base || !place || place->atom != DW_OP_fbreg) return false;
    *found = (variable){.entry = *entry, .address = base + place->number};
    return type_of(entry, &found->type) && hwm_dw.dwarf_aggregate_size(&found->type, &found->bytes) == 0 &&
           address - found->address < found->bytes;
}

/* Among the variables that are in scope at `code`. */
static bool find_in(Dwarf_Die *scope, Dwarf_Addr code, hwm_stack_frame frame, uintptr_t base, uintptr_t address,
                    variable *found)
{
    Dwarf_Die entry;
    for (int end = hwm_dw.dwarf_child(scope, &entry); !end; end = hwm_dw.dwarf_siblingof(&entry, &entry)) {
        int tag = hwm_dw.dwarf_tag(&entry);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            if (holds(&entry, base, address, found)) return true;
        } else if ((tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) && hwm_dw.dwarf_haspc(&entry, code) > 0) {
            return find_in(&entry, code, frame, tag == DW_TAG_subprogram ? frame_base(&entry, frame) : base, address,
                           found);
        }
    }
    return false;
}

/* Only gcc records its options. */
static bool is_unoptimised(Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *producer = hwm_dw.dwarf_formstring(hwm_dw.dwarf_attr_integrate(unit, DW_AT_producer, &attribute));
    if (!producer || !strstr(producer, " -g")) return false;
    char level = '0';
    for (const char *option = producer; (option = strstr(option, " -O")); option++) level = option[3];
    return level == '0';
}

static bool find(uintptr_t address, variable *found)
{
    if (!opened) files = hwm_debug_open(0);
    opened = true;
    hwm_stack_frame frame = hwm_stack_frame_of(address);
    Dwarf_Addr code = frame.resume - 1;
    Dwfl_Module *module = files && frame.top ? hwm_dw.dwfl_addrmodule(files, code) : NULL;
    Dwarf_Die *unit = module ? hwm_debug_unit(module, &code) : NULL;
    return unit && is_unoptimised(unit) && find_in(unit, code, frame, 0, address, found);
}

/* A type with displacements in bytes may rightly reach from one variable into others. */
static bool counts_in_items(const hwm_datatype *type)
{
    if (!type->contents) return true;
    int combiner = type->contents->combiner;
    return (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_CONTIGUOUS || combiner == MPI_COMBINER_VECTOR ||
            combiner == MPI_COMBINER_SUBARRAY) &&
           counts_in_items(type->contents->types[0]);
}

/* Characters on either side are raw storage. Structures, pointers, enumerations and the like are not checked. */
static void compare_types(variable *local, const hwm_datatype *element, const char *name)
{
    Dwarf_Die *type = &local->type;
    while (hwm_dw.dwarf_tag(type) == DW_TAG_array_type)
        if (!type_of(type, type)) return;
    Dwarf_Attribute attribute;
    Dwarf_Word encoding, bytes;
    if (hwm_dw.dwarf_tag(type) != DW_TAG_base_type || hwm_dw.dwarf_aggregate_size(type, &bytes) != 0 ||
        hwm_dw.dwarf_formudata(hwm_dw.dwarf_attr_integrate(type, DW_AT_encoding, &attribute), &encoding) != 0)
        return;
    bool is_float = encoding == DW_ATE_float, is_unsigned = encoding == DW_ATE_unsigned;
    if (!(is_float || is_unsigned || encoding == DW_ATE_signed) || element->size == 1 ||
        element->scalar > HWM_LONG_DOUBLE)
        return;
    if (is_float != (element->scalar >= HWM_FLOAT) || (int64_t)bytes != element->size)
        HWM_REPORT(HWM_FINDING_VARIABLE, hwm_rank_site_here(), HWM_NO_SITE,
                   "the buffer is the variable '%s', which holds %s, but the datatype says %s", name,
                   hwm_dw.dwarf_diename(type), element->name);
    else if (element->family == HWM_FAMILY_C_INTEGER && is_unsigned != (element->scalar % 2 == HWM_UINT8 % 2))
        HWM_WARN(HWM_FINDING_VARIABLE, hwm_rank_site_here(),
                 "the buffer is the variable '%s', which holds %s, but the datatype says %s", name,
                 hwm_dw.dwarf_diename(type), element->name);
}

/* A call in a loop is checked once. */
static bool is_first_use(hwm_span buffer)
{
    static uint64_t seen[1024];
    uint64_t facts[] = {(uintptr_t)hwm_observed_site().caller, (uintptr_t)buffer.base, buffer.count,
                        (uintptr_t)buffer.type->object.handle};
    uint64_t key = hwm_checksum(facts, sizeof facts), *slot = &seen[key % (sizeof seen / sizeof *seen)];
    bool first_use = *slot != key;
    *slot = key;
    return first_use;
}

void hwm_variable_verify(hwm_span buffer)
{
    uintptr_t address = (uintptr_t)buffer.base;
    variable local;
    if (!hwm_on_stack(address) || !counts_in_items(buffer.type) || !is_first_use(buffer) || !find(address, &local))
        return;
    const char *name = hwm_dw.dwarf_diename(&local.entry);
    if (!name) return;
    if (buffer.type->element) compare_types(&local, buffer.type->element, name);
    long long needed = hwm_datatype_true_bounds(buffer.type, buffer.count).high,
              available = local.address + local.bytes - address;
    if (needed > available)
        HWM_REPORT(HWM_FINDING_VARIABLE, hwm_rank_site_here(), HWM_NO_SITE,
                   "the buffer of %s takes %lld bytes, but the variable '%s' ends after %lld",
                   hwm_signature_text(hwm_signature_of(buffer.type, hwm_span_bytes(buffer))).text, needed, name,
                   available);
}

void hwm_variables_stop(void)
{
    if (files) hwm_dw.dwfl_end(files);
    files = NULL;
}
