/* The keys of an image run. */
#include "image/image.h"

#include <math.h>
#include <string.h>

static const run_key keys[] = {
    {"image.file", NULL, "the PNG to read", KEY_PATH},
    {"image.scale", "1", "a factor, or one for the width and one for the height", KEY_PLAIN},
    {"image.rotate", "0", "degrees anticlockwise, after scaling; the result grows to hold it all", KEY_PLAIN},
    {"image.shift", "0 0", "pixels right and down, after rotating", KEY_PLAIN},
    {"image.smooth", "0", "passes of a 3 x 3 average, last of all", KEY_PLAIN},
    {0},
};

hw_status image_read_request(const run_file *file, image_request *request)
{
    warp_request *warp = &request->warp;
    int count;
    HW_TRY(run_file_text(file, "image.file", &request->path));
    HW_TRY(run_file_numbers(file, "image.scale", 2, warp->scale, &count));
    const char *scale = run_file_find(file, "image.scale");
    if (!scale[strspn(scale, "0123456789,")]) HW_TRY(run_file_refuse_tight_comma(file, "image.scale"));
    if (count == 1) warp->scale[1] = warp->scale[0];
    if (fmin(warp->scale[0], warp->scale[1]) < 1e-6 || fmax(warp->scale[0], warp->scale[1]) > 1e6)
        return run_file_error(file, "image.scale", "must lie between 1e-6 and 1e6.");
    HW_TRY(run_file_number(file, "image.rotate", &warp->degrees));
    HW_TRY(run_file_numbers(file, "image.shift", 2, warp->shift, &count));
    if (count == 1) return run_file_error(file, "image.shift", "must be two numbers: pixels right, then down.");
    return run_file_integer(file, "image.smooth", 0, 1000000000, &request->passes);
}

static hw_status check(const run_file *file)
{
    image_request request;
    HW_TRY(image_read_request(file, &request));
    bitmap header;
    if (bitmap_read(request.path, false, &header) != HW_OK)
        return run_file_error(file, "image.file", "%s", hw_error_message());
    const warp map = warp_plan(&request.warp, &header);
    if (bitmap_fits(map.size[0], map.size[1])) return HW_OK;
    return run_file_error(file, "image.file", "would become %.0f x %.0f pixels. " BITMAP_LIMITS, (double)map.size[0],
                          (double)map.size[1]);
}

const solver image_solver = {
    .name = "image",
    .summary = "scale, rotate, shift and smooth a PNG",
    .keys = keys,
    .datasets = (const char *const[]){"image", NULL},
    .check = check,
    .run = &image_run,
    .plot = image_export,
};
