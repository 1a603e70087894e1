/* The runs of a region are gathered into batches, each of which is one system call. A write joins only runs that touch.
 * A read also spans short holes, and picks its data out of a buffer, which is known as data sieving. */
#include "io/transfer.h"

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
    int64_t bytes;
    char *sieve;
    bool stopped; /* by an error or the file's end */
    int error;
} batch;

static int sieve(batch *runs)
{
    hwm_file_transfer *transfer = runs->transfer;
    hwm_span tiles = transfer->region.tiles;
    int64_t low = runs->range.low, first = transfer->region.position + transfer->done, found = 0, bytes = runs->bytes;
    if (!runs->sieve) runs->sieve = hwm_reallocate(NULL, 1, BUFFER_BYTES);
    int error = hwm_descriptor_read(&transfer->file->descriptor, runs->sieve, runs->range.high - low, low, &found);
    if (low + found < runs->range.high) bytes = hwm_position_at(tiles, first, first + bytes, low + found) - first;
    tiles.base = hwm_displace(runs->sieve, (intptr_t)tiles.base - low);
    hwm_pack(tiles, first, runs->memory, bytes);
    transfer->done += bytes;
    return error;
}

static void flush(batch *runs)
{
    hwm_file_transfer *transfer = runs->transfer;
    const hwm_descriptor *file = &transfer->file->descriptor;
    int64_t expected = transfer->done + runs->bytes;
    if (runs->stopped || runs->bytes == 0) return;
    if (transfer->writes)
        runs->error = hwm_descriptor_write(file, runs->memory, runs->bytes, runs->range.low, &transfer->done);
    else if (runs->range.high - runs->range.low == runs->bytes)
        runs->error = hwm_descriptor_read(file, runs->memory, runs->bytes, runs->range.low, &transfer->done);
    else
        runs->error = sieve(runs);
    runs->stopped = runs->error || transfer->done < expected;
    runs->memory += runs->bytes;
    runs->bytes = 0;
}

static bool can_join(const batch *runs, int64_t offset, int64_t bytes)
{
    int64_t hole = offset - runs->range.high;
    if (hole == 0 && runs->range.high - runs->range.low == runs->bytes) return true;
    return !runs->transfer->writes && hole >= 0 && hole <= LONGEST_HOLE &&
           offset + bytes - runs->range.low <= BUFFER_BYTES;
}

static void add_run(char *address, int64_t bytes, void *context)
{
    batch *runs = context;
    int64_t offset = (intptr_t)address;
    if (!can_join(runs, offset, bytes)) flush(runs);
    if (runs->bytes == 0) runs->range.low = offset;
    runs->range.high = offset + bytes;
    runs->bytes += bytes;
}

static int move_region(void *context)
{
    hwm_file_transfer *transfer = context;
    const hwm_file_region *region = &transfer->region;
    bool scattered = !hwm_span_is_contiguous(transfer->memory);
    char *buffer = scattered ? hwm_reallocate(NULL, 1, hwm_min(region->bytes, BUFFER_BYTES)) : NULL;
    batch runs = {.transfer = transfer};
    while (transfer->done < region->bytes && !runs.stopped) {
        int64_t first = transfer->done,
                bytes = hwm_min(region->bytes - first, scattered ? BUFFER_BYTES : STRETCH_BYTES);
        runs.memory = scattered ? buffer : hwm_span_start(transfer->memory) + first;
        if (scattered && transfer->writes) hwm_pack(transfer->memory, first, buffer, bytes);
        hwm_span_visit(region->tiles, region->position + first, bytes, add_run, &runs);
        flush(&runs);
        if (scattered && !transfer->writes) hwm_unpack(transfer->memory, first, buffer, transfer->done - first);
    }
    free(runs.sieve);
    free(buffer);
    return runs.error;
}

void hwm_transfer_independently(hwm_file_transfer *transfer)
{
    if (transfer->region.bytes) hwm_transfer_on_range(transfer, transfer->region.range, move_region, transfer);
}

/* A lock on the file does not exclude this process's other threads, so the library's lock has to. */
void hwm_transfer_on_range(hwm_file_transfer *transfer, hwm_file_range range, int (*work)(void *context), void *context)
{
    const hwm_file *file = transfer->file;
    bool locks = file->atomic || file->settings.locks;
    if (locks) hwm_error_save(&transfer->error, hwm_descriptor_lock(&file->descriptor, range, transfer->writes));
    int depth = locks || transfer->in_task ? 0 : hwm_lock_suspend();
    if (!transfer->error.code) hwm_error_save(&transfer->error, work(context));
    hwm_lock_resume(depth);
    if (locks) hwm_error_save(&transfer->error, hwm_descriptor_unlock(&file->descriptor));
}
