/* What arrives, and in which order. Standard MPI only. */
#include "pattern.h"

/* Either side of the inline, fragment and eager limits, and longer than a copy buffer. */
static const int sizes[] = {0, 1, 3, 7, 13, 32, 33, 1021, 8192, 8193, 65536, 65537, 1100003};
enum { SIZES = sizeof sizes / sizeof *sizes };

static int next_rank(void)
{
    return (check_rank + 1) % check_size;
}

static int previous_rank(void)
{
    return (check_rank + check_size - 1) % check_size;
}

static void every_mode_delivers_every_size(void)
{
    typedef int sender(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    sender *const modes[] = {MPI_Send, MPI_Ssend, MPI_Rsend};
    for (int tag = 0; tag < 3 * SIZES; tag++) {
        int bytes = sizes[tag % SIZES];
        unsigned char *out = make_pattern(bytes, tag), *in = make_pattern(bytes + 9, -1);
        MPI_Request request;
        MPI_Status status;
        MPI_Irecv(in, bytes + 9, MPI_BYTE, previous_rank(), tag, WORLD, &request);
        MPI_Barrier(WORLD);
        modes[tag / SIZES](out, bytes, MPI_BYTE, next_rank(), tag, WORLD);
        MPI_Wait(&request, &status);
        check_status(&status, previous_rank(), tag, bytes);
        check_pattern(in, bytes, tag);
        free(out);
    }
}

static void safe_exchanges_work_at_any_size(void)
{
    for (int tag = 0; tag < SIZES; tag++) {
        int bytes = sizes[tag];
        unsigned char *out = make_pattern(bytes, tag), *in = make_pattern(bytes, -1);
        MPI_Sendrecv(out, bytes, MPI_BYTE, next_rank(), tag, in, bytes, MPI_BYTE, previous_rank(), tag, WORLD,
                     MPI_STATUS_IGNORE);
        check_pattern(in, bytes, tag);

        if (check_rank == 0) send_pattern(bytes, next_rank(), tag, WORLD);
        receive_pattern(bytes, previous_rank(), tag, WORLD);
        if (check_rank != 0) send_pattern(bytes, next_rank(), tag, WORLD);

        MPI_Request requests[2];
        MPI_Isend(out, bytes, MPI_BYTE, next_rank(), tag, WORLD, &requests[0]);
        MPI_Isend(out, bytes, MPI_BYTE, 0, tag, MPI_COMM_SELF, &requests[1]);
        receive_pattern(bytes, previous_rank(), tag, WORLD);
        receive_pattern(bytes, 0, tag, MPI_COMM_SELF);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        free(out);

        MPI_Status status;
        unsigned char *both = make_pattern(bytes, check_rank);
        MPI_Sendrecv_replace(both, bytes, MPI_BYTE, next_rank(), tag, MPI_ANY_SOURCE, tag, WORLD, &status);
        check_status(&status, previous_rank(), tag, bytes);
        check_pattern(both, bytes, previous_rank());
    }
}

static void truncation_writes_nothing_past_the_buffer(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int tag = 2; tag < 2 * SIZES && check_rank < 2; tag++) {
        int bytes = sizes[tag / 2], capacity = bytes / 2;
        if (check_rank == 0) {
            send_pattern(bytes, 1, tag, WORLD);
            continue;
        }
        unsigned char *in = make_pattern(bytes, -1), *before = make_pattern(bytes, -1);
        if (tag % 2) MPI_Probe(0, tag, WORLD, MPI_STATUS_IGNORE);
        CHECK_ERROR(MPI_Recv(in, capacity, MPI_BYTE, 0, tag, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
        CHECK_EQUAL(memcmp(in + capacity, before + capacity, bytes - capacity), 0);
        free(in);
        free(before);
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void strided_data_crosses_fragments_after_its_types_are_freed(void)
{
    for (int items = 35; items < 100000; items *= 9) {
        int *out = calloc(3 * (size_t)items, sizeof *out), *in = calloc(2 * (size_t)items, sizeof *in);
        for (int i = 0; i < items; i++) out[i / 5 * 15 + i % 5] = i + 1;
        MPI_Datatype fives, sevens;
        MPI_Type_vector(items / 5, 5, 15, MPI_INT, &fives);
        MPI_Type_vector(items / 7, 7, 14, MPI_INT, &sevens);
        MPI_Type_commit(&fives);
        MPI_Type_commit(&sevens);
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Isend(out, 1, fives, next_rank(), 0, WORLD, &requests[0]);
        MPI_Irecv(in, 1, sevens, previous_rank(), 0, WORLD, &requests[1]);
        MPI_Type_free(&fives);
        MPI_Type_free(&sevens);
        MPI_Waitall(2, requests, statuses);
        for (int i = 0; i < 2 * items; i++) CHECK_EQUAL(in[i], i % 14 < 7 ? i / 14 * 7 + i % 14 + 1 : 0);
        free(out);
        free(in);
    }
}

static void long_messages_in_flight_together_keep_apart(void)
{
    enum { COUNT = 3, BYTES = 600011 };
    unsigned char *out[COUNT], *in[COUNT];
    MPI_Request requests[2 * COUNT];
    MPI_Status statuses[2 * COUNT];
    for (int tag = 0; tag < COUNT; tag++) {
        out[tag] = make_pattern(BYTES + tag, tag);
        MPI_Isend(out[tag], BYTES + tag, MPI_BYTE, next_rank(), tag, WORLD, &requests[tag]);
    }
    for (int tag = COUNT - 1; tag >= 0; tag--) {
        in[tag] = make_pattern(BYTES + COUNT, -1);
        MPI_Irecv(in[tag], BYTES + COUNT, MPI_BYTE, previous_rank(), tag, WORLD, &requests[COUNT + tag]);
    }
    MPI_Waitall(2 * COUNT, requests, statuses);
    for (int tag = 0; tag < COUNT; tag++) {
        check_status(&statuses[COUNT + tag], previous_rank(), tag, BYTES + tag);
        check_pattern(in[tag], BYTES + tag, tag);
        free(out[tag]);
    }
}

/* Two-way traffic in bursts of uneven length, so that the bounce buffers run out on either side. */
static void conversations_arrive_intact(void)
{
    uint64_t seed = 5;
    for (int turn = 0; turn < 301 && check_rank < 2; turn++)
        for (int left = 1 + check_random(&seed, turn % 3 ? 2 : 13); left > 0; left--)
            (turn % 2 == check_rank ? send_pattern : receive_pattern)(check_random(&seed, 12000), 1 - check_rank,
                                                                      turn + left, WORLD);
}

static void the_earliest_matching_receive_wins(void)
{
    static const int sources[] = {0, MPI_ANY_SOURCE, 0, MPI_ANY_SOURCE, 0}, tags[] = {9, 5, 5, MPI_ANY_TAG, 5};
    static const int sent_tags[] = {5, 5, 5, 5, 9}, expected[] = {4, 0, 1, 2, 3};
    int values[5];
    MPI_Request requests[5];
    MPI_Status statuses[5];
    for (int i = 0; i < 5 && check_rank == 1; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, sources[i], tags[i], WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 5 && check_rank == 0; i++) MPI_Send(&i, 1, MPI_INT, 1, sent_tags[i], WORLD);
    if (check_rank != 1) return;
    MPI_Waitall(5, requests, statuses);
    for (int i = 0; i < 5; i++) CHECK_EQUAL(values[i], expected[i]);
}

static void communicators_keep_messages_apart(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -check_rank, &reversed);
    int one = 1, two = 2, value, last = check_size - 1;
    MPI_Request requests[2];
    MPI_Status status, statuses[2];
    MPI_Isend(&one, 1, MPI_INT, next_rank(), 0, WORLD, &requests[0]);
    MPI_Isend(&two, 1, MPI_INT, last - next_rank(), 0, reversed, &requests[1]);
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &status);
    CHECK_EQUAL(value, 2);
    CHECK_EQUAL(status.MPI_SOURCE, last - previous_rank());
    MPI_Comm_free(&reversed);
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    CHECK_EQUAL(value, 1);
    MPI_Waitall(2, requests, statuses);
}

static void the_null_process_answers_at_once(void)
{
    int value = 7, flag;
    MPI_Status status;
    MPI_Message message;
    MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD);
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Iprobe(MPI_PROC_NULL, 3, WORLD, &flag, &status);
    CHECK(flag);
    MPI_Mprobe(MPI_PROC_NULL, 3, WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    CHECK(message == MPI_MESSAGE_NULL);
    CHECK_EQUAL(value, 7);
}

static void a_matched_probe_hides_its_message(void)
{
    for (int size = 0; size < SIZES; size++) {
        int bytes = sizes[size];
        unsigned char *first = make_pattern(bytes, 1), *second = make_pattern(5, 0), *in = make_pattern(bytes, -1);
        MPI_Request requests[3];
        MPI_Status status, statuses[3];
        MPI_Message message;
        MPI_Isend(first, bytes, MPI_BYTE, next_rank(), 0, WORLD, &requests[0]);
        MPI_Isend(second, 5, MPI_BYTE, next_rank(), 0, WORLD, &requests[1]);
        for (int found = 0; !found;) MPI_Improbe(MPI_ANY_SOURCE, 0, WORLD, &found, &message, &status);
        check_status(&status, previous_rank(), 0, bytes);
        receive_pattern(5, previous_rank(), 0, WORLD);
        MPI_Imrecv(in, bytes, MPI_BYTE, &message, &requests[2]);
        MPI_Waitall(3, requests, statuses);
        check_status(&statuses[2], previous_rank(), 0, bytes);
        check_pattern(in, bytes, 1);
        free(first);
        free(second);
    }
}

/* Both ends can work out the size of a pair's nth message. */
static int random_size(int source, int dest, int nth)
{
    uint64_t seed = ((uint64_t)source * 1000 + (uint64_t)dest) * 1000 + (uint64_t)nth;
    check_random(&seed, 1);
    return check_random(&seed, 1 << check_random(&seed, 17));
}

static void random_traffic_arrives_in_order(void)
{
    int rounds = check_size < 8 ? 400 : 5, total = rounds * check_size;
    MPI_Request *requests = malloc(total * sizeof *requests);
    unsigned char **sent = malloc(total * sizeof *sent);
    int *received = calloc(check_size, sizeof *received);
    uint64_t seed = (uint64_t)check_rank;
    for (int i = 0; i < total; i++) {
        int dest = (check_rank + i) % check_size, nth = i / check_size, bytes = random_size(check_rank, dest, nth);
        sent[i] = make_pattern(bytes, nth);
        (check_random(&seed, 9) ? MPI_Isend : MPI_Issend)(sent[i], bytes, MPI_BYTE, dest, nth, WORLD, &requests[i]);
    }
    for (int i = 0; i < total; i++) {
        MPI_Status status;
        int source = check_random(&seed, check_size);
        if (received[source] == rounds || check_random(&seed, 2)) source = MPI_ANY_SOURCE;
        unsigned char *in = malloc(1 << 16);
        MPI_Recv(in, 1 << 16, MPI_BYTE, source, MPI_ANY_TAG, WORLD, &status);
        int nth = received[status.MPI_SOURCE]++, bytes = random_size(status.MPI_SOURCE, check_rank, nth);
        check_status(&status, source == MPI_ANY_SOURCE ? status.MPI_SOURCE : source, nth, bytes);
        check_pattern(in, bytes, nth);
    }
    for (int i = 0; i < total; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        free(sent[i]);
    }
    free(requests);
    free(sent);
    free(received);
}

int main(int argc, char **argv)
{
    static const check_case cases[] = {
        CHECK_CASE(every_mode_delivers_every_size),
        CHECK_CASE(safe_exchanges_work_at_any_size),
        CHECK_CASE(truncation_writes_nothing_past_the_buffer),
        CHECK_CASE(strided_data_crosses_fragments_after_its_types_are_freed),
        CHECK_CASE(long_messages_in_flight_together_keep_apart),
        CHECK_CASE(conversations_arrive_intact),
        CHECK_CASE(the_earliest_matching_receive_wins),
        CHECK_CASE(communicators_keep_messages_apart),
        CHECK_CASE(the_null_process_answers_at_once),
        CHECK_CASE(a_matched_probe_hides_its_message),
        CHECK_CASE(random_traffic_arrives_in_order),
    };
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
