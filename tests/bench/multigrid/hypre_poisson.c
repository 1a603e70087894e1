/* The baseline for poisson.py: hypre's PFMG for a unit source in the unit square or cube, held at 0 on its walls.
 *
 *     mpiexec -n RANKS hypre_poisson DIMENSIONS CELLS general|constant cg|alone RELAXATION SWEEPS
 *
 * The matrix is halowave's. `general` stores it as a symmetric one, and `constant` in the constant-coefficient mode.
 * There the diagonal still varies: with a constant one PFMG needs about twice the iterations, and is slower.
 *
 * Prints the largest value, and the seconds of set-up and solve (not of assembly). */
#include <HYPRE_struct_ls.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 1e-8

typedef struct {
    int dimensions, cells, low[3], high[3];
    bool constant;
    long count;     /* of this rank's cells */
    double *values; /* room for one a cell */
    HYPRE_StructGrid grid;
    HYPRE_StructMatrix matrix;
    HYPRE_StructVector b, x;
} poisson;

typedef struct {
    bool preconditions; /* conjugate gradients, instead of iterating alone */
    int relaxation, sweeps;
} method;

/* The centre, the lower neighbours, and then the upper ones, which symmetric storage leaves out. */
static int offsets_of(const poisson *self, int offsets[7][3])
{
    const int entries = 1 + (self->constant ? 2 : 1) * self->dimensions;
    for (int entry = 1; entry < entries; entry++)
        offsets[entry][(entry - 1) % self->dimensions] = entry <= self->dimensions ? -1 : 1;
    return entries;
}

static void create(poisson *self)
{
    int offsets[7][3] = {{0}}, neighbours[6] = {1, 2, 3, 4, 5, 6};
    const int entries = offsets_of(self, offsets);
    HYPRE_StructStencil stencil;
    HYPRE_StructGridCreate(MPI_COMM_WORLD, self->dimensions, &self->grid);
    HYPRE_StructGridSetExtents(self->grid, self->low, self->high);
    HYPRE_StructGridAssemble(self->grid);
    HYPRE_StructStencilCreate(self->dimensions, entries, &stencil);
    for (int entry = 0; entry < entries; entry++) HYPRE_StructStencilSetElement(stencil, entry, offsets[entry]);
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, self->grid, stencil, &self->matrix);
    HYPRE_StructMatrixSetSymmetric(self->matrix, !self->constant);
    if (self->constant) HYPRE_StructMatrixSetConstantEntries(self->matrix, entries - 1, neighbours);
    HYPRE_StructMatrixInitialize(self->matrix);
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, self->grid, &self->b);
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, self->grid, &self->x);
    HYPRE_StructVectorInitialize(self->b);
    HYPRE_StructVectorInitialize(self->x);
}

/* A wall is half a cell away, so it conducts twice as well. */
static double coefficient(const poisson *self, int entry, long cell)
{
    double diagonal = 2 * self->dimensions;
    for (int axis = 0; axis < self->dimensions; axis++, cell /= self->cells) {
        const long index = self->low[axis] + cell % self->cells;
        if (entry == 1 + axis) return -(index > 0);
        diagonal += (index == 0) + (index == self->cells - 1);
    }
    return diagonal;
}

static void assemble(poisson *self)
{
    int offsets[7][3];
    for (int entry = 0, entries = offsets_of(self, offsets); entry < entries; entry++) {
        if (self->constant && entry > 0) {
            HYPRE_StructMatrixSetConstantValues(self->matrix, 1, &entry, &(double){-1});
            continue;
        }
        for (long cell = 0; cell < self->count; cell++) self->values[cell] = coefficient(self, entry, cell);
        HYPRE_StructMatrixSetBoxValues(self->matrix, self->low, self->high, 1, &entry, self->values);
    }
    HYPRE_StructVectorSetConstantValues(self->b, 1.0 / self->cells / self->cells);
    HYPRE_StructMatrixAssemble(self->matrix);
    HYPRE_StructVectorAssemble(self->b);
    HYPRE_StructVectorAssemble(self->x);
}

static HYPRE_StructSolver create_multigrid(method how)
{
    HYPRE_StructSolver multigrid;
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &multigrid);
    HYPRE_StructPFMGSetMaxIter(multigrid, how.preconditions ? 1 : 200);
    HYPRE_StructPFMGSetTol(multigrid, how.preconditions ? 0 : TOLERANCE);
    HYPRE_StructPFMGSetZeroGuess(multigrid);
    HYPRE_StructPFMGSetRelaxType(multigrid, how.relaxation);
    HYPRE_StructPFMGSetRAPType(multigrid, 1); /* coarse stencils as small as the fine one */
    HYPRE_StructPFMGSetNumPreRelax(multigrid, how.sweeps);
    HYPRE_StructPFMGSetNumPostRelax(multigrid, how.sweeps);
    return multigrid;
}

static void solve(const poisson *self, method how)
{
    HYPRE_StructSolver outer, multigrid = create_multigrid(how);
    if (!how.preconditions) {
        HYPRE_StructPFMGSetup(multigrid, self->matrix, self->b, self->x);
        HYPRE_StructPFMGSolve(multigrid, self->matrix, self->b, self->x);
        return;
    }
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &outer);
    HYPRE_StructPCGSetTol(outer, TOLERANCE);
    HYPRE_StructPCGSetMaxIter(outer, 200);
    HYPRE_StructPCGSetTwoNorm(outer, 1);
    HYPRE_StructPCGSetPrecond(outer, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, multigrid);
    HYPRE_StructPCGSetup(outer, self->matrix, self->b, self->x);
    HYPRE_StructPCGSolve(outer, self->matrix, self->b, self->x);
}

static double largest(poisson *self)
{
    double most = 0;
    HYPRE_StructVectorGetBoxValues(self->x, self->low, self->high, self->values);
    for (long cell = 0; cell < self->count; cell++) most = fmax(most, self->values[cell]);
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return most;
}

/* The ranks divide the last axis. */
static void divide(poisson *self, int rank, int ranks)
{
    self->count = 1;
    for (int axis = 0; axis < self->dimensions; axis++) {
        const bool last = axis == self->dimensions - 1;
        self->low[axis] = last ? self->cells * rank / ranks : 0;
        self->high[axis] = (last ? self->cells * (rank + 1) / ranks : self->cells) - 1;
        self->count *= self->high[axis] - self->low[axis] + 1;
    }
}

int main(int argc, char **argv)
{
    if (argc != 7) return 2;
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Init();
    poisson self = {.dimensions = strcmp(argv[1], "3") == 0 ? 3 : 2, .cells = atoi(argv[2])};
    self.constant = strcmp(argv[3], "constant") == 0;
    divide(&self, rank, ranks);
    self.values = malloc(self.count * sizeof *self.values);
    if (!self.values) return 1;
    create(&self);
    assemble(&self);
    MPI_Barrier(MPI_COMM_WORLD);
    const double started = MPI_Wtime();
    solve(&self, (method){strcmp(argv[4], "cg") == 0, atoi(argv[5]), atoi(argv[6])});
    const double seconds = MPI_Wtime() - started, most = largest(&self);
    if (rank == 0) printf("%.17g %.6f\n", most, seconds);
    free(self.values);
    HYPRE_Finalize();
    MPI_Finalize();
    return HYPRE_GetError() != 0;
}
