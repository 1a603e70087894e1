#include "sections.h"

#include "sentinels.h"

typedef struct axis {
    MPI_Count extent, stride; /* in bytes */
} axis;

/* Runs of contiguous bytes, repeated along axes of which the first is the fastest. */
typedef struct layout {
    MPI_Count run;
    int rank;
    axis axes[CFI_MAX_RANK];
} layout;

/* Leaves no axis if the array is contiguous, empty or of assumed size. */
static inline void find_layout(layout *shape, const CFI_cdesc_t *array)
{
    shape->run = (MPI_Count)array->elem_len;
    shape->rank = 0;
    for (const CFI_dim_t *dim = array->dim; dim < array->dim + array->rank; dim++) {
        if (dim->extent <= 0 || shape->run == 0) {
            shape->rank = 0;
            return;
        }
        axis *last = shape->rank ? &shape->axes[shape->rank - 1] : NULL;
        if (!last && dim->sm == shape->run)
            shape->run *= dim->extent;
        else if (last && dim->sm == last->extent * last->stride)
            last->extent *= dim->extent;
        else if (dim->extent > 1)
            shape->axes[shape->rank++] = (axis){dim->extent, dim->sm};
    }
}

static bool is_predefined(MPI_Datatype datatype, int *combiner)
{
    MPI_Count unused;
    PMPI_Type_get_envelope_c(datatype, &unused, &unused, &unused, &unused, combiner);
    return *combiner == MPI_COMBINER_NAMED || *combiner == MPI_COMBINER_F90_INTEGER ||
           *combiner == MPI_COMBINER_F90_REAL || *combiner == MPI_COMBINER_F90_COMPLEX;
}

/* The first `count` items, where the run holds `per_run`: whole slabs across the slowest axis, then whole ones of the
 * next within the slab that is begun, and so on down to single items. */
static MPI_Datatype first_items(const layout *shape, MPI_Count count, MPI_Datatype item, MPI_Count per_run)
{
    MPI_Datatype slabs[CFI_MAX_RANK + 1], parts[CFI_MAX_RANK + 1], whole;
    if (count % per_run == 0 && count / per_run <= shape->axes[0].extent) { /* such as a row, or a face */
        PMPI_Type_create_hvector_c(count / per_run, per_run, shape->axes[0].stride, item, &whole);
        return whole;
    }
    MPI_Count items[CFI_MAX_RANK + 1] = {per_run}, lengths[CFI_MAX_RANK + 1], offsets[CFI_MAX_RANK + 1], offset = 0;
    PMPI_Type_contiguous_c(per_run, item, &slabs[0]);
    for (int i = 0; i + 1 < shape->rank; i++) {
        PMPI_Type_create_hvector_c(shape->axes[i].extent, 1, shape->axes[i].stride, slabs[i], &slabs[i + 1]);
        items[i + 1] = items[i] * shape->axes[i].extent;
    }
    for (int part = 0, i = shape->rank - 1; i >= 0; part++, i--) {
        PMPI_Type_create_hvector_c(count / items[i], 1, shape->axes[i].stride, slabs[i], &parts[part]);
        lengths[part] = 1;
        offsets[part] = offset;
        offset += count / items[i] * shape->axes[i].stride;
        count %= items[i];
    }
    parts[shape->rank] = item;
    lengths[shape->rank] = count;
    offsets[shape->rank] = offset;
    PMPI_Type_create_struct_c(shape->rank + 1, lengths, offsets, parts, &whole);
    for (int i = 0; i < shape->rank; i++) {
        PMPI_Type_free(&slabs[i]);
        PMPI_Type_free(&parts[i]);
    }
    return whole;
}

static int describe(hwm_section *section, const char *argument, const layout *shape);

/* A contiguous type that lies across a gap is as good as more items of its parts. */
static int describe_by_parts(hwm_section *section, const char *argument, const layout *shape)
{
    int combiner, length = 1;
    is_predefined(section->datatype, &combiner);
    if (combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_DUP)
        return hwm_error_code(MPI_ERR_BUFFER,
                              "%s is an array section with a gap after every %lld bytes, which its datatype does not "
                              "fit between: pass the whole array with a datatype for the section",
                              argument, (long long)shape->run);
    MPI_Count large_length = 1;
    MPI_Aint unused;
    MPI_Datatype part;
    PMPI_Type_get_contents_c(section->datatype, 1, 0, 1, 1, &length, &unused, &large_length, &part);
    section->datatype = part;
    if (__builtin_mul_overflow(section->count, length * large_length, &section->count)) section->count = INT64_MAX;
    int error = describe(section, argument, shape);
    if (!is_predefined(part, &combiner)) PMPI_Type_free(&part);
    return error;
}

static int describe(hwm_section *section, const char *argument, const layout *shape)
{
    MPI_Count lower, extent, true_lower, true_extent, runs = 1;
    int error = PMPI_Type_get_extent_c(section->datatype, &lower, &extent);
    if (error) return error;
    PMPI_Type_get_true_extent_c(section->datatype, &true_lower, &true_extent);
    if (extent <= 0 || shape->run % extent || true_lower < 0 || true_lower + true_extent > extent)
        return describe_by_parts(section, argument, shape);
    for (int i = 0; i < shape->rank; i++) runs *= shape->axes[i].extent;
    MPI_Count per_run = shape->run / extent, room = runs * per_run;
    if (section->count > room)
        return hwm_error_code(MPI_ERR_COUNT, "%s is an array section with room for %lld items, not %lld", argument,
                              (long long)room, (long long)section->count);
    *section = (hwm_section){section->base, 1, first_items(shape, section->count, section->datatype, per_run), true};
    return PMPI_Type_commit(&section->datatype);
}

void hwm_section_create(hwm_section *section, int *error, const char *argument, const CFI_cdesc_t *array,
                        MPI_Count count, int datatype)
{
    *section = (hwm_section){hwm_buffer(array->base_addr), count, HWM_FROM_INT(Type, MPI_Datatype, datatype), false};
    layout shape;
    find_layout(&shape, array);
    if (shape.rank && count > 0 && section->datatype != MPI_DATATYPE_NULL && !*error)
        *error = describe(section, argument, &shape);
}

void *hwm_contiguous_buffer(int *error, const char *argument, const CFI_cdesc_t *array)
{
    layout shape;
    find_layout(&shape, array);
    if (shape.rank && !*error)
        *error = hwm_error_code(MPI_ERR_BUFFER,
                                "%s is an array section with gaps, but this call needs contiguous memory: copy it to "
                                "an array that lasts until the operation ends",
                                argument);
    return hwm_buffer(array->base_addr);
}
