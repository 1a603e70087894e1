#include "program/pulses/cell_sample.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t hash; /* 0 for no cell */
    double values[CELL_VARIABLES];
} hashed_cell;

struct cell_sampler {
    uint32_t variables;
    int most, count;
    hashed_cell chosen[MOST_SAMPLED_CELLS + 1]; /* by rising hash; one too many shows that there are more */
    hashed_cell extremes[CELL_VARIABLES][2];
};

cell_sampler *cell_sampler_start(uint32_t variables, int most)
{
    cell_sampler *self = allocate(1, sizeof *self);
    self->variables = variables;
    self->most = most;
    return self;
}

static void store(const cell_sampler *self, uint64_t hash, const double *values, hashed_cell *into)
{
    into->hash = hash;
    for (int variable = 0; variable < CELL_VARIABLES; variable++)
        into->values[variable] = self->variables >> variable & 1 ? values[variable] : 0;
}

static void choose(cell_sampler *self, uint64_t hash, const double *values)
{
    if (self->count > self->most && hash >= self->chosen[self->most].hash) return;
    int slot = 0;
    for (int end = self->count; slot < end;) {
        const int middle = (slot + end) / 2;
        if (self->chosen[middle].hash == hash) return;
        if (self->chosen[middle].hash < hash)
            slot = middle + 1;
        else
            end = middle;
    }
    self->count += self->count <= self->most;
    memmove(&self->chosen[slot + 1], &self->chosen[slot], (self->count - 1 - slot) * sizeof *self->chosen);
    store(self, hash, values, &self->chosen[slot]);
}

static void offer_extreme(cell_sampler *self, int variable, int side, uint64_t hash, const double *values)
{
    hashed_cell *known = &self->extremes[variable][side];
    const double value = values[variable], best = known->values[variable];
    if (!known->hash || (value == best ? hash < known->hash : (value > best) == side)) store(self, hash, values, known);
}

void cell_sampler_add(cell_sampler *self, const double values[CELL_VARIABLES])
{
    uint64_t hash = 0;
    for (uint32_t left = self->variables; left; left &= left - 1) {
        uint64_t bits;
        if (isnan(values[__builtin_ctz(left)])) return;
        memcpy(&bits, &values[__builtin_ctz(left)], sizeof bits);
        hash += bits + UINT64_C(0x9e3779b97f4a7c15); /* SplitMix64 */
        hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
        hash ^= hash >> 31;
    }
    hash |= 1;
    choose(self, hash, values);
    for (uint32_t left = self->variables; left; left &= left - 1)
        for (int side = 0; side < 2; side++) offer_extreme(self, __builtin_ctz(left), side, hash, values);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's. */
static void merge(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    cell_sampler *self = into;
    for (const cell_sampler *other = from; self < (cell_sampler *)into + *count; self++, other++) {
        for (const hashed_cell *next = other->chosen; next < other->chosen + other->count; next++)
            choose(self, next->hash, next->values);
        for (int slot = 0; slot < 2 * CELL_VARIABLES; slot++) {
            const hashed_cell *next = &other->extremes[slot / 2][slot % 2];
            if (next->hash) offer_extreme(self, slot / 2, slot % 2, next->hash, next->values);
        }
    }
}

cell_sample cell_sampler_finish(cell_sampler *self, MPI_Comm comm)
{
    MPI_Datatype type;
    MPI_Op merging;
    MPI_Type_contiguous(sizeof *self, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge, true, &merging);
    MPI_Allreduce(MPI_IN_PLACE, self, 1, type, merging, comm);
    MPI_Op_free(&merging);
    MPI_Type_free(&type);
    cell_sample found = {0, self->count <= self->most,
                         allocate(self->count + 2 * CELL_VARIABLES, sizeof *found.values)};
    for (; found.count < self->count; found.count++)
        memcpy(found.values[found.count], self->chosen[found.count].values, sizeof *found.values);
    for (int slot = 0; slot < 2 * CELL_VARIABLES && !found.is_complete; slot++) {
        const hashed_cell *next = &self->extremes[slot / 2][slot % 2];
        if (next->hash > self->chosen[self->most].hash)
            memcpy(found.values[found.count++], next->values, sizeof *found.values);
    }
    free(self);
    return found;
}
