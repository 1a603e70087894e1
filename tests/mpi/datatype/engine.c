/* What standard calls cannot reach on demand: arbitrary ranges of a stream, runs, descriptions and normal forms. */
#include "object/span.h"
#include "type_map.h"

enum { ROUNDS = 1500 };

typedef struct sample {
    type_map map;
    typed_buffer buffer;
    hwm_span span;
    long position, bytes; /* a random range of the stream */
} sample;

static sample sample_create(uint64_t *seed)
{
    sample drawn = {.map = map_random(seed, 1 + check_random(seed, 4))};
    int count = 1 + check_random(seed, drawn.map.size < 64 ? 200 : 4);
    drawn.buffer = buffer_create(&drawn.map, count, seed);
    drawn.span = (hwm_span){(char *)drawn.buffer.base, count, hwm_datatype_find(drawn.map.type)};
    drawn.position = check_random(seed, (int)drawn.buffer.bytes + 1);
    drawn.bytes = check_random(seed, (int)(drawn.buffer.bytes - drawn.position) + 1);
    return drawn;
}

static void sample_free(sample *drawn)
{
    buffer_free(&drawn->buffer);
    map_free(&drawn->map);
}

static void check_range(const sample *drawn, hwm_span span, uint64_t *seed)
{
    unsigned char *expected = buffer_stream(&drawn->buffer), *stream = random_bytes(drawn->bytes, seed);
    unsigned char *after = buffer_after_storing(&drawn->buffer, drawn->position, stream, drawn->bytes);
    unsigned char *packed = calloc(drawn->bytes + 1, 1);
    hwm_pack(span, drawn->position, packed, drawn->bytes);
    CHECK(memcmp(packed, expected + drawn->position, drawn->bytes) == 0 && packed[drawn->bytes] == 0);
    hwm_unpack(span, drawn->position, stream, drawn->bytes);
    CHECK(drawn->buffer.overlaps || memcmp(drawn->buffer.memory, after, drawn->buffer.memory_size) == 0);
    free(expected), free(stream), free(after), free(packed);
}

static void any_range_packs_and_unpacks(void)
{
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        sample drawn = sample_create(&seed);
        check_range(&drawn, drawn.span, &seed);
        sample_free(&drawn);
    }
}

static void a_description_rebuilds_layout_and_element(void)
{
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS / 2; round++) {
        sample drawn = sample_create(&seed);
        size_t length = hwm_datatype_serialise(drawn.span.type, NULL);
        char *description = malloc(length + 1);
        CHECK_EQUAL(hwm_datatype_serialise(drawn.span.type, description + 1), length);
        hwm_span copy = {drawn.span.base, drawn.span.count, hwm_datatype_deserialise(description + 1)};
        CHECK(length % 8 == 0 && copy.type->element == drawn.span.type->element);
        check_range(&drawn, copy, &seed);
        hwm_datatype_release(copy.type);
        free(description);
        sample_free(&drawn);
    }
}

static void check_run(char *address, int64_t bytes, void *context)
{
    sample *drawn = context;
    CHECK(bytes > 0 && bytes <= drawn->bytes);
    for (int64_t i = 0; i < bytes; i++, drawn->bytes--)
        CHECK(address + i == (char *)drawn->buffer.memory + drawn->buffer.places[drawn->position++]);
}

static void runs_cover_a_range_in_order_and_stay_in_reach(void)
{
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS / 2; round++) {
        sample drawn = sample_create(&seed);
        hwm_span_visit(drawn.span, drawn.position, drawn.bytes, check_run, &drawn);
        CHECK_EQUAL(drawn.bytes, 0);
        hwm_true_bounds reach = hwm_datatype_true_bounds(drawn.span.type, drawn.span.count), seen = {0, 0};
        for (long i = 0; i < drawn.buffer.bytes; i++) {
            long offset = drawn.buffer.memory + drawn.buffer.places[i] - drawn.buffer.base;
            if (i == 0 || offset < seen.low) seen.low = offset;
            if (i == 0 || offset >= seen.high) seen.high = offset + 1;
        }
        CHECK(reach.low == seen.low && reach.high == seen.high);
        sample_free(&drawn);
    }
}

static void any_type_copies_to_any_other(void)
{
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        sample from = sample_create(&seed), to = sample_create(&seed);
        long bytes = from.buffer.bytes < to.buffer.bytes ? from.buffer.bytes : to.buffer.bytes;
        unsigned char *stream = buffer_stream(&from.buffer),
                      *after = buffer_after_storing(&to.buffer, 0, stream, bytes);
        hwm_span_copy(to.span, from.span, bytes);
        CHECK(to.buffer.overlaps || memcmp(to.buffer.memory, after, to.buffer.memory_size) == 0);
        free(stream), free(after);
        sample_free(&from), sample_free(&to);
    }
}

/* Each width of block has its own copy loop, and long or equal blocks their own way between two types. */
static void blocks_of_every_width_copy_between_vectors(void)
{
    enum { BLOCKS = 11, BYTES = 20000 };
    uint64_t seed = 5;
    unsigned char *from = random_bytes(BYTES, &seed);
    for (int round = 2; round < 1200; round += round < 140 ? 1 : 97) {
        int block = round / 2, source_block = block + round % 2, bytes = BLOCKS * block - 1;
        unsigned char to[BYTES] = {0}, expected[BYTES] = {0};
        MPI_Datatype source, target;
        MPI_Type_vector(BLOCKS, source_block, source_block + 3, MPI_BYTE, &source);
        MPI_Type_vector(BLOCKS, block, block + 5, MPI_BYTE, &target);
        hwm_span_copy((hwm_span){(char *)to, 1, hwm_datatype_find(target)},
                      (hwm_span){(char *)from, 1, hwm_datatype_find(source)}, bytes);
        for (int i = 0; i < bytes; i++) expected[i + i / block * 5] = from[i + i / source_block * 3];
        CHECK(memcmp(to, expected, BYTES) == 0);
        MPI_Type_free(&source), MPI_Type_free(&target);
    }
    free(from);
}

static void check_single_loop(MPI_Datatype type, int64_t count, int64_t stride, int64_t block)
{
    const hwm_layout *layout = &hwm_datatype_find(type)->layout;
    CHECK(!layout->inner);
    CHECK_EQUAL(layout->count, count);
    CHECK_EQUAL(layout->stride, stride);
    CHECK_EQUAL(layout->block, block);
    MPI_Type_free(&type);
}

static void regular_patterns_become_one_loop_however_spelled(void)
{
    MPI_Datatype type, padded;
    MPI_Type_vector(1000000000, 1, 3, MPI_DOUBLE, &type);
    check_single_loop(type, 1000000000, 24, 8);
    MPI_Type_create_subarray(3, (int[]){70, 50, 30}, (int[]){9, 50, 2}, (int[]){5, 0, 1}, MPI_ORDER_C, MPI_INT, &type);
    check_single_loop(type, 450, 120, 8);
    MPI_Type_indexed(4, (int[]){2, 1, 1, 2}, (int[]){0, 5, 6, 10}, MPI_INT, &type);
    check_single_loop(type, 3, 20, 8);
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
    check_single_loop(type, 1, 0, 16);
    MPI_Type_create_resized(MPI_INT, 0, 12, &padded);
    MPI_Type_contiguous(77, padded, &type);
    check_single_loop(type, 77, 12, 4);
    MPI_Type_free(&padded);
}

static const check_case cases[] = {
    CHECK_CASE(any_range_packs_and_unpacks),
    CHECK_CASE(a_description_rebuilds_layout_and_element),
    CHECK_CASE(runs_cover_a_range_in_order_and_stay_in_reach),
    CHECK_CASE(any_type_copies_to_any_other),
    CHECK_CASE(blocks_of_every_width_copy_between_vectors),
    CHECK_CASE(regular_patterns_become_one_loop_however_spelled),
};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
