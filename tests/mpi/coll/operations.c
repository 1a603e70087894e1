/* The predefined operations, on lengths that leave the vector loops a remainder. */
#include "cases.h"
#include "random_case.h"

#include <complex.h>

enum { LENGTH = 77 };

typedef struct integer_type {
    MPI_Datatype handle;
    int bytes;
    bool is_signed;
} integer_type;

static uint64_t widen(integer_type type, const unsigned char *items, int index)
{
    uint64_t value = 0, sign = (uint64_t)1 << (8 * type.bytes - 1);
    memcpy(&value, items + index * type.bytes, type.bytes); /* little-endian */
    return type.is_signed ? (value ^ sign) - sign : value;
}

static uint64_t apply(MPI_Op op, integer_type type, uint64_t a, uint64_t b)
{
    bool less = type.is_signed ? (int64_t)a < (int64_t)b : a < b;
    if (op == MPI_MIN || op == MPI_MAX) return less == (op == MPI_MIN) ? a : b;
    if (op == MPI_SUM) return a + b;
    if (op == MPI_PROD) return a * b;
    if (op == MPI_LAND) return a && b;
    if (op == MPI_LOR) return a || b;
    if (op == MPI_LXOR) return !a != !b;
    return op == MPI_BAND ? a & b : op == MPI_BOR ? a | b : a ^ b;
}

static void check_integers(MPI_Op op, integer_type type, uint64_t *seed)
{
    _Alignas(8) unsigned char left[8 * LENGTH], right[8 * LENGTH], result[8 * LENGTH];
    for (int i = 0; i < 8 * LENGTH; i++) {
        left[i] = i / type.bytes % 3 ? check_random(seed, 256) : 0;
        result[i] = right[i] = i / type.bytes % 5 ? check_random(seed, 256) : 0;
    }
    MPI_Reduce_local(left, result, LENGTH - 1, type.handle, op);
    for (int i = 0; i < LENGTH; i++) {
        uint64_t expected = widen(type, right, i);
        if (i < LENGTH - 1) expected = apply(op, type, widen(type, left, i), expected);
        CHECK_EQUAL(memcmp(&expected, result + i * type.bytes, type.bytes), 0);
    }
}

void integer_operations_match_c(void)
{
    const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_LAND, MPI_LOR, MPI_LXOR,
                          MPI_BAND, MPI_BOR,  MPI_BXOR, MPI_MIN, MPI_MAX};
    const integer_type types[] = {
        {MPI_SIGNED_CHAR, 1, true}, {MPI_UINT8_T, 1, false},  {MPI_SHORT, 2, true}, {MPI_UINT16_T, 2, false},
        {MPI_INT, 4, true},         {MPI_UNSIGNED, 4, false}, {MPI_LONG, 8, true},  {MPI_UINT64_T, 8, false},
    };
    uint64_t seed = check_rank;
    for (size_t type = 0; type < sizeof types / sizeof *types; type++) {
        size_t count = sizeof ops / sizeof *ops;
#ifndef HALOWAVE_MPI
        if (!types[type].is_signed) count -= 2; /* MPICH 4.0 orders unsigned integers as if they were signed */
#endif
        for (size_t op = 0; op < count; op++) check_integers(ops[op], types[type], &seed);
    }
    check_integers(MPI_BXOR, (integer_type){MPI_BYTE, 1, false}, &seed);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CHECK_FLOATING(type, handle, op, unit, expression)                                             \
    do {                                                                                               \
        type left[LENGTH], result[LENGTH];                                                             \
        for (int i = 0; i < LENGTH; i++) left[i] = i % 7 - 3 + (unit), result[i] = i % 5 - 2 * (unit); \
        MPI_Reduce_local(left, result, LENGTH, handle, op);                                            \
        for (int i = 0; i < LENGTH; i++) {                                                             \
            type a = left[i], b = i % 5 - 2 * (unit);                                                  \
            CHECK(result[i] == (expression));                                                          \
        }                                                                                              \
    } while (0)

#define CHECK_ARITHMETIC(type, handle, unit)            \
    CHECK_FLOATING(type, handle, MPI_SUM, unit, a + b); \
    CHECK_FLOATING(type, handle, MPI_PROD, unit, (a) * (b))

#define CHECK_REAL(type, handle)                                 \
    CHECK_ARITHMETIC(type, handle, 0.25F);                       \
    CHECK_FLOATING(type, handle, MPI_MIN, 0.25F, a < b ? a : b); \
    CHECK_FLOATING(type, handle, MPI_MAX, 0.25F, a > b ? a : b)

/* Every other rank has the least value, and the indices run against the ranks. */
#define CHECK_LOCATION(type, handle)                                                                              \
    do {                                                                                                          \
        struct {                                                                                                  \
            type value;                                                                                           \
            int index;                                                                                            \
        } mine[LENGTH], low[LENGTH], high[LENGTH];                                                                \
        for (int i = 0; i < LENGTH; i++) mine[i].value = (type)(i + check_rank % 2), mine[i].index = -check_rank; \
        MPI_Allreduce(mine, low, LENGTH, handle, MPI_MINLOC, MPI_COMM_WORLD);                                     \
        MPI_Allreduce(mine, high, 1, handle, MPI_MAXLOC, MPI_COMM_WORLD);                                         \
        for (int i = 0; i < LENGTH; i++) CHECK(low[i].value == i && low[i].index == -((check_size - 1) & ~1));    \
        CHECK(check_size == 1 || (high[0].value == 1 && high[0].index == 1 - (check_size & ~1)));                 \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

void floating_operations_match_c(void)
{
    CHECK_REAL(float, MPI_FLOAT);
    CHECK_REAL(double, MPI_DOUBLE);
    CHECK_REAL(long double, MPI_LONG_DOUBLE);
    CHECK_ARITHMETIC(float complex, MPI_C_FLOAT_COMPLEX, I);
    CHECK_ARITHMETIC(double complex, MPI_C_DOUBLE_COMPLEX, I);
    CHECK_ARITHMETIC(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, I);
}

void locations_break_ties_by_index(void)
{
    CHECK_LOCATION(short, MPI_SHORT_INT);
    CHECK_LOCATION(long, MPI_LONG_INT);
    CHECK_LOCATION(float, MPI_FLOAT_INT);
    CHECK_LOCATION(double, MPI_DOUBLE_INT);
    CHECK_LOCATION(long double, MPI_LONG_DOUBLE_INT);
}

/* An extension of the standard. */
void derived_types_take_predefined_operations(void)
{
#ifdef HALOWAVE_MPI
    for (int stride = 2; stride <= 3; stride++) {
        MPI_Datatype pairs;
        MPI_Type_vector(3, 2, stride, MPI_DOUBLE, &pairs);
        MPI_Type_commit(&pairs);
        double values[20];
        for (int i = 0; i < 20; i++) values[i] = i;
        MPI_Allreduce(MPI_IN_PLACE, values, 2, pairs, MPI_SUM, MPI_COMM_WORLD);
        for (int i = 0, extent = 2 * stride + 2; i < 20; i++)
            CHECK(values[i] == (i < 2 * extent && i % extent % stride < 2 ? i * check_size : i));
        MPI_Type_free(&pairs);
    }
#endif
}
