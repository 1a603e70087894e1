/* The disk space that a run needs at its peak. */
#include "output/output.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

static bool ends_with_copy(const hw_output *output)
{
    return output->log.desc.settle || output->log.desc.grows;
}

hw_index hwi_space_for_metadata(const hw_output *output)
{
    hw_index bytes = 24576 + 3 * strlen(output->desc.run_file);
    if (output->desc.identity) bytes += 2 * strlen(output->desc.identity);
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        bytes += (item->points.count > 0 ? 2 : 1) * (2048 + 4 * strlen(item->name)) + 8 * item->points.count;
    for (int which = 0; which < output->attribute_count; which++)
        bytes += 512 + strlen(output->attributes[which].name) + strlen(output->attributes[which].text);
    return bytes;
}

static double store_bytes(const hw_output *output, const hwi_store *store)
{
    double bytes = (double)hwi_space_for_metadata(output);
    for (int axis = 0; axis < output->axes.dimensions; axis++)
        bytes += (hwi_output_is_graded(output) ? 16.0 : 8.0) * (double)output->axes.cells[axis];
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        bytes += (double)hwi_store_rows(output, store, item) * (double)hwi_item_bytes(item);
    return bytes;
}

/* The space that replacing a file frees. */
static double bytes_freed(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0 && file.st_nlink == 1 ? 512.0 * (double)file.st_blocks : 0;
}

/* What `store` needs beside itself. A checkpoint stays until the next one is complete, or the copy that ends a log.
 * One may be there already. */
static double later_bytes(const hw_output *output, const hwi_store *store)
{
    const double copy = ends_with_copy(output) ? store_bytes(output, store) : 0;
    if (!output->desc.identity) return copy;
    const double checkpoint = store_bytes(output, &(hwi_store){.frames = 1, .is_checkpoint = true});
    return checkpoint + fmax(checkpoint, copy) - bytes_freed(output->paths[HW_FILE_CHECKPOINT]);
}

static hw_status check_disk(const hw_output *output, hwi_file file, double bytes, double later)
{
    const double room = hwi_file_free_space(file);
    if (bytes + later <= room) return HW_OK;
    if (later == 0)
        return hw_error_set(HW_ERR_IO,
                            "cannot write %s: no space left on the disk. It needs %.1f MB, and %.1f MB are free. Make "
                            "room, write fewer frames or write elsewhere.",
                            file.path, bytes / 1e6, room / 1e6);
    return hw_error_set(HW_ERR_IO,
                        "cannot write %s: no space left on the disk. It needs %.1f MB, of which %.1f MB are for "
                        "checkpoints%s, and %.1f MB are free. Make room, write fewer frames or write elsewhere.",
                        file.path, (bytes + later) / 1e6, later / 1e6,
                        ends_with_copy(output) ? " and for a copy at the end" : "", room / 1e6);
}

/* Passing this limit raises SIGXFSZ, which would end the process without a message. */
static hw_status check_size_limit(hwi_file file, double bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || bytes <= (double)limit.rlim_cur)
        return HW_OK;
    return hw_error_set(HW_ERR_IO,
                        "cannot write %s: the file is too large. It needs %.1f MB of space, and the limit on file "
                        "size (ulimit -f) is %.1f MB.",
                        file.path, bytes / 1e6, (double)limit.rlim_cur / 1e6);
}

hw_status hwi_space_check_new(const hw_output *output, const hwi_store *store, hwi_store_use use)
{
    const double bytes = store_bytes(output, store);
    HW_TRY(check_size_limit(store->file, bytes));
    const double later =
        use == HWI_FOR_WORK ? later_bytes(output, store) - bytes_freed(output->paths[HW_FILE_PART]) : 0;
    return check_disk(output, store->file, bytes, fmax(later, 0));
}

hw_status hwi_space_check_checkpoints(const hw_output *output)
{
    return check_disk(output, output->store.file, 0, fmax(later_bytes(output, &output->store), 0));
}
