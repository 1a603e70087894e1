/* Reading a TIFF stack. Each rank goes through all the pages' directories, and then decodes only what it needs. */
#include "output/raster/tiff.h"

#include <stdio.h>
#include <string.h>

/* libtiff's handlers have no context before its release 4.5. */
static _Thread_local char complaint[256];

__attribute__((format(printf, 2, 0))) static void note_error(const char *module, const char *format, va_list values)
{
    (void)module;
    if (!*complaint) vsnprintf(complaint, sizeof complaint, format, values);
}

/* Most warnings are of unknown tags. But the decoders of JPEG and fax only warn of damage, and make pixels up. */
__attribute__((format(printf, 2, 0))) static void note_warning(const char *module, const char *format, va_list values)
{
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        note_error(module, format, values);
}

bool hwi_tiff_complained(void)
{
    return *complaint;
}

hw_status hwi_tiff_refuse(void)
{
    return hw_error_set(HW_ERR_ARGUMENT, "cannot be read as a TIFF: %s. It may be damaged or cut short.",
                        *complaint ? complaint : "libtiff gives no reason");
}

/* Step to the next page of the stack, or stay on the first directory if that is one. */
static hw_status find_page(TIFF *file, bool is_first, bool *found)
{
    for (*found = is_first && !hwi_tiff_is_auxiliary(file); !*found && !TIFFLastDirectory(file);) {
        *complaint = '\0';
        if (!TIFFReadDirectory(file)) return hwi_tiff_refuse();
        *found = !hwi_tiff_is_auxiliary(file);
    }
    return HW_OK;
}

typedef struct {
    hw_index size[3]; /* Along x, y and z. */
    bool is_contiguous;
} stack;

static hw_status add_page(TIFF *file, stack *found)
{
    hwi_tiff_page page;
    hw_index size[3];
    HW_TRY(hwi_tiff_describe(file, &page));
    const hwi_raster_layout layout = hwi_tiff_layout(&page, ++found->size[2]);
    for (int index = 0; index < 3; index++) size[layout.along[index]] = layout.lengths[index];
    if (size[2] == 1) memcpy(found->size, size, sizeof size);
    if (memcmp(found->size, size, sizeof size) == 0) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "has pages of different sizes: page 1 is %lld x %lld pixels, and page %lld is %lld x %lld. Crop "
        "them to one size.",
        (long long)found->size[0], (long long)found->size[1], (long long)size[2], (long long)size[0],
        (long long)size[1]);
}

static hw_status measure(TIFF *file, const hw_index cells[3], stack *found)
{
    hw_index images;
    bool more;
    HW_TRY(hwi_tiff_count_imagej(file, &images));
    HW_TRY(find_page(file, true, &more));
    if (!more) return hw_error_set(HW_ERR_ARGUMENT, "holds only thumbnails or masks. Save the full picture.");
    while (more) {
        HW_TRY(add_page(file, found));
        HW_TRY(find_page(file, false, &more));
    }
    /* A page that was cut out of a stack may have kept its description. */
    const bool fills_grid = (double)found->size[0] * (double)found->size[1] == (double)(cells[0] * cells[1] * cells[2]);
    found->is_contiguous = found->size[2] == 1 && images > 1 && !fills_grid;
    if (found->is_contiguous) found->size[2] = images;
    return HW_OK;
}

/* Pages may differ in all but their size. */
static hw_status read_stack(TIFF *file, const hwi_raster_target *target)
{
    stack found = {0};
    HW_TRY(measure(file, target->grid->cells, &found));
    char holds[128];
    snprintf(holds, sizeof holds, "has %lld page%s of %lld x %lld pixels", (long long)found.size[2],
             found.size[2] == 1 ? "" : "s", (long long)found.size[0], (long long)found.size[1]);
    if (!TIFFSetDirectory(file, 0)) return hwi_tiff_refuse();
    hwi_raster raster = {.needed.hi[2] = 1};
    for (hw_index number = 0; number < raster.needed.hi[2]; number++) {
        hwi_tiff_page page;
        bool exists;
        HW_TRY(find_page(file, number == 0, &exists));
        if (!exists) return hwi_tiff_refuse();
        HW_TRY(hwi_tiff_describe(file, &page));
        const hwi_raster_layout layout = hwi_tiff_layout(&page, found.size[2]);
        HW_TRY(hwi_raster_place(target, &layout, holds, &raster));
        *complaint = '\0';
        if (found.is_contiguous) return hwi_tiff_read_contiguous(file, &page, found.size[2], &raster);
        if (number >= raster.needed.lo[2] && number < raster.needed.hi[2])
            HW_TRY(hwi_tiff_read_page(file, &page, number, &raster));
    }
    return HW_OK;
}

hw_status hwi_tiff_read(const hwi_raster_target *target, const char *path)
{
    const TIFFErrorHandler host_errors = TIFFSetErrorHandler(note_error);
    const TIFFErrorHandler host_warnings = TIFFSetWarningHandler(note_warning);
    *complaint = '\0';
    TIFF *file = TIFFOpen(path, "rm"); /* not mapped, which would take address space for the whole stack */
    const hw_status status = file ? read_stack(file, target) : hwi_tiff_refuse();
    if (file) TIFFClose(file);
    TIFFSetErrorHandler(host_errors);
    TIFFSetWarningHandler(host_warnings);
    return status;
}
