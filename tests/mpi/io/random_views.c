/* Random views, memory types, forms and hints, against a model that has an entry for every byte. What a trial writes to
 * an offset does not depend on the rank, so the ranks' views may overlap in any way. */
#include "test_file.h"
#include "type_map.h"

enum { TRIALS = 150, MOST_ENTRIES = 3000, FILE_BYTES = 300000 };

/* A filetype, and where each of its etypes lies. */
typedef struct pattern {
    MPI_Datatype type;
    long extent, length, offsets[MOST_ENTRIES];
} pattern;

static void add_copies(pattern *to, const pattern *part, long offset, long count)
{
    for (long i = 0; i < count * part->length; i++)
        to->offsets[to->length++] = offset + i / part->length * part->extent + part->offsets[i % part->length];
    to->extent = offset + count * part->extent;
}

static MPI_Datatype random_vector(pattern *to, const pattern *part, int room, uint64_t *seed)
{
    int length = 1 + check_random(seed, room < 40 ? room : 40), stride = length + check_random(seed, 5);
    int count = 1 + check_random(seed, room / length < 9 ? room / length : 9);
    for (long i = 0; i < count; i++) add_copies(to, part, i * stride * part->extent, length);
    MPI_Datatype type;
    MPI_Type_vector(count, length, stride, part->type, &type);
    return type;
}

/* A struct of the part and of plain etypes, or a list of the part alone. Some blocks are empty. */
static MPI_Datatype random_list(pattern *to, const pattern *part, const pattern *unit, int room, uint64_t *seed)
{
    int lengths[20], count = 0, wanted = 1 + check_random(seed, 20), mixed = check_random(seed, 2);
    MPI_Aint offsets[20];
    MPI_Datatype types[20], type;
    for (; count < wanted && room > 0; room -= lengths[count++]) {
        const pattern *each = mixed && check_random(seed, 2) ? unit : part;
        lengths[count] = count == 0 ? 1 : check_random(seed, room < 4 ? room + 1 : 5);
        offsets[count] = to->extent + check_random(seed, 3) * (check_random(seed, 30) ? unit->extent : 5000);
        types[count] = each->type;
        add_copies(to, each, offsets[count], lengths[count]);
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &type);
    return type;
}

static void nest(pattern *grown, const pattern *unit, uint64_t *seed)
{
    static pattern part;
    part = *grown;
    grown->length = grown->extent = 0;
    int room = (int)(MOST_ENTRIES / part.length);
    MPI_Datatype type =
        check_random(seed, 2) ? random_vector(grown, &part, room, seed) : random_list(grown, &part, unit, room, seed);
    grown->extent += check_random(seed, 3) * unit->extent;
    MPI_Type_create_resized(type, 0, grown->extent, &grown->type);
    MPI_Type_free(&type);
    if (part.type != unit->type) MPI_Type_free(&part.type);
}

typedef enum form {
    AT,
    AT_ALL,
    AT_ALL_SPLIT,
    AT_NONBLOCKING,
    AT_ALL_NONBLOCKING,
    OWN,
    OWN_ALL,
    OWN_ALL_SPLIT,
    OWN_NONBLOCKING,
    OWN_ALL_NONBLOCKING,
    SHARED,
    SHARED_NONBLOCKING,
    ORDERED,
    ORDERED_SPLIT,
    FORMS
} form;

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know the calls on files */
#define DEFINE_ACCESS(name, verb, c)                                                                             \
    static void name(MPI_File file, form how, long offset, void *data, int count, MPI_Datatype type,             \
                     MPI_Status *status)                                                                         \
    {                                                                                                            \
        MPI_Request request = MPI_REQUEST_NULL;                                                                  \
        switch (how) {                                                                                           \
        case AT: MPI_File_##verb##_at##c(file, offset, data, count, type, status); break;                        \
        case AT_ALL: MPI_File_##verb##_at_all##c(file, offset, data, count, type, status); break;                \
        case AT_ALL_SPLIT: MPI_File_##verb##_at_all_begin##c(file, offset, data, count, type); break;            \
        case AT_NONBLOCKING: MPI_File_i##verb##_at##c(file, offset, data, count, type, &request); break;         \
        case AT_ALL_NONBLOCKING: MPI_File_i##verb##_at_all##c(file, offset, data, count, type, &request); break; \
        case OWN: MPI_File_##verb##c(file, data, count, type, status); break;                                    \
        case OWN_ALL: MPI_File_##verb##_all##c(file, data, count, type, status); break;                          \
        case OWN_ALL_SPLIT: MPI_File_##verb##_all_begin##c(file, data, count, type); break;                      \
        case OWN_NONBLOCKING: MPI_File_i##verb##c(file, data, count, type, &request); break;                     \
        case OWN_ALL_NONBLOCKING: MPI_File_i##verb##_all##c(file, data, count, type, &request); break;           \
        case SHARED: MPI_File_##verb##_shared##c(file, data, count, type, status); break;                        \
        case SHARED_NONBLOCKING: MPI_File_i##verb##_shared##c(file, data, count, type, &request); break;         \
        case ORDERED: MPI_File_##verb##_ordered##c(file, data, count, type, status); break;                      \
        default: MPI_File_##verb##_ordered_begin##c(file, data, count, type);                                    \
        }                                                                                                        \
        if (how == AT_ALL_SPLIT) MPI_File_##verb##_at_all_end(file, data, status);                               \
        if (how == OWN_ALL_SPLIT) MPI_File_##verb##_all_end(file, data, status);                                 \
        if (how == ORDERED_SPLIT) MPI_File_##verb##_ordered_end(file, data, status);                             \
        if (request != MPI_REQUEST_NULL) MPI_Wait(&request, status);                                             \
    }
DEFINE_ACCESS(read_as, read, )
DEFINE_ACCESS(read_large_as, read, _c)
DEFINE_ACCESS(write_as, write, )
DEFINE_ACCESS(write_large_as, write, _c)
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

typedef struct trial {
    MPI_File file;
    uint64_t common, own; /* seeds */
    int number;
    form how;
    bool writes;
    pattern tile;
    long unit, displacement, offset; /* the offset is in etypes */
    type_map memory;
    int count;
    typed_buffer buffer;
    unsigned char model[FILE_BYTES];
    long size;
} trial;

static long file_offset(const trial *self, long byte)
{
    long etype = self->offset + byte / self->unit;
    return self->displacement + etype / self->tile.length * self->tile.extent +
           self->tile.offsets[etype % self->tile.length] + byte % self->unit;
}

static void choose_settings(trial *self)
{
    static const char *const buffers[] = {"1", "8192", "40000", "1000000"}, *const counts[] = {"1", "2", "3", "9"};
    static const char *const choices[] = {"true", "true", "automatic", "false"};
    MPI_Info info = hints_of("cb_buffer_size", buffers[check_random(&self->common, 4)], NULL);
    MPI_Info_set(info, "striping_unit", buffers[check_random(&self->common, 3)]);
    MPI_Info_set(info, "cb_nodes", counts[check_random(&self->common, 4)]);
    MPI_Info_set(info, "collective_buffering", choices[check_random(&self->common, 4)]);
    MPI_Info_set(info, "halowave_locking", choices[1 + check_random(&self->common, 3)]);
    MPI_File_set_info(self->file, info);
    MPI_Info_free(&info);
    MPI_File_set_atomicity(self->file, check_random(&self->common, 10) == 0);
    spy.longest = check_random(&self->own, 4) ? 0 : 100 + check_random(&self->own, 5000);
}

/* The shared pointer needs one view on all ranks. */
static void choose_view(trial *self)
{
    static const MPI_Datatype etypes[] = {MPI_BYTE, MPI_SHORT, MPI_INT, MPI_DOUBLE};
    static pattern unit = {.length = 1};
    uint64_t *seed = self->how >= SHARED ? &self->common : &self->own;
    int kind = check_random(seed, 4);
    unit.type = etypes[kind];
    unit.extent = self->unit = 1L << kind;
    self->tile = unit;
    for (int depth = check_random(seed, 4); depth > 0; depth--) nest(&self->tile, &unit, seed);
    self->displacement = check_random(seed, 2) ? check_random(seed, 100) : check_random(seed, FILE_BYTES / 2);
    self->offset = check_random(seed, 50);
    set_view(self->file, self->displacement, unit.type, self->tile.type, "native");
}

/* As much as stays within the model, even behind the data of all other ranks. */
static void choose_data(trial *self)
{
    for (;;) {
        self->memory = map_random(&self->own, check_random(&self->own, 3));
        long most = 1 + check_random(&self->own, 8000), sharers = self->how >= SHARED ? check_size : 1;
        long item = self->memory.size + labs(self->memory.high - self->memory.low) + 1;
        long count = check_random(&self->own, 8) ? most * 16 / item / self->unit : 0;
        while (count > 0 && file_offset(self, count * self->unit * self->memory.size * sharers) >= FILE_BYTES)
            count /= 2;
        self->count = (int)(count * self->unit);
        self->buffer = buffer_create(&self->memory, self->count, &self->own);
        if (!self->buffer.overlaps) return;
        buffer_free(&self->buffer);
        map_free(&self->memory);
    }
}

static void place_pointer(trial *self)
{
    if (self->how >= OWN && self->how < SHARED) MPI_File_seek(self->file, self->offset, MPI_SEEK_SET);
    if (self->how < SHARED) return;
    MPI_File_seek_shared(self->file, self->offset, MPI_SEEK_SET);
    long etypes = self->buffer.bytes / self->unit, through;
    MPI_Scan(&etypes, &through, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    self->offset += through - etypes;
}

/* Ranks take turns at the shared pointer. Returns the status's bytes. */
static long run_access(trial *self)
{
    MPI_Status status;
    bool in_turn = self->how == SHARED || self->how == SHARED_NONBLOCKING, large = check_random(&self->common, 2);
    for (int turn = 0; turn < (in_turn ? check_size : 1); turn++) {
        if (!in_turn || turn == check_rank)
            (self->writes ? large ? write_large_as : write_as
             : large      ? read_large_as
                     : read_as)(self->file, self->how, self->offset, self->buffer.base, self->count, self->memory.type,
                                &status);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return count_of(&status, MPI_BYTE);
}

static unsigned char value_at(const trial *self, long offset)
{
    return (unsigned char)(1 + (uint32_t)((offset + self->number) * 2654435761U) % 251);
}

static void check_write(trial *self)
{
    static unsigned char written[FILE_BYTES], found[FILE_BYTES];
    memset(written, 0, sizeof written);
    for (long byte = 0; byte < self->buffer.bytes; byte++) {
        long offset = file_offset(self, byte);
        written[offset] = self->buffer.memory[self->buffer.places[byte]] = value_at(self, offset);
    }
    CHECK_EQUAL(run_access(self), self->buffer.bytes);
    MPI_Allreduce(MPI_IN_PLACE, written, FILE_BYTES, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    for (long offset = 0; offset < FILE_BYTES; offset++) {
        if (!written[offset]) continue;
        self->model[offset] = written[offset];
        if (offset >= self->size) self->size = offset + 1;
    }
    CHECK_EQUAL(get_contents(found, FILE_BYTES), self->size);
    CHECK(memcmp(found, self->model, self->size) == 0);
}

static void check_read(trial *self)
{
    unsigned char *stream = malloc(self->buffer.bytes + 1);
    long bytes = 0;
    for (; bytes < self->buffer.bytes && file_offset(self, bytes) < self->size; bytes++)
        stream[bytes] = self->model[file_offset(self, bytes)];
    unsigned char *expected = buffer_after_storing(&self->buffer, 0, stream, bytes);
    CHECK_EQUAL(run_access(self), bytes);
    CHECK(memcmp(self->buffer.memory, expected, self->buffer.memory_size) == 0);
    free(expected);
    free(stream);
}

static void run_trial(trial *self)
{
    self->how = self->number / 2 % FORMS;
    self->writes = self->number % 2;
    self->size = check_random(&self->common, FILE_BYTES);
    for (long i = 0; i < FILE_BYTES; i++) self->model[i] = i < self->size ? value_at(self, 3 * i + 1) : 0;
    put_contents(self->model, self->size);
    choose_settings(self);
    choose_view(self);
    choose_data(self);
    place_pointer(self);
    (self->writes ? check_write : check_read)(self);
    buffer_free(&self->buffer);
    map_free(&self->memory);
}

void random_accesses_match_a_byte_model(void)
{
    static trial state;
    static char name[64];
    int trials = getenv("TEST_TRIALS") ? (int)strtol(getenv("TEST_TRIALS"), NULL, 10) : TRIALS;
    state.file = open_new(MPI_INFO_NULL);
    for (state.number = 0; state.number < trials; state.number++) {
        snprintf(name, sizeof name, "random trial %d", state.number);
        check_current = name;
        state.common = 1000003L * state.number + check_size;
        state.own = state.common * 7919 + 104729L * (check_rank + 1);
        run_trial(&state);
    }
    spy.longest = 0;
    MPI_File_close(&state.file);
}
