/* Long queues of receives and messages match as two plain lists would. Rank 0 receives, and dictates every step, so the
 * order in which messages arrive is known. */
#include "check.h"

enum { STEPS = 3000, COMMS = 2, TAGS = 40, NONE = -1, CANCELLED = -2 };

typedef struct envelope {
    int comm, source, tag;
    int partner; /* the step that it matched; NONE or CANCELLED */
    int is_receive;
} envelope;

static envelope steps[STEPS];
static MPI_Request requests[STEPS];
static int received[STEPS];
static MPI_Comm comms[COMMS];

static int accepts(const envelope *receive, const envelope *message)
{
    return receive->comm == message->comm &&
           (receive->source == MPI_ANY_SOURCE || receive->source == message->source) &&
           (receive->tag == MPI_ANY_TAG || receive->tag == message->tag);
}

static void match_naively(int step)
{
    envelope *new = &steps[step];
    for (int earlier = 0; earlier < step && new->partner == NONE; earlier++) {
        envelope *old = &steps[earlier];
        if (old->partner != NONE || old->is_receive == new->is_receive) continue;
        if (!(new->is_receive ? accepts(new, old) : accepts(old, new))) continue;
        new->partner = earlier;
        old->partner = step;
    }
}

/* The marker follows the message on the same route, so rank 0 has seen the message once it has the marker. */
static void deliver(int step)
{
    const envelope *message = &steps[step];
    int source = message->source;
    if (check_rank == 0) MPI_Send(NULL, 0, MPI_INT, source, 1, MPI_COMM_WORLD);
    if (check_rank == source) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(&step, 1, MPI_INT, 0, message->tag, comms[message->comm]);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    if (check_rank == 0) MPI_Recv(NULL, 0, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void cancel_if_waiting(int step)
{
    if (!steps[step].is_receive || steps[step].partner != NONE) return;
    steps[step].partner = CANCELLED;
    if (check_rank == 0) MPI_Cancel(&requests[step]);
}

/* Phases of mostly receives and of mostly messages make each queue grow long and drain again. */
static void take_step(uint64_t *seed, int step)
{
    envelope *new = &steps[step];
    *new = (envelope){check_random(seed, COMMS), 0, 0, NONE, 0};
    new->source = check_random(seed, check_size);
    new->tag = check_random(seed, TAGS);
    new->is_receive = check_random(seed, 10) < ((step + 250) / 500 % 2 ? 1 : 9);
    if (new->is_receive && check_random(seed, 3) == 0) new->source = MPI_ANY_SOURCE;
    if (new->is_receive && check_random(seed, 8) == 0) new->tag = MPI_ANY_TAG;
    match_naively(step);
    requests[step] = MPI_REQUEST_NULL;
    received[step] = CANCELLED;
    if (!new->is_receive)
        deliver(step);
    else if (check_rank == 0)
        MPI_Irecv(&received[step], 1, MPI_INT, new->source, new->tag, comms[new->comm], &requests[step]);
    if (check_random(seed, 4) == 0) cancel_if_waiting(check_random(seed, step + 1));
}

static void long_queues_match_in_the_order_of_the_standard(void)
{
    for (int i = 0; i < COMMS; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (uint64_t trial = 1, seed = 7; trial <= 3; trial++) {
        for (int step = 0; step < STEPS; step++) take_step(&seed, step);
        for (int step = 0; step < STEPS; step++) cancel_if_waiting(step);
        MPI_Waitall(STEPS, requests, MPI_STATUSES_IGNORE);
        for (int step = 0; check_rank == 0 && step < STEPS; step++) {
            const envelope *taken = &steps[step];
            if (taken->is_receive) CHECK_EQUAL(received[step], taken->partner);
            if (taken->partner != NONE) continue;
            MPI_Recv(&received[step], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[taken->comm], MPI_STATUS_IGNORE);
            CHECK_EQUAL(received[step], step);
        }
    }
    for (int i = 0; i < COMMS; i++) MPI_Comm_free(&comms[i]);
}

static const check_case cases[] = {CHECK_CASE(long_queues_match_in_the_order_of_the_standard)};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
