/* Reading a NumPy .npy file. Each rank reads only the parts of rows that it needs. */
#include "output/map/fit.h"
#include "output/raster/npy_header.h"
#include "output/raster/raster.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    FILE *stream;
    hw_index position; /* Of the stream. Seeking only where it must keeps short rows in its buffer. */
    hwi_npy_header header;
    hwi_raster_layout layout;
    hwi_raster raster;
    hwi_run run;
    unsigned char bytes[HWI_NPY_HEADER_BYTES];
} reading;

/* The position in the shape of the axis that is `turn` places from the fastest. */
static int position_of(const hwi_npy_header *header, int turn)
{
    return header->fortran_order ? turn : header->dimensions - 1 - turn;
}

static hw_status place(reading *job, const hwi_raster_target *target)
{
    const hwi_npy_header *header = &job->header;
    hsize_t shape[HWI_NPY_AXES];
    char holds[sizeof(hwi_text) + 64];
    int count = 0;
    job->layout = (hwi_raster_layout){.lengths = {1, 1, 1}, .along = {0, 1, 2}};
    for (int turn = 0; turn < header->dimensions; turn++) {
        const hw_index length = header->shape[position_of(header, turn)];
        shape[position_of(header, turn)] = length;
        if (length > 1 && count++ < 3) job->layout.lengths[count - 1] = length;
    }
    const hwi_text text = hwi_format_indices(shape, header->dimensions);
    if (count > 3)
        return hw_error_set(HW_ERR_ARGUMENT, "has shape (%s), but a map has 3 axes at most: (z, y, x).", text.text);
    for (int index = 0; header->fortran_order && index < count; index++) job->layout.along[index] = count - 1 - index;
    snprintf(holds, sizeof holds, "has shape (%s), with x last", text.text);
    return hwi_raster_place(target, &job->layout, holds, &job->raster);
}

static hw_status refuse_value(const reading *job, hw_index number, double value)
{
    const hwi_npy_header *header = &job->header;
    hsize_t index[HWI_NPY_AXES];
    for (int turn = 0; turn < header->dimensions; number /= header->shape[position_of(header, turn++)])
        index[position_of(header, turn)] = number % header->shape[position_of(header, turn)];
    char place[sizeof(hwi_text) + 8];
    snprintf(place, sizeof place, "index (%s)", hwi_format_indices(index, header->dimensions).text);
    return hwi_refuse_value(job->raster.type, value, place);
}

static hw_status refuse_file(const char *reason)
{
    return hw_error_set(HW_ERR_ARGUMENT, "cannot be read: %s.", reason);
}

static hw_status read_run(reading *job, const hw_index at[3], hw_index count)
{
    const hw_index *lengths = job->layout.lengths, size = job->header.type.bits / 8;
    const hw_index number = at[0] + lengths[0] * (at[1] + lengths[1] * at[2]),
                   offset = job->header.offset + number * size;
    if (offset != job->position && fseeko(job->stream, offset, SEEK_SET) != 0) return refuse_file(strerror(errno));
    if (fread(job->bytes, size, count, job->stream) != (size_t)count)
        return refuse_file(ferror(job->stream) ? strerror(errno) : "it has become shorter");
    job->position = offset + count * size;
    hwi_samples_decode(job->header.type, job->bytes, 0, 1, count, &job->run);
    const hw_index bad = hwi_raster_store(&job->raster, at, &job->run);
    return bad < count ? refuse_value(job, number + bad, job->run.numbers[bad]) : HW_OK;
}

static hw_status read_file(reading *job, const hwi_raster_target *target)
{
    struct stat file;
    job->position = (hw_index)fread(job->bytes, 1, sizeof job->bytes, job->stream);
    if (ferror(job->stream) || fstat(fileno(job->stream), &file) != 0) return refuse_file(strerror(errno));
    HW_TRY(hwi_npy_header_parse(job->bytes, job->position, &job->header));
    const hw_index bytes = job->header.offset + job->header.values * (job->header.type.bits / 8);
    if (file.st_size < bytes)
        return hw_error_set(HW_ERR_ARGUMENT, "is cut short: it has %lld bytes of %lld. Save or copy it again.",
                            (long long)file.st_size, (long long)bytes);
    HW_TRY(place(job, target));
    const hw_box box = job->raster.needed;
    for (hw_index plane = box.lo[2]; plane < box.hi[2]; plane++)
        for (hw_index row = box.lo[1]; row < box.hi[1]; row++)
            for (hw_index first = box.lo[0]; first < box.hi[0]; first += HWI_RUN_SAMPLES)
                HW_TRY(read_run(job, (hw_index[]){first, row, plane}, hwi_min(HWI_RUN_SAMPLES, box.hi[0] - first)));
    return HW_OK;
}

hw_status hwi_npy_read(const hwi_raster_target *target, const char *path)
{
    reading *job = calloc(1, sizeof *job);
    if (!job) return hwi_out_of_memory("reading a map");
    job->stream = fopen(path, "rbe");
    const hw_status status = job->stream ? read_file(job, target) : refuse_file(strerror(errno));
    if (job->stream) fclose(job->stream);
    free(job);
    return status;
}
