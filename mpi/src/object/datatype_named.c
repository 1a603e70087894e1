/* The predefined datatypes. Fortran's default kinds have their usual sizes. */
#include "object/datatype.h"

#include <string.h>

typedef struct basic_row {
    MPI_Datatype handle;
    const char *name;
    uint8_t size, alignment, external_size, scalar, family;
} basic_row;

typedef struct pair_row {
    MPI_Datatype handle;
    const char *name;
    MPI_Datatype value, index;
    hwm_scalar scalar;
} pair_row;

/* clang-format off */
#define BASIC(name, c_type, external, scalar, family) \
    {MPI_##name, "MPI_" #name, sizeof(c_type), _Alignof(c_type), external, HWM_##scalar, HWM_FAMILY_##family}
#define INTEGER(name, c_type, external, family) \
    {MPI_##name, "MPI_" #name, sizeof(c_type), _Alignof(c_type), external, \
     HWM_INT8 + 2 * __builtin_ctz(sizeof(c_type)) + ((c_type)-1 > 0), HWM_FAMILY_##family}
#define OPAQUE(name, size, alignment, family) \
    {MPI_##name, "MPI_" #name, size, alignment, size, HWM_OPAQUE, HWM_FAMILY_##family}
#define PAIR(name, value, index, scalar) {MPI_##name, "MPI_" #name, value, index, HWM_##scalar}
/* clang-format on */

static const basic_row basics[] = {
    INTEGER(BYTE, uint8_t, 1, BYTE),
    OPAQUE(PACKED, 1, 1, NONE),
    INTEGER(AINT, MPI_Aint, 8, ADDRESS),
    INTEGER(COUNT, MPI_Count, 8, ADDRESS),
    INTEGER(OFFSET, MPI_Offset, 8, ADDRESS),
    INTEGER(CHAR, char, 1, C_INTEGER),
    INTEGER(SIGNED_CHAR, signed char, 1, C_INTEGER),
    INTEGER(UNSIGNED_CHAR, unsigned char, 1, C_INTEGER),
    INTEGER(SHORT, short, 2, C_INTEGER),
    INTEGER(UNSIGNED_SHORT, unsigned short, 2, C_INTEGER),
    INTEGER(INT, int, 4, C_INTEGER),
    INTEGER(UNSIGNED, unsigned, 4, C_INTEGER),
    INTEGER(LONG, long, 4, C_INTEGER),
    INTEGER(UNSIGNED_LONG, unsigned long, 4, C_INTEGER),
    INTEGER(LONG_LONG_INT, long long, 8, C_INTEGER),
    INTEGER(UNSIGNED_LONG_LONG, unsigned long long, 8, C_INTEGER),
    INTEGER(INT8_T, int8_t, 1, C_INTEGER),
    INTEGER(UINT8_T, uint8_t, 1, C_INTEGER),
    INTEGER(INT16_T, int16_t, 2, C_INTEGER),
    INTEGER(UINT16_T, uint16_t, 2, C_INTEGER),
    INTEGER(INT32_T, int32_t, 4, C_INTEGER),
    INTEGER(UINT32_T, uint32_t, 4, C_INTEGER),
    INTEGER(INT64_T, int64_t, 8, C_INTEGER),
    INTEGER(UINT64_T, uint64_t, 8, C_INTEGER),
    BASIC(WCHAR, wchar_t, 2, UINT32, NONE),
    BASIC(C_BOOL, bool, 1, UINT8, LOGICAL),
    BASIC(CXX_BOOL, bool, 1, UINT8, LOGICAL),
    BASIC(FLOAT, float, 4, FLOAT, FLOATING),
    BASIC(DOUBLE, double, 8, DOUBLE, FLOATING),
    BASIC(LONG_DOUBLE, long double, 16, LONG_DOUBLE, FLOATING),
    BASIC(C_COMPLEX, float _Complex, 8, FLOAT_COMPLEX, COMPLEX),
    BASIC(C_DOUBLE_COMPLEX, double _Complex, 16, DOUBLE_COMPLEX, COMPLEX),
    BASIC(C_LONG_DOUBLE_COMPLEX, long double _Complex, 32, LONG_DOUBLE_COMPLEX, COMPLEX),
    BASIC(CXX_FLOAT_COMPLEX, float _Complex, 8, FLOAT_COMPLEX, COMPLEX),
    BASIC(CXX_DOUBLE_COMPLEX, double _Complex, 16, DOUBLE_COMPLEX, COMPLEX),
    BASIC(CXX_LONG_DOUBLE_COMPLEX, long double _Complex, 32, LONG_DOUBLE_COMPLEX, COMPLEX),
    INTEGER(CHARACTER, uint8_t, 1, NONE),
    INTEGER(LOGICAL, int32_t, 4, LOGICAL),
    INTEGER(LOGICAL1, int8_t, 1, LOGICAL),
    INTEGER(LOGICAL2, int16_t, 2, LOGICAL),
    INTEGER(LOGICAL4, int32_t, 4, LOGICAL),
    INTEGER(LOGICAL8, int64_t, 8, LOGICAL),
    BASIC(LOGICAL16, hwm_int128, 16, INT128, LOGICAL),
    INTEGER(INTEGER, int32_t, 4, FORTRAN_INTEGER),
    INTEGER(INTEGER1, int8_t, 1, FORTRAN_INTEGER),
    INTEGER(INTEGER2, int16_t, 2, FORTRAN_INTEGER),
    INTEGER(INTEGER4, int32_t, 4, FORTRAN_INTEGER),
    INTEGER(INTEGER8, int64_t, 8, FORTRAN_INTEGER),
    BASIC(INTEGER16, hwm_int128, 16, INT128, FORTRAN_INTEGER),
    BASIC(REAL, float, 4, FLOAT, FLOATING),
    BASIC(DOUBLE_PRECISION, double, 8, DOUBLE, FLOATING),
    OPAQUE(REAL2, 2, 2, FLOATING),
    BASIC(REAL4, float, 4, FLOAT, FLOATING),
    BASIC(REAL8, double, 8, DOUBLE, FLOATING),
    BASIC(REAL16, hwm_quad, 16, QUAD, FLOATING),
    BASIC(COMPLEX, float _Complex, 8, FLOAT_COMPLEX, COMPLEX),
    BASIC(DOUBLE_COMPLEX, double _Complex, 16, DOUBLE_COMPLEX, COMPLEX),
    OPAQUE(COMPLEX4, 4, 2, COMPLEX),
    BASIC(COMPLEX8, float _Complex, 8, FLOAT_COMPLEX, COMPLEX),
    BASIC(COMPLEX16, double _Complex, 16, DOUBLE_COMPLEX, COMPLEX),
    BASIC(COMPLEX32, hwm_quad_complex, 32, QUAD_COMPLEX, COMPLEX),
};

static const pair_row pairs[] = {
    PAIR(FLOAT_INT, MPI_FLOAT, MPI_INT, FLOAT_INT),
    PAIR(DOUBLE_INT, MPI_DOUBLE, MPI_INT, DOUBLE_INT),
    PAIR(LONG_INT, MPI_LONG, MPI_INT, LONG_INT),
    PAIR(2INT, MPI_INT, MPI_INT, INT_INT),
    PAIR(SHORT_INT, MPI_SHORT, MPI_INT, SHORT_INT),
    PAIR(LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT, LONG_DOUBLE_INT),
    PAIR(2REAL, MPI_REAL, MPI_REAL, FLOAT_FLOAT),
    PAIR(2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, DOUBLE_DOUBLE),
    PAIR(2INTEGER, MPI_INTEGER, MPI_INTEGER, INT_INT),
};

enum { BASIC_COUNT = sizeof basics / sizeof *basics, PAIR_COUNT = sizeof pairs / sizeof *pairs };

hwm_datatype hwm_byte;
static hwm_datatype basic_types[BASIC_COUNT], pair_types[PAIR_COUNT];
static hwm_member pair_members[PAIR_COUNT][2];

static void predefine(hwm_datatype *type, MPI_Datatype handle, const char *name)
{
    type->committed = type->predefined = true;
    type->element = type;
    memcpy(type->name, name, strlen(name) + 1);
    hwm_datatype_classify(type);
    hwm_object_predefine(&type->object, HWM_KIND_DATATYPE, handle);
    type->object.references = 1;
}

static void define_basic(hwm_datatype *type, const basic_row *row)
{
    type->size = type->extent = type->true_extent = row->size;
    type->alignment = row->alignment;
    type->layout = (hwm_layout){.count = 1, .block = row->size};
    type->scalar = row->scalar;
    type->family = row->family;
    type->basic_count = 1;
    type->external_size = row->external_size;
    predefine(type, row->handle, row->name);
}

static int64_t round_up(int64_t bytes, int alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static void define_pair(hwm_datatype *type, hwm_member members[2], const pair_row *row)
{
    hwm_datatype *value = hwm_datatype_find(row->value), *index = hwm_datatype_find(row->index);
    int64_t index_offset = round_up(value->size, index->alignment);
    hwm_layout_builder layout = {0};
    hwm_layout_append(&layout, value->layout);
    hwm_layout_append(&layout, (hwm_layout){.offset = index_offset, .count = 1, .block = index->size});
    type->layout = hwm_layout_finish(&layout);
    type->size = value->size + index->size;
    type->alignment = value->alignment > index->alignment ? value->alignment : index->alignment;
    type->true_extent = index_offset + index->size;
    type->extent = round_up(type->true_extent, type->alignment);
    type->scalar = row->scalar;
    type->family = HWM_FAMILY_PAIR;
    type->basic_count = type->member_count = 2;
    type->external_size = value->external_size + index->external_size;
    type->members = members;
    members[0] = (hwm_member){1, value};
    members[1] = (hwm_member){1, index};
    predefine(type, row->handle, row->name);
}

__attribute__((constructor)) static void define_named_types(void)
{
    for (int i = 0; i < BASIC_COUNT; i++)
        define_basic(basics[i].handle == MPI_BYTE ? &hwm_byte : &basic_types[i], &basics[i]);
    for (int i = 0; i < PAIR_COUNT; i++) define_pair(&pair_types[i], pair_members[i], &pairs[i]);
}

MPI_Datatype hwm_datatype_pair_of(MPI_Datatype value, MPI_Datatype index)
{
    for (int i = 0; i < PAIR_COUNT; i++)
        if (pairs[i].value == value && pairs[i].index == index) return pairs[i].handle;
    return MPI_DATATYPE_NULL;
}
