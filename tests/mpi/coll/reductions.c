/* The reductions, against a loop over the ranks in order. */
#include "cases.h"
#include "random_case.h"

#include <math.h>

enum { UNTOUCHED = 77, CAPACITY = 4 * 32000, BEFORE = 4 };

/* An item is two words. Affine maps compose associatively but do not commute; sums and locations are predefined. */
typedef struct item {
    uint32_t first, second;
} item;

typedef struct algebra {
    MPI_Datatype type;
    MPI_Op op;
    int per_item;              /* of `type` */
    int stride, first, second; /* in words */
    item (*fold)(item left, item right);
} algebra;

static item compose(item left, item right)
{
    return (item){left.first * right.first, left.second * right.first + right.second};
}

static item add(item left, item right)
{
    return (item){left.first + right.first, left.second + right.second};
}

static item locate(item left, item right)
{
    return left.first > right.first || (left.first == right.first && left.second < right.second) ? left : right;
}

static algebra algebras[] = {
    {.per_item = 1, .stride = 2, .first = 0, .second = 1, .fold = compose},
    {.per_item = 1, .stride = 4, .first = 1, .second = 3, .fold = compose},
    {.per_item = 1, .stride = 3, .first = -1, .second = 1, .fold = compose},
    {.per_item = 2, .stride = 2, .first = 0, .second = 1, .fold = add},
    {.per_item = 1, .stride = 2, .first = 0, .second = 1, .fold = locate},
};
enum { COMPOSING = 3, ALGEBRAS = sizeof algebras / sizeof *algebras };

static item load(const algebra *a, const uint32_t *words, int index)
{
    return (item){words[index * a->stride + a->first], words[index * a->stride + a->second]};
}

static void store(const algebra *a, uint32_t *words, int index, item value)
{
    words[index * a->stride + a->first] = value.first;
    words[index * a->stride + a->second] = value.second;
}

static void compose_items(void *in, void *inout, int *length, MPI_Datatype *type)
{
    const algebra *a = algebras;
    while (a->type != *type) a++;
    for (int i = 0; i < *length; i++) store(a, inout, i, compose(load(a, in, i), load(a, inout, i)));
}

static void run_case(void (*body)(random_case *), bool with_inter)
{
    for (algebra *a = algebras; a < algebras + COMPOSING; a++) {
        MPI_Datatype words;
        MPI_Type_create_indexed_block(2, 1, (int[]){a->first, a->second}, MPI_UINT32_T, &words);
        MPI_Type_create_resized(words, a->first < 0 ? a->first * 4 : 0, a->stride * 4, &a->type);
        MPI_Type_commit(&a->type);
        MPI_Type_free(&words);
        MPI_Op_create(compose_items, 0, &a->op);
    }
    algebras[COMPOSING].type = MPI_UINT32_T;
    algebras[COMPOSING].op = MPI_SUM;
    algebras[COMPOSING + 1].type = MPI_2INT;
    algebras[COMPOSING + 1].op = MPI_MAXLOC;
    run_random_cases(body, 240 / check_size, with_inter);
    for (algebra *a = algebras; a < algebras + COMPOSING; a++) {
        MPI_Type_free(&a->type);
        MPI_Op_free(&a->op);
    }
}

static uint32_t input_words[BEFORE + CAPACITY], output_words[BEFORE + CAPACITY];
static uint32_t *const input = input_words + BEFORE, *const output = output_words + BEFORE;

static const algebra *algebra_of(const random_case *t)
{
    return &algebras[t->salt % (1 << 30) % ALGEBRAS];
}

/* Repeats with a prime period, so that the expected values need to be worked out only once. */
enum { PERIOD = 251 };

static item operand(const random_case *t, int id, int index)
{
    uint32_t bits = mix(t->salt, id, index % PERIOD);
    return (item){bits % 8 | 1, bits / 8};
}

/* Returns the send buffer. */
static const void *prepare(const random_case *t, int count, bool in_place)
{
    const algebra *a = algebra_of(t);
    for (int i = -BEFORE; i < count * a->stride + BEFORE; i++) output[i] = UNTOUCHED;
    for (int i = 0; i < count; i++) store(a, in_place ? output : input, i, operand(t, check_rank, i));
    return in_place ? MPI_IN_PLACE : input;
}

/* The output must hold items from `first` on, reduced over the first `ranks` peers, and the gaps must be as before. */
static void verify(const random_case *t, int first, int count, int ranks)
{
    const algebra *a = algebra_of(t);
    item expected[PERIOD];
    for (int i = 0; i < count && i < PERIOD; i++) {
        expected[i] = operand(t, t->peer_ids[0], first + i);
        for (int rank = 1; rank < ranks; rank++)
            expected[i] = a->fold(expected[i], operand(t, t->peer_ids[rank], first + i));
    }
    for (int i = 0; i < count; i++) {
        item got = load(a, output, i);
        if (memcmp(&got, &expected[i % PERIOD], sizeof got) != 0) CHECK_EQUAL(i, count);
        store(a, output, i, (item){UNTOUCHED, UNTOUCHED});
    }
    for (int i = -BEFORE; i < count * a->stride + (t->in_place ? a->first < 0 ? -1 : 0 : BEFORE); i++)
        if (output[i] != UNTOUCHED) CHECK_EQUAL(output[i], UNTOUCHED);
}

static void reduce(random_case *t)
{
#ifndef HALOWAVE_MPI
    t->in_place &= t->root == 0; /* MPICH 4.0 crashes on other roots */
#endif
    const algebra *a = algebra_of(t);
    const void *from = prepare(t, t->count, t->in_place && t->is_root);
    COLLECTIVE(t, Reduce, Ireduce, from, t->is_root ? output : NULL, t->count * a->per_item, a->type, a->op, t->root);
    if (t->is_root) verify(t, 0, t->count, t->peers);
}

static void allreduce(random_case *t)
{
    const algebra *a = algebra_of(t);
    const void *from = prepare(t, t->count, t->in_place);
    COLLECTIVE(t, Allreduce, Iallreduce, from, output, t->count * a->per_item, a->type, a->op);
    verify(t, 0, t->count, t->peers);
}

/* Both groups of an inter-communicator must cut the same total. */
static void reduce_scatter(random_case *t)
{
    const algebra *a = algebra_of(t);
#ifndef HALOWAVE_MPI
    if (a->first != 0) return; /* MPICH 4.0 and 5.0 give wrong results if an item starts off its buffer's address */
#endif
    int shape = t->salt % (1 << 30) / ALGEBRAS, unit = t->inter ? t->size * t->peers : t->size;
    int total = (t->count + unit - 1) / unit * unit, counts[MAX_RANKS], first = 0;
    for (int rank = 0, left = total; rank < t->size; rank++) {
        int count = shape % 2 ? total / t->size : rank == t->size - 1 ? left : mix(shape, rank, 0) % (left / 2 + 1);
        counts[rank] = count * a->per_item;
        left -= count;
        if (rank < t->rank) first += count;
    }
    const void *from = prepare(t, total, t->in_place);
    if (shape % 2)
        COLLECTIVE(t, Reduce_scatter_block, Ireduce_scatter_block, from, output, counts[0], a->type, a->op);
    else
        COLLECTIVE(t, Reduce_scatter, Ireduce_scatter, from, output, counts, a->type, a->op);
    verify(t, first, counts[t->rank] / a->per_item, t->peers);
}

static void scan(random_case *t)
{
    const algebra *a = algebra_of(t);
    const void *from = prepare(t, t->count, t->in_place);
    bool inclusive = t->salt % (1 << 30) / ALGEBRAS % 2;
    if (inclusive)
        COLLECTIVE(t, Scan, Iscan, from, output, t->count * a->per_item, a->type, a->op);
    else
        COLLECTIVE(t, Exscan, Iexscan, from, output, t->count * a->per_item, a->type, a->op);
    if (t->rank + inclusive > 0) verify(t, 0, t->count, t->rank + inclusive);
}

void reduce_matches_a_serial_fold(void)
{
    run_case(reduce, true);
}

void allreduce_matches_a_serial_fold(void)
{
    run_case(allreduce, true);
}

void reduce_scatters_match_a_serial_fold(void)
{
    run_case(reduce_scatter, true);
}

void scans_match_a_serial_fold(void)
{
    run_case(scan, false);
}

/* Terms of many magnitudes, whose sum shows any change of order. The standard only advises that all ranks agree; the
 * bundled MPI also promises the same bits from every call and count. */
static void sum_of_rough_terms(random_case *t)
{
    enum { KINDS = 7 };
    static double terms[32000], sums[32000];
    double alone[KINDS], first_ranks[KINDS];
    int block = t->count / t->size, count = block * t->size;
    for (int i = 0; i < count + KINDS; i++)
        terms[i] = ldexp(1.0 / (3 + mix(t->salt, check_rank, i % KINDS) % 1000), mix(check_rank, i % KINDS, 1) % 9);
    for (int i = 0; i < KINDS; i++) MPI_Allreduce(&terms[i], &alone[i], 1, MPI_DOUBLE, MPI_SUM, t->comm);
    memcpy(first_ranks, alone, sizeof alone);
    MPI_Bcast(first_ranks, KINDS, MPI_DOUBLE, 0, t->comm);
    for (int i = 0; i < KINDS; i++) CHECK(alone[i] == first_ranks[i]);

    int first = 0, call = t->salt % (1 << 30) % 3;
    if (call == 0) COLLECTIVE(t, Allreduce, Iallreduce, terms, sums, count, MPI_DOUBLE, MPI_SUM);
    if (call == 1) COLLECTIVE(t, Reduce, Ireduce, terms, sums, count, MPI_DOUBLE, MPI_SUM, t->root);
    if (call == 1 && !t->is_root) return;
    if (call == 2) {
        COLLECTIVE(t, Reduce_scatter_block, Ireduce_scatter_block, terms, sums, block, MPI_DOUBLE, MPI_SUM);
        first = t->rank * block;
        count = block;
    }
#ifdef HALOWAVE_MPI
    const double tolerance = 0;
#else
    const double tolerance = 1e-12;
#endif
    for (int i = 0; i < count; i++)
        if (!(fabs(sums[i] - alone[(first + i) % KINDS]) <= tolerance)) CHECK_EQUAL(i, count);
}

void sums_have_the_same_bits_everywhere(void)
{
    run_random_cases(sum_of_rough_terms, 160 / check_size, false);
}
