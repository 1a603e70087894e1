/* mpi_stuck PROGRAM faulty|correct BYTES */
#include "stuck.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 1 << 20 };

int rank, size, next, previous, bytes;
bool faulty;
char outgoing[MAX_BYTES], incoming[MAX_BYTES];

void send_to(int peer, int tag)
{
    MPI_Send(outgoing, bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD);
}

void receive_from(int peer, int tag)
{
    MPI_Recv(incoming, bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static const program *find(const char *name)
{
    const program *const tables[] = {message_programs, group_programs, slow_programs};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const program *each = tables[i]; each->name; each++)
            if (strcmp(each->name, name) == 0) return each;
    return NULL;
}

int main(int argc, char **argv)
{
    const program *chosen = argc == 4 ? find(argv[1]) : NULL;
    if (!chosen) return 2;
    faulty = strcmp(argv[2], "faulty") == 0;
    bytes = (int)strtol(argv[3], NULL, 10);
    int provided;
    MPI_Init_thread(&argc, &argv, chosen->thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    if (rank == size - 1) printf("started"); /* with no newline, so it stays in the buffer */
    chosen->run();
    MPI_Finalize();
    return 0;
}
