/* Reading what a restored output holds, before the run goes on. */
#include "output/output.h"

#include <math.h>

static hw_status require_restored(const hw_output *output)
{
    if (output->restored >= 0 && output->resumed.offsets) return HW_OK;
    return hw_error_set(HW_ERR_STATE, "only rank 0 reads what was restored, and only before hw_output_begin.");
}

hw_status hwi_restored_check_frames(const hw_output *output, hw_index first, hw_index count)
{
    HW_TRY(require_restored(output));
    if (first >= 0 && count >= 0 && count <= output->restored - first) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "cannot read %lld frames from number %lld on: %lld were restored.",
                        (long long)count, (long long)first, (long long)output->restored);
}

const char *hw_output_restored_run_file(const hw_output *output)
{
    return output->restored >= 0 ? output->resumed_run_file : NULL;
}

static hw_status refuse_series(const char *name)
{
    return hw_error_set(HW_ERR_ARGUMENT, "no series %s was added to the output.", name ? name : "(null)");
}

hw_status hw_output_forget_series(hw_output *output, const char *name)
{
    HW_TRY(require_restored(output));
    const int which = hwi_output_find(output, name);
    if (which < 0 || output->items[which].kind != HWI_SERIES) return refuse_series(name);
    output->resumed.offsets[which] = 0;
    return HW_OK;
}

hw_status hw_output_restored_series(hw_output *output, const char *name, hw_index first, hw_index count, double *values)
{
    const hwi_store *resumed = &output->resumed;
    HW_TRY(hwi_restored_check_frames(output, first, count));
    const int which = hwi_output_find(output, name);
    if (which < 0 || (which != HWI_TIME && output->items[which].kind != HWI_SERIES)) return refuse_series(name);
    if (resumed->offsets[which] != 0)
        return hwi_file_read(resumed->file, hwi_store_offset(output, resumed, which, first), values, 8 * count);
    for (hw_index frame = 0; frame < count; frame++) values[frame] = NAN;
    return HW_OK;
}

hw_status hw_output_restored_dataset(hw_output *output, const char *name, hw_index first, hw_index count, void *cells)
{
    const hwi_store *resumed = &output->resumed;
    HW_TRY(require_restored(output));
    const int which = hwi_output_find(output, name);
    if (which < 0 || output->items[which].kind != HWI_DATASET)
        return hw_error_set(HW_ERR_ARGUMENT, "no dataset %s was added to the output.", name ? name : "(null)");
    const hw_index size = hw_type_size(output->items[which].type), all = hwi_item_cells(&output->items[which]);
    if (first < 0 || count < 0 || count > all - first)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read %lld cells from number %lld on: /%s has %lld.",
                            (long long)count, (long long)first, output->items[which].name, (long long)all);
    return hwi_file_read(resumed->file, resumed->offsets[which] + first * size, cells, count * size);
}
