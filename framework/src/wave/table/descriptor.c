#include "wave/table/descriptor.h"

#include "wave/wave.h"

#include <inttypes.h>

#define MAX_SIDE (INT64_C(1) << 40)

static const hw_no_params no_params;

hw_status hwi_wave_read_descriptor(const hw_wave_desc *given, hw_wave_desc *desc)
{
    HW_TRY(hwi_read_descriptor("hw_wave_desc", given, desc, sizeof *desc));
    const hw_wave_kernel *kernel = desc->kernel;
    if (!kernel || kernel->size != sizeof *kernel || kernel->form < HW_WAVE_TABLE || kernel->form > HW_WAVE_IN_PLACE)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_wave_desc.kernel must be made by HW_WAVE, with an hw_wave_form.");
    if (kernel->planes > HW_WAVE_MAX_PLANES)
        return hw_error_set(HW_ERR_ARGUMENT, "the kernel has %" PRId64 " planes; the limit is %d.", kernel->planes,
                            HW_WAVE_MAX_PLANES);
    if (!desc->start) return hw_error_set(HW_ERR_ARGUMENT, "hw_wave_desc.start is NULL.");
    if (!desc->params && kernel->params_bytes > (int64_t)sizeof no_params)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_wave_desc.params is NULL, but the kernel takes params.");
    if (!desc->params) desc->params = &no_params;
    if (kernel->form == HW_WAVE_LINE && desc->rows == 0) desc->rows = 1;
    if (kernel->form == HW_WAVE_LINE && desc->rows != 1)
        return hw_error_set(HW_ERR_ARGUMENT, "a line has one row, not %" PRId64 ".", desc->rows);
    if (desc->rows < 1 || desc->columns < 1 || desc->rows > MAX_SIDE || desc->columns > MAX_SIDE)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a table of %" PRId64 " x %" PRId64 " cells: each side must be from 1 to 2^40.", desc->rows,
                            desc->columns);
    return hwi_wave_check_schedule(desc->schedule, desc->block);
}
