/* The collectives that move data, against a formula for what each rank has for each other. Ranks and sides use
 * different datatypes, and whatever lies between the items must stay untouched. */
#include "cases.h"
#include "random_case.h"

enum { ANYONE = -1, UNTOUCHED = -7, CAPACITY = 2 * MAX_RANKS * 24002 };

static MPI_Datatype spaced;

typedef struct side {
    int *memory; /* the same in both runs of a persistent case */
    int spacing, blocks, length;
    MPI_Datatype type, types[MAX_RANKS];
    int counts[MAX_RANKS], places[MAX_RANKS], byte_places[MAX_RANKS];
    int streams[MAX_RANKS]; /* what each block is to hold */
} side;

static int shape(const random_case *t)
{
    return t->salt % (1 << 30);
}

static bool irregular(const random_case *t)
{
    return shape(t) % 2;
}

/* The block from one world rank to another. Either may be ANYONE. */
static void add_block(const random_case *t, side *s, int from, int to)
{
    int size_seed = t->in_place ? mix(shape(t), from + to, from * to) : mix(shape(t), from, to);
    int count = !irregular(t) ? t->count : size_seed % 4 == 0 ? 0 : size_seed / 4 % (t->count + 1);
    int block = s->blocks++;
    s->counts[block] = count;
    s->places[block] = s->length / s->spacing;
    s->byte_places[block] = s->length * (int)sizeof(int);
    s->types[block] = s->type;
    s->streams[block] = mix(t->salt, from, to) / 2;
    s->length += (count + irregular(t)) * s->spacing;
}

static side begin(const random_case *t, bool sending)
{
    static int memories[2][CAPACITY];
#ifdef HALOWAVE_MPI
    int chooser = check_rank;
#else
    int chooser = 0; /* MPICH 4.0 loses items of a large MPI_Allgatherv if the ranks' extents differ */
#endif
    int spacing = mix(shape(t), chooser, sending) % 3 == 0 ? 2 : 1;
    return (side){.memory = memories[sending], .spacing = spacing, .type = spacing == 2 ? spaced : MPI_INT};
}

static void fill_block(const side *s, int block)
{
    for (int i = 0; i < s->counts[block]; i++) s->memory[(s->places[block] + i) * s->spacing] = s->streams[block] + i;
}

static void prepare(const side *s, bool filled)
{
    for (int i = 0; i <= s->length; i++) s->memory[i] = UNTOUCHED;
    for (int block = 0; filled && block < s->blocks; block++) fill_block(s, block);
}

static side one_block(const random_case *t, bool sending, int from, int to)
{
    side s = begin(t, sending);
    add_block(t, &s, from, to);
    prepare(&s, sending);
    return s;
}

/* A block to each peer from `self`, or from each peer to `self`. */
static side block_per_peer(const random_case *t, bool sending, int self)
{
    side s = begin(t, sending);
    for (int peer = 0; peer < t->peers; peer++)
        add_block(t, &s, sending ? self : t->peer_ids[peer], sending ? t->peer_ids[peer] : self);
    prepare(&s, sending);
    return s;
}

static void verify(const side *s)
{
    for (int block = 0; block < s->blocks; block++)
        for (int i = 0; i < s->counts[block]; i++) {
            int *item = &s->memory[(s->places[block] + i) * s->spacing];
            if (*item != s->streams[block] + i) CHECK_EQUAL(*item, s->streams[block] + i);
            *item = UNTOUCHED;
        }
    for (int i = 0; i <= s->length; i++)
        if (s->memory[i] != UNTOUCHED) CHECK_EQUAL(s->memory[i], UNTOUCHED);
}

static void bcast(random_case *t)
{
    if (shape(t) % 3 == 0) MPI_Barrier(t->comm); /* small broadcasts alone never set up shared memory */
    side data = one_block(t, t->is_root, t->root_id, ANYONE);
    COLLECTIVE(t, Bcast, Ibcast, data.memory, data.counts[0], data.type, t->root);
    if (t->is_root || t->is_member) verify(&data);
}

static void gather(random_case *t)
{
    side mine = one_block(t, true, check_rank, ANYONE), all = block_per_peer(t, false, ANYONE);
    const void *from = t->in_place && t->is_root ? MPI_IN_PLACE : mine.memory;
    void *to = t->is_root ? all.memory : NULL;
    if (from == MPI_IN_PLACE) fill_block(&all, t->rank);
    if (irregular(t))
        COLLECTIVE(t, Gatherv, Igatherv, from, mine.counts[0], mine.type, to, all.counts, all.places, all.type,
                   t->root);
    else
        COLLECTIVE(t, Gather, Igather, from, t->count, mine.type, to, t->count, all.type, t->root);
    if (t->is_root) verify(&all);
}

static void scatter(random_case *t)
{
    side all = block_per_peer(t, true, ANYONE), mine = one_block(t, false, ANYONE, check_rank);
    const void *from = t->is_root ? all.memory : NULL;
    void *to = t->in_place && t->is_root ? MPI_IN_PLACE : mine.memory;
    if (irregular(t))
        COLLECTIVE(t, Scatterv, Iscatterv, from, all.counts, all.places, all.type, to, mine.counts[0], mine.type,
                   t->root);
    else
        COLLECTIVE(t, Scatter, Iscatter, from, t->count, all.type, to, t->count, mine.type, t->root);
    if (t->is_root) verify(&all);
    if (t->is_member && to != MPI_IN_PLACE) verify(&mine);
}

static void allgather(random_case *t)
{
    side mine = one_block(t, true, check_rank, ANYONE), all = block_per_peer(t, false, ANYONE);
    const void *from = t->in_place ? MPI_IN_PLACE : mine.memory;
    if (t->in_place) fill_block(&all, t->rank);
    if (irregular(t))
        COLLECTIVE(t, Allgatherv, Iallgatherv, from, mine.counts[0], mine.type, all.memory, all.counts, all.places,
                   all.type);
    else
        COLLECTIVE(t, Allgather, Iallgather, from, t->count, mine.type, all.memory, t->count, all.type);
    verify(&all);
}

static void alltoall(random_case *t)
{
    side out = block_per_peer(t, true, check_rank), in = block_per_peer(t, false, check_rank);
    const void *from = t->in_place ? MPI_IN_PLACE : out.memory;
    if (t->in_place) {
        side before = in;
        memcpy(before.streams, out.streams, sizeof out.streams);
        prepare(&before, true);
    }
    if (!irregular(t))
        COLLECTIVE(t, Alltoall, Ialltoall, from, t->count, out.type, in.memory, t->count, in.type);
    else if (shape(t) / 2 % 2)
        COLLECTIVE(t, Alltoallv, Ialltoallv, from, out.counts, out.places, out.type, in.memory, in.counts, in.places,
                   in.type);
    else
        COLLECTIVE(t, Alltoallw, Ialltoallw, from, out.counts, out.byte_places, out.types, in.memory, in.counts,
                   in.byte_places, in.types);
    verify(&in);
}

static void run_case(void (*body)(random_case *))
{
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    run_random_cases(body, 240 / check_size, true);
    MPI_Type_free(&spaced);
}

void bcast_delivers_the_roots_data(void)
{
    run_case(bcast);
}

void gathers_place_every_block(void)
{
    run_case(gather);
}

void scatters_deliver_every_block(void)
{
    run_case(scatter);
}

void allgathers_place_every_block(void)
{
    run_case(allgather);
}

void alltoalls_transpose_the_blocks(void)
{
    run_case(alltoall);
}
