/* Derived fields come and go between attempts, so each has checksums of its own: /restart/derived/NAME (time). */
#include "field/convert.h"
#include "output/write/layout.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

hw_status hwi_derived_add_sums(hw_output *output)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, HWI_DERIVED_GROUP "/%s", output->items[output->item_count - 1].name);
    return hwi_output_append_item(output, name, (hwi_item){.kind = HWI_DERIVED_SUMS, .type = HW_I64});
}

hw_status hwi_derived_write_sum(const hw_output *output, const hwi_store *store, int item, hw_index frame, uint64_t sum)
{
    if (!output->desc.identity) return HW_OK;
    return hwi_file_write(store->file, hwi_store_offset(output, store, item + 1, frame), &sum, sizeof sum);
}

hw_status hwi_derived_blank(hw_output *output, const hwi_store *store, int item, hw_index frames)
{
    const hw_type type = output->items[item].type;
    const hw_index size = hw_type_size(type), cells = hwi_item_cells(&output->items[item]);
    const hw_index at_once = hwi_min(HWI_SLAB_BYTES / size, cells);
    const double blank = type == HW_F64 || type == HW_F32 ? NAN : 0;
    for (hw_index cell = 0; cell < at_once; cell++)
        hwi_store_doubles(type, (char *)output->slab + cell * size, 1, 1, &blank);
    for (hw_index frame = 0; frame < frames; frame++) {
        const hw_index offset = hwi_store_offset(output, store, item, frame);
        uint64_t sum = 0;
        for (hw_index first = 0; first < cells; first += at_once) {
            const hw_index count = hwi_min(at_once, cells - first);
            HW_TRY(hwi_file_write(store->file, offset + first * size, output->slab, count * size));
            sum += hwi_checksum(output->slab, type, first, count);
        }
        HW_TRY(hwi_derived_write_sum(output, store, item, frame, sum));
    }
    return HW_OK;
}

hw_status hwi_derived_check(hw_output *output, const hwi_store *store, hw_index frame, bool *intact)
{
    *intact = true;
    for (int item = 0; item < output->item_count && *intact; item++) {
        if (output->items[item].kind != HWI_DERIVED || store->offsets[item] == 0) continue;
        uint64_t sum = 0, saved;
        HW_TRY(hwi_field_sum(output, store, item, frame, &sum));
        HW_TRY(hwi_file_read(store->file, hwi_store_offset(output, store, item + 1, frame), &saved, sizeof saved));
        *intact = sum == saved;
    }
    return HW_OK;
}

bool hwi_derived_is_in(hid_t file, const char *field)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, HWI_DERIVED_GROUP "/%s", field);
    return hwi_link_exists(file, name);
}

/* Stops the visit at a field that this run lacks. */
static herr_t is_dropped(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)link;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    const bool is_field = H5Iget_type(object) == H5I_DATASET;
    H5Oclose(object);
    return is_field && hwi_output_find(context, name) < 0;
}

hw_status hwi_derived_match(hid_t file, hw_output *output, hwi_store *store)
{
    for (int which = 0; which < output->item_count; which++) {
        const hwi_item *item = &output->items[which];
        if (item->kind == HWI_FIELD && hwi_derived_is_in(file, item->name))
            return hw_error_set(HW_ERR_ARGUMENT, "cannot resume %s: its /%s is derived, and was not saved as state.",
                                store->file.path, item->name);
        if (item->kind == HWI_DERIVED && (store->offsets[which] == 0 || store->offsets[which + 1] == 0))
            store->offsets[which] = store->offsets[which + 1] = 0;
    }
    store->other_derived =
        hwi_link_exists(file, HWI_DERIVED_GROUP) &&
        H5Lvisit_by_name(file, HWI_DERIVED_GROUP, H5_INDEX_NAME, H5_ITER_INC, is_dropped, output, H5P_DEFAULT) != 0;
    return HW_OK;
}
