#include "output/map/packing.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* NC_FILL_FLOAT and NC_FILL_DOUBLE, about 9.97e36. */
static const double default_real_fill = 0x1.ep122;

typedef struct {
    hid_t dataset, type, creation, file;
    size_t bytes;
    bool is_integer, is_real, is_signed;
} variable;

static double wrap(const hwi_packing *packing, double value)
{
    if (value < packing->lowest) return value + packing->modulus;
    return value >= packing->lowest + packing->modulus ? value - packing->modulus : value;
}

/* A mark of 1e20 that was saved as a double must match the cells of a dataset of floats. */
static double as_stored(const variable *from, double value)
{
    double room[4] = {value};
    if (!from->is_real || from->bytes > sizeof room) return value;
    H5Tconvert(H5T_NATIVE_DOUBLE, from->type, 1, room, NULL, H5P_DEFAULT);
    H5Tconvert(from->type, H5T_NATIVE_DOUBLE, 1, room, NULL, H5P_DEFAULT);
    return room[0];
}

static hw_status read_exactly(const variable *from, const char *name, int count, hwi_numbers *read)
{
    *read = hwi_attribute_numbers(from->dataset, name);
    if (read->count == count || H5Aexists(from->dataset, name) <= 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "has an attribute %s that is not %s. Correct or remove it.", name,
                        count == 1 ? "one number" : "two numbers");
}

static hw_status read_scaling(const variable *from, hwi_packing *packing)
{
    hwi_numbers read;
    HW_TRY(read_exactly(from, "scale_factor", 1, &read));
    packing->scale = read.count ? read.values[0] : 1;
    HW_TRY(read_exactly(from, "add_offset", 1, &read));
    packing->offset = read.count ? read.values[0] : 0;
    return HW_OK;
}

/* Before _Unsigned, a valid range beyond the signed one said the same of bytes and shorts. */
static void read_signedness(const variable *from, const hwi_numbers *range, hwi_packing *packing)
{
    if (!from->is_integer) return;
    const double modulus = ldexp(1, 8 * (int)from->bytes);
    const bool by_range = from->bytes <= 2 && range->integer_bytes && range->values[0] >= 0 &&
                          range->values[1] >= modulus / 2 && range->values[1] < modulus;
    if (from->is_signed && (by_range || hwi_attribute_is(from->dataset, "_Unsigned", "true"))) {
        packing->modulus = modulus;
    } else if (!from->is_signed && hwi_attribute_is(from->dataset, "_Unsigned", "false")) {
        packing->modulus = modulus;
        packing->lowest = -modulus / 2;
    }
}

/* The count is 0 if no end is given. */
static hw_status read_range(const variable *from, hwi_numbers *range)
{
    HW_TRY(read_exactly(from, "valid_range", 2, range));
    if (range->count) return HW_OK;
    *range = (hwi_numbers){.values = {-INFINITY, INFINITY}};
    for (int end = 0; end < 2; end++) {
        hwi_numbers limit;
        HW_TRY(read_exactly(from, end ? "valid_max" : "valid_min", 1, &limit));
        if (!limit.count) continue;
        range->count = 2;
        range->values[end] = limit.values[0];
        range->integer_bytes = limit.integer_bytes;
    }
    return HW_OK;
}

/* A range should be in stored units. Real numbers beside packed integers are unpacked ones, as in NCEP's files. */
static void set_range(const variable *from, const hwi_numbers *range, hwi_packing *packing)
{
    const bool unpacked = from->is_integer && !range->integer_bytes && (packing->scale != 1 || packing->offset != 0);
    for (int end = 0; end < 2; end++) {
        const double limit = range->values[end];
        if (unpacked)
            packing->valid[end ^ (packing->scale < 0)] = round((limit - packing->offset) / packing->scale);
        else
            packing->valid[end] = range->integer_bytes == from->bytes ? wrap(packing, limit) : as_stored(from, limit);
    }
}

/* What netCDF leaves in cells that were never written, or NaN. Bytes have no value to spare for that. */
static double default_fill(const variable *from)
{
    if (from->is_real) return from->bytes >= sizeof(float) ? default_real_fill : NAN;
    if (!from->is_integer || from->bytes == 1 || H5Aexists(from->dataset, "_FillValue") > 0) return NAN;
    const double half = ldexp(1, 8 * (int)from->bytes - 1), fill = from->is_signed ? 1 - half : 2 * half - 1;
    H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
    double declared = 0;
    H5Pfill_value_defined(from->creation, &kind);
    if (kind == H5D_FILL_VALUE_USER_DEFINED) H5Pget_fill_value(from->creation, H5T_NATIVE_DOUBLE, &declared);
    return declared == fill || H5Aexists(from->file, "_NCProperties") > 0 ? fill : NAN;
}

static void add_mark(const variable *from, double mark, hwi_packing *packing)
{
    if (!isnan(mark)) packing->marks[packing->mark_count++] = wrap(packing, as_stored(from, mark));
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0) names++;
    return *names != NULL;
}

/* Programs spell these with any case and punctuation: _FillValue, missing_value, NoData, NODATA_value. */
static bool names_marks(const char *name)
{
    static const char *const names[] = {"fillvalue",  "missingvalue", "missingvalues", "nodata",     "nodataval",
                                        "nodatavals", "nodatavalue",  "nodatavalues",  "gdalnodata", NULL};
    char letters[16] = "";
    for (size_t count = 0; *name && count < sizeof letters - 1; name++)
        if (isalnum((unsigned char)*name)) letters[count++] = (char)tolower((unsigned char)*name);
    return is_one_of(letters, names);
}

bool hwi_packing_uses(const char *name)
{
    static const char *const names[] = {"scale_factor", "add_offset", "_Unsigned", "valid_range",
                                        "valid_min",    "valid_max",  NULL};
    return is_one_of(name, names) || names_marks(name);
}

typedef struct {
    const variable *from;
    hwi_packing *packing;
    hw_status status;
} mark_search;

static herr_t read_marks(hid_t dataset, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    mark_search *search = context;
    if (!names_marks(name)) return 0;
    const hwi_numbers marks = hwi_attribute_numbers(dataset, name);
    const int room = (int)hwi_min(HWI_MOST_NUMBERS, HWI_MOST_MARKS - search->packing->mark_count);
    if (marks.count > room) {
        search->status =
            hw_error_set(HW_ERR_ARGUMENT, "has %lld values in %s, and the limit is %d. Use valid_range instead.",
                         (long long)marks.count, name, room);
        return 1;
    }
    for (int which = 0; which < marks.count; which++) add_mark(search->from, marks.values[which], search->packing);
    return 0;
}

static hw_status read_packing(const variable *from, hwi_packing *packing)
{
    hwi_numbers range;
    *packing = (hwi_packing){.applies = true};
    HW_TRY(read_scaling(from, packing));
    HW_TRY(read_range(from, &range));
    read_signedness(from, &range, packing);
    set_range(from, &range, packing);
    add_mark(from, default_fill(from), packing);
    mark_search search = {from, packing, HW_OK};
    H5Aiterate2(from->dataset, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_marks, &search);
    return search.status;
}

hw_status hwi_packing_read(hwi_h5_context *h5, hid_t dataset, hwi_packing *packing)
{
    const int mark = h5->count;
    const hid_t type = hwi_h5_keep(h5, H5Dget_type(dataset));
    const bool is_integer = H5Tget_class(type) == H5T_INTEGER;
    const variable from = {.dataset = dataset,
                           .type = type,
                           .creation = hwi_h5_keep(h5, H5Dget_create_plist(dataset)),
                           .file = hwi_h5_keep(h5, H5Iget_file_id(dataset)),
                           .bytes = H5Tget_size(type),
                           .is_integer = is_integer,
                           .is_real = H5Tget_class(type) == H5T_FLOAT,
                           .is_signed = is_integer && H5Tget_sign(type) == H5T_SGN_2};
    const hw_status status = read_packing(&from, packing);
    hwi_h5_release(h5, mark);
    return status;
}

void hwi_packing_apply(const hwi_packing *packing, double *values, hw_index count)
{
    if (!packing->applies) return;
    const bool scaled = packing->scale != 1 || packing->offset != 0; /* adding 0 would change -0 */
    for (hw_index at = 0; at < count; at++) {
        const double value = packing->modulus ? wrap(packing, values[at]) : values[at];
        bool missing = value < packing->valid[0] || value > packing->valid[1];
        for (int which = 0; which < packing->mark_count; which++) missing |= value == packing->marks[which];
        values[at] = missing ? NAN : scaled ? value * packing->scale + packing->offset : value;
    }
}
