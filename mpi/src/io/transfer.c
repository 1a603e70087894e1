/* The runs of a region are gathered into batches, which span short holes. A batch with holes is read whole and its data
 * picked out, which is known as data sieving; or it is written through an image (io/image.h). */
#include "io/transfer.h"

#include "io/image.h"
#include "util/lock.h"

#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 20, /* for scattered memory, and for sieving */
    STRETCH_BYTES = 1 << 30,
    LONGEST_HOLE = 8192, /* that is quicker to read than to skip */
};

typedef struct batch {
    hwm_file_transfer *transfer;
    char *memory; /* of the batch's first byte */
    hwm_file_range range;
    int64_t bytes, count;   /* of its runs */
    int64_t longest_period; /* of an image */
    char *sieve;
    bool stopped; /* by an error or the file's end */
    int error;
} batch;

/* The region's view of memory that holds the file from the batch's start on. */
static hwm_span tiles_in(const batch *runs, char *memory)
{
    hwm_span tiles = runs->transfer->region.tiles;
    tiles.base = hwm_displace(memory, (intptr_t)tiles.base - runs->range.low);
    return tiles;
}

static void read_with_holes(batch *runs)
{
    hwm_file_transfer *transfer = runs->transfer;
    int64_t low = runs->range.low, first = transfer->region.position + transfer->done, found = 0, bytes = runs->bytes;
    if (!runs->sieve) runs->sieve = hwm_reallocate(NULL, 1, BUFFER_BYTES);
    runs->error = hwm_descriptor_read(&transfer->file->descriptor, runs->sieve, runs->range.high - low, low, &found);
    if (low + found < runs->range.high)
        bytes = hwm_position_at(transfer->region.tiles, first, first + bytes, low + found) - first;
    hwm_pack(tiles_in(runs, runs->sieve), first, runs->memory, bytes);
    transfer->done += bytes;
}

static void write_run(char *address, int64_t bytes, void *context)
{
    batch *runs = context;
    hwm_file_transfer *transfer = runs->transfer;
    if (!runs->error)
        runs->error =
            hwm_descriptor_write(&transfer->file->descriptor, runs->memory, bytes, (intptr_t)address, &transfer->done);
    runs->memory += bytes;
}

static void write_with_holes(batch *runs)
{
    hwm_file_transfer *transfer = runs->transfer;
    int64_t first = transfer->region.position + transfer->done;
    hwm_file_image image;
    if (!hwm_image_open(&image, transfer->file, runs->range, runs->count)) {
        hwm_span_visit(transfer->region.tiles, first, runs->bytes, write_run, runs);
        return;
    }
    hwm_unpack(tiles_in(runs, image.bytes), first, runs->memory, runs->bytes);
    runs->error = hwm_image_close(&image, transfer->file);
    if (!runs->error) transfer->done += runs->bytes;
}

static bool has_holes(const batch *runs)
{
    return runs->range.high - runs->range.low > runs->bytes;
}

static void flush(batch *runs)
{
    hwm_file_transfer *transfer = runs->transfer;
    const hwm_descriptor *file = &transfer->file->descriptor;
    if (runs->stopped || runs->bytes == 0) return;
    int64_t expected = transfer->done + runs->bytes;
    char *next = runs->memory + runs->bytes;
    if (has_holes(runs))
        (transfer->writes ? write_with_holes : read_with_holes)(runs);
    else if (transfer->writes)
        runs->error = hwm_descriptor_write(file, runs->memory, runs->bytes, runs->range.low, &transfer->done);
    else
        runs->error = hwm_descriptor_read(file, runs->memory, runs->bytes, runs->range.low, &transfer->done);
    runs->stopped = runs->error || transfer->done < expected;
    runs->memory = next;
    runs->bytes = runs->count = 0;
}

static bool can_join(const batch *runs, int64_t offset, int64_t bytes)
{
    int64_t hole = offset - runs->range.high;
    if (hole == 0 && !has_holes(runs)) return true;
    if (hole < 0 || offset + bytes - runs->range.low > BUFFER_BYTES) return false;
    return runs->transfer->writes ? hole + bytes <= runs->longest_period : hole <= LONGEST_HOLE;
}

static void add_run(char *address, int64_t bytes, void *context)
{
    batch *runs = context;
    int64_t offset = (intptr_t)address;
    if (!can_join(runs, offset, bytes)) flush(runs);
    if (runs->bytes == 0) runs->range.low = offset;
    runs->range.high = offset + bytes;
    runs->bytes += bytes;
    runs->count++;
}

/* ext4 lets one process at a time write to a file. That is done sooner if the others meanwhile bring their next bytes
 * into their caches. */
static bool needs_buffer(const hwm_file_transfer *transfer)
{
    return !hwm_span_is_contiguous(transfer->memory) ||
           (transfer->contended && transfer->file->descriptor.system == HWM_ON_EXT4 &&
            transfer->region.bytes > BUFFER_BYTES);
}

static int move_region(void *context)
{
    hwm_file_transfer *transfer = context;
    const hwm_file_region *region = &transfer->region;
    char *buffer = needs_buffer(transfer) ? hwm_reallocate(NULL, 1, hwm_min(region->bytes, BUFFER_BYTES)) : NULL;
    batch runs = {.transfer = transfer, .longest_period = hwm_image_longest_period(transfer->file)};
    if (transfer->writes && hwm_region_is_run(region))
        hwm_descriptor_announce(&transfer->file->descriptor, region->range);
    while (transfer->done < region->bytes && !runs.stopped) {
        int64_t first = transfer->done, bytes = hwm_min(region->bytes - first, buffer ? BUFFER_BYTES : STRETCH_BYTES);
        runs.memory = buffer ? buffer : hwm_span_start(transfer->memory) + first;
        if (buffer && transfer->writes) hwm_pack(transfer->memory, first, buffer, bytes);
        hwm_span_visit(region->tiles, region->position + first, bytes, add_run, &runs);
        flush(&runs);
        if (buffer && !transfer->writes) hwm_unpack(transfer->memory, first, buffer, transfer->done - first);
    }
    free(runs.sieve);
    free(buffer);
    return runs.error;
}

void hwm_transfer_independently(hwm_file_transfer *transfer)
{
    if (transfer->region.bytes) hwm_transfer_on_range(transfer, transfer->region.range, move_region, transfer);
}

static int lock_range(const hwm_file *file, hwm_file_range range, bool writes)
{
    int error = hwm_descriptor_lock(&file->descriptor, range, writes);
    if (!error || file->atomic) return error;
    return hwm_fail(error, "%s. The hint halowave_locking = false does without locks", hwm_failure_text(error));
}

/* A lock on the file does not exclude this process's other threads, so the library's lock has to. */
void hwm_transfer_on_range(hwm_file_transfer *transfer, hwm_file_range range, int (*work)(void *context), void *context)
{
    const hwm_file *file = transfer->file;
    bool locks = file->atomic || file->settings.locks;
    if (locks) hwm_error_save(&transfer->error, lock_range(file, range, transfer->writes));
    int depth = locks || transfer->in_task ? 0 : hwm_lock_suspend();
    if (!transfer->error.code) hwm_error_save(&transfer->error, work(context));
    hwm_lock_resume(depth);
    if (locks) hwm_error_save(&transfer->error, hwm_descriptor_unlock(&file->descriptor));
}
