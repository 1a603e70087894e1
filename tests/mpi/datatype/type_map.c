#include "type_map.h"

enum { MAX_BLOCKS = 6, MAX_AXES = 3, MAX_ENTRIES_TO_NEST = 40 };

static int between(uint64_t *seed, int low, int high)
{
    return low + check_random(seed, high - low + 1);
}

static long extent_of(const type_map *map)
{
    return map->high - map->low;
}

/** Append one item of `old`. */
static void place(type_map *map, const type_map *old, long displacement)
{
    bool bounded = map->resized || (map->length > 0 && !old->resized);
    if (old->resized || (old->length > 0 && !map->resized)) {
        if (!bounded || displacement + old->low < map->low) map->low = displacement + old->low;
        if (!bounded || displacement + old->high > map->high) map->high = displacement + old->high;
    }
    map->resized |= old->resized;
    map_entry *entries = realloc(map->entries, (map->length + old->length + 1) * sizeof(map_entry));
    CHECK(entries);
    map->entries = entries;
    for (long i = 0; i < old->length; i++)
        map->entries[map->length++] = (map_entry){displacement + old->entries[i].offset, old->entries[i].size};
    map->size += old->size;
    if (old->length > 0 && old->alignment > map->alignment) map->alignment = old->alignment;
}

static void place_block(type_map *map, const type_map *old, long displacement, int length)
{
    for (int i = 0; i < length; i++) place(map, old, displacement + i * extent_of(old));
}

static void set_bounds(type_map *map, long low, long extent)
{
    map->low = low;
    map->high = low + extent;
    map->resized = true;
}

static type_map random_named(uint64_t *seed)
{
    static const struct {
        MPI_Datatype type;
        int extent, alignment, length;
        map_entry entries[2];
    } named[] = {
        {MPI_CHAR, 1, 1, 1, {{0, 1}}},
        {MPI_SHORT, 2, 2, 1, {{0, 2}}},
        {MPI_INT, 4, 4, 1, {{0, 4}}},
        {MPI_DOUBLE, 8, 8, 1, {{0, 8}}},
        {MPI_C_DOUBLE_COMPLEX, 16, 8, 1, {{0, 16}}},
        {MPI_SHORT_INT, 8, 4, 2, {{0, 2}, {4, 4}}},
        {MPI_DOUBLE_INT, 16, 8, 2, {{0, 8}, {8, 4}}},
    };
    int which = check_random(seed, sizeof named / sizeof *named);
    map_entry *entries = memcpy(malloc(sizeof named->entries), named[which].entries, sizeof named->entries);
    return (type_map){.type = named[which].type,
                      .entries = entries,
                      .length = named[which].length,
                      .size = entries[0].size + entries[1].size,
                      .high = named[which].extent,
                      .alignment = named[which].alignment,
                      .named = true};
}

/** Mostly from 1 to `most`, but sometimes 0. */
static int random_length(uint64_t *seed, int most)
{
    return check_random(seed, 16) ? between(seed, 1, most) : 0;
}

static void make_contiguous(type_map *map, const type_map *old, uint64_t *seed)
{
    int count = random_length(seed, 9);
    MPI_Type_contiguous(count, old->type, &map->type);
    place_block(map, old, 0, count);
}

static void make_vector(type_map *map, const type_map *old, uint64_t *seed)
{
    int count = random_length(seed, 7), length = random_length(seed, 5);
    int stride = (length + between(seed, 0, 3)) * (check_random(seed, 4) ? 1 : -1);
    long step = stride * extent_of(old);
    if (check_random(seed, 2)) {
        MPI_Type_vector(count, length, stride, old->type, &map->type);
    } else {
        step += between(seed, 0, 5);
        MPI_Type_create_hvector(count, length, step, old->type, &map->type);
    }
    for (int i = 0; i < count; i++) place_block(map, old, i * step, length);
}

static void make_indexed(type_map *map, const type_map *old, uint64_t *seed)
{
    int count = random_length(seed, MAX_BLOCKS), length = random_length(seed, 4), next = between(seed, -9, 3);
    int lengths[MAX_BLOCKS] = {0}, indices[MAX_BLOCKS] = {0}, widest_gap = between(seed, 0, 2);
    bool equal = check_random(seed, 2), in_bytes = check_random(seed, 2), backwards = !check_random(seed, 4);
    MPI_Aint offsets[MAX_BLOCKS] = {0};
    for (int i = 0; i < count; i++) {
        int block = backwards ? count - 1 - i : i;
        lengths[block] = equal ? length : random_length(seed, 4);
        indices[block] = next;
        offsets[block] = next * extent_of(old) + (in_bytes ? i * widest_gap : 0);
        next += lengths[block] + between(seed, 0, widest_gap);
    }
    if (equal && in_bytes) MPI_Type_create_hindexed_block(count, length, offsets, old->type, &map->type);
    if (equal && !in_bytes) MPI_Type_create_indexed_block(count, length, indices, old->type, &map->type);
    if (!equal && in_bytes) MPI_Type_create_hindexed(count, lengths, offsets, old->type, &map->type);
    if (!equal && !in_bytes) MPI_Type_indexed(count, lengths, indices, old->type, &map->type);
    for (int i = 0; i < count; i++) place_block(map, old, offsets[i], lengths[i]);
}

static void make_struct(type_map *map, const type_map *old, uint64_t *seed)
{
    int count = between(seed, 1, 4), lengths[MAX_BLOCKS];
    MPI_Aint offsets[MAX_BLOCKS], next = between(seed, -8, 8);
    MPI_Datatype types[MAX_BLOCKS];
    type_map others[MAX_BLOCKS];
    for (int i = 0; i < count; i++) {
        others[i] = map_random(seed, check_random(seed, 2));
        const type_map *member = check_random(seed, 2) ? old : &others[i];
        types[i] = member->type;
        lengths[i] = random_length(seed, 3);
        offsets[i] = next - member->low;
        next += lengths[i] * labs(extent_of(member)) + check_random(seed, 2) * between(seed, 1, 9);
        place_block(map, member, offsets[i], lengths[i]);
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &map->type);
    for (int i = 0; i < count; i++) map_free(&others[i]);
}

static void make_resized(type_map *map, const type_map *old, uint64_t *seed)
{
    long low = between(seed, -8, 8),
         extent = (extent_of(old) + between(seed, -2, 12)) * (check_random(seed, 6) ? 1 : -1);
    MPI_Type_create_resized(old->type, low, extent, &map->type);
    place(map, old, 0);
    set_bounds(map, low, extent);
}

static void make_duplicate(type_map *map, const type_map *old, uint64_t *seed)
{
    (void)seed;
    MPI_Type_dup(old->type, &map->type);
    place(map, old, 0);
}

typedef struct array {
    int axes, order, sizes[MAX_AXES];
    unsigned chosen[MAX_AXES]; /* one bit for each index along the axis */
} array;

static array random_array(uint64_t *seed)
{
    array shape = {.axes = between(seed, 1, MAX_AXES)};
    shape.order = check_random(seed, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int axis = 0; axis < shape.axes; axis++) shape.sizes[axis] = between(seed, 1, 14 / shape.axes);
    return shape;
}

static void place_array(type_map *map, const type_map *old, const array *shape)
{
    int items = 1;
    for (int axis = 0; axis < shape->axes; axis++) items *= shape->sizes[axis];
    for (int item = 0; item < items; item++) {
        bool chosen = true;
        for (int i = 0, rest = item; i < shape->axes; i++) {
            int axis = shape->order == MPI_ORDER_C ? shape->axes - 1 - i : i;
            chosen &= shape->chosen[axis] >> rest % shape->sizes[axis] & 1;
            rest /= shape->sizes[axis];
        }
        if (chosen) place(map, old, item * extent_of(old));
    }
    set_bounds(map, 0, items * extent_of(old));
}

static void make_subarray(type_map *map, const type_map *old, uint64_t *seed)
{
    array shape = random_array(seed);
    int lengths[MAX_AXES], starts[MAX_AXES];
    for (int axis = 0; axis < shape.axes; axis++) {
        lengths[axis] = between(seed, 1, shape.sizes[axis]);
        starts[axis] = between(seed, 0, shape.sizes[axis] - lengths[axis]);
        shape.chosen[axis] = ((1U << lengths[axis]) - 1) << starts[axis];
    }
    MPI_Type_create_subarray(shape.axes, shape.sizes, lengths, starts, shape.order, old->type, &map->type);
    place_array(map, old, &shape);
}

static void make_darray(type_map *map, const type_map *old, uint64_t *seed)
{
    static const int kinds[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC,
                                MPI_DISTRIBUTE_CYCLIC};
    array shape = random_array(seed);
    int distributions[MAX_AXES], arguments[MAX_AXES], grid[MAX_AXES], size = 1, rank = 0;
    for (int axis = 0; axis < shape.axes; axis++) {
        distributions[axis] = kinds[check_random(seed, 4)];
        grid[axis] = distributions[axis] == MPI_DISTRIBUTE_NONE ? 1 : between(seed, 1, 3);
        int coordinate = check_random(seed, grid[axis]), extra = check_random(seed, 3);
        int block =
            distributions[axis] == MPI_DISTRIBUTE_CYCLIC ? 1 : (shape.sizes[axis] + grid[axis] - 1) / grid[axis];
        arguments[axis] = extra ? block + extra : MPI_DISTRIBUTE_DFLT_DARG;
        for (int i = 0; i < shape.sizes[axis]; i++)
            shape.chosen[axis] |= (unsigned)(i / (block + extra) % grid[axis] == coordinate) << i;
        size *= grid[axis];
        rank = rank * grid[axis] + coordinate;
    }
    MPI_Type_create_darray(size, rank, shape.axes, shape.sizes, distributions, arguments, grid, shape.order, old->type,
                           &map->type);
    place_array(map, old, &shape);
}

type_map map_random(uint64_t *seed, int depth)
{
    static void (*const makers[])(type_map *, const type_map *, uint64_t *) = {
        make_contiguous, make_vector,  make_vector,    make_indexed,  make_indexed, make_struct,
        make_struct,     make_resized, make_duplicate, make_subarray, make_darray};
    if (depth == 0) return random_named(seed);
    type_map old = map_random(seed, depth - 1), map = {.alignment = 1};
    if (old.length > MAX_ENTRIES_TO_NEST) return old;
#ifndef HALOWAVE_MPI
    /* Other libraries disagree with the standard and each other about empty and backward types inside others. */
    if (old.length == 0 || extent_of(&old) <= 0) return old;
#endif
    makers[check_random(seed, sizeof makers / sizeof *makers)](&map, &old, seed);
    while (!map.resized && extent_of(&map) % map.alignment != 0) map.high++;
    map_free(&old);
    MPI_Type_commit(&map.type);
#ifndef HALOWAVE_MPI
    /* They also pad differently, so there the bounds are taken on trust. */
    MPI_Aint low, extent;
    MPI_Type_get_extent(map.type, &low, &extent);
    map.low = low;
    map.high = low + extent;
#endif
    return map;
}

void map_free(type_map *map)
{
    if (!map->named) MPI_Type_free(&map->type);
    free(map->entries);
}

unsigned char *random_bytes(long count, uint64_t *seed)
{
    unsigned char *bytes = malloc(count + 1);
    unsigned state = check_random(seed, 1 << 30);
    for (long i = 0; i < count; i++) bytes[i] = (state + (unsigned)i) * 2654435761U >> 24;
    return bytes;
}

typed_buffer buffer_create(const type_map *map, int count, uint64_t *seed)
{
    enum { MARGIN = 64 };
    typed_buffer buffer = {.places = malloc((count * map->size + 1) * sizeof(long))};
    long low = 0, high = 0;
    for (int item = 0; item < count; item++) {
        for (long i = 0; i < map->length; i++) {
            const map_entry *entry = &map->entries[i];
            long offset = item * extent_of(map) + entry->offset;
            for (int byte = 0; byte < entry->size; byte++) buffer.places[buffer.bytes++] = offset + byte;
            if (offset < low) low = offset;
            if (offset + entry->size > high) high = offset + entry->size;
        }
    }
    buffer.memory_size = high - low + 2 * MARGIN;
    buffer.memory = random_bytes(buffer.memory_size, seed);
    buffer.base = buffer.memory + MARGIN - low;
    bool *used = calloc(buffer.memory_size, 1);
    for (long i = 0; i < buffer.bytes; i++) {
        buffer.places[i] += MARGIN - low;
        buffer.overlaps |= used[buffer.places[i]];
        used[buffer.places[i]] = true;
    }
    free(used);
    return buffer;
}

void buffer_free(typed_buffer *buffer)
{
    free(buffer->memory);
    free(buffer->places);
}

unsigned char *buffer_stream(const typed_buffer *buffer)
{
    unsigned char *stream = malloc(buffer->bytes + 1);
    for (long i = 0; i < buffer->bytes; i++) stream[i] = buffer->memory[buffer->places[i]];
    return stream;
}

unsigned char *buffer_after_storing(const typed_buffer *buffer, long position, const unsigned char *stream, long bytes)
{
    unsigned char *memory = memcpy(malloc(buffer->memory_size), buffer->memory, buffer->memory_size);
    for (long i = 0; i < bytes; i++) memory[buffer->places[position + i]] = stream[i];
    return memory;
}
