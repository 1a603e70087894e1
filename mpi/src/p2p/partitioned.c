#include "p2p/partitioned.h"

#include "p2p/match.h"
#include "p2p/pool.h"
#include "p2p/progress.h"

#include <stdlib.h>

typedef struct announcement {
    hwm_context context;
    int64_t partitions, partition_bytes;
    hwm_piggyback piggyback;
} announcement;

/* Either side. */
typedef struct partitioned {
    hwm_request *request;
    hwm_span first; /* partition */
    int partitions;
    hwm_envelope user, data; /* what the program gave, and where the partitions travel */
    announcement *sender;    /* apart, since its message can outlive a request that is freed unused */
    hwm_request *announcing;
    hwm_task task; /* of a receive, while messages of this round have not been matched */

    /* In this round. A transfer without data counts as one byte, so that its one message is waited for. */
    int64_t unstarted, unfinished; /* bytes */
    int unready;
    int64_t progress[]; /* by partition: whether it is ready, or its bytes that have arrived */
} partitioned;

/* One message of a receive. It is staged where it starts or ends inside an item of a datatype with gaps. */
typedef struct piece {
    partitioned *whole;
    int64_t offset, bytes;
    bool is_staged;
    char staged[];
} piece;

static int64_t weight(int64_t bytes)
{
    return bytes ? bytes : 1;
}

static int64_t sent_bytes(const partitioned *self)
{
    return self->sender->partitions * self->sender->partition_bytes;
}

static hwm_span all_partitions(const partitioned *self)
{
    return hwm_span_slice(self->first, 0, self->first.count * self->partitions);
}

static void begin_round(partitioned *self)
{
    memset(self->progress, 0, self->partitions * sizeof *self->progress);
    self->unready = self->partitions;
    self->unstarted = self->unfinished = 0;
}

static int destroy(hwm_request *request)
{
    partitioned *self = request->state;
    hwm_request_release_with(self->announcing, self->sender);
    hwm_datatype_release(self->first.type);
    free(self);
    return MPI_SUCCESS;
}

static partitioned *create(const hwm_request_type *type, const hwm_span *first, int partitions,
                           const hwm_envelope *user)
{
    partitioned *self = hwm_allocate(1, sizeof *self + partitions * sizeof *self->progress);
    self->request = hwm_request_create_persistent(type, user->comm, self);
    self->first = *first;
    self->partitions = partitions;
    self->user = self->data = *user;
    self->sender = hwm_allocate(1, sizeof *self->sender);
    hwm_datatype_retain(first->type);
    return self;
}

static void announce(partitioned *self, hwm_request *(*start)(const hwm_span *, const hwm_envelope *))
{
    hwm_span message = hwm_span_of_bytes(self->sender, sizeof *self->sender);
    hwm_envelope other = hwm_envelope_on(self->user.comm, HWM_CHANNEL_PARTITIONED, self->user.rank, self->user.tag);
    self->announcing = start(&message, &other);
}

/* Sending. */

static int end_sent_piece(hwm_request *message)
{
    partitioned *self = message->state;
    self->unfinished -= weight(hwm_span_bytes(message->transfer.data));
    if (self->unfinished == 0) hwm_request_complete(self->request, MPI_SUCCESS);
    return MPI_SUCCESS;
}

static void send_piece(partitioned *self, int first, int count)
{
    static const hwm_request_type type = {.destroy = end_sent_piece};
    hwm_span data = hwm_span_slice(self->first, first * self->first.count, count * self->first.count);
    self->data.tag = first;
    hwm_request_adopt(hwm_isend(&data, &self->data), &type, self);
}

static int start_send(hwm_request *send)
{
    partitioned *self = send->state;
    begin_round(self);
    self->unfinished = weight(sent_bytes(self));
    if (self->partitions == 0) send_piece(self, 0, 0);
    return MPI_SUCCESS;
}

void hwm_partitions_ready(hwm_request *send, int first, int count)
{
    partitioned *self = send->state;
    for (int partition = first; partition < first + count; partition++) self->progress[partition] = true;
    self->unready -= count;
    if (sent_bytes(self) > 0 || self->unready == 0) send_piece(self, first, count);
}

bool hwm_partition_is_ready(const hwm_request *send, int partition)
{
    return ((const partitioned *)send->state)->progress[partition];
}

hwm_dependency hwm_partitioned_send_state(const hwm_request *send)
{
    const partitioned *self = send->state;
    int unready = 0;
    while (unready < self->partitions && self->progress[unready]) unready++;
    return (hwm_dependency){HWM_WAITS_FOR_SEND,
                            self->user,
                            .bytes = hwm_span_bytes(all_partitions(self)),
                            .partitioned = true,
                            .partitions = self->partitions,
                            .unready = unready};
}

static void explain_send(const hwm_request *send)
{
    hwm_depend_on(hwm_partitioned_send_state(send));
}

static const hwm_request_type send_type = {.start = start_send, .destroy = destroy, .explain = explain_send};

hwm_request *hwm_partitioned_send_init(const hwm_span *first, int partitions, const hwm_envelope *to,
                                       hwm_piggyback piggyback)
{
    partitioned *self = create(&send_type, first, partitions, to);
    self->data.context = hwm_context_allocate();
    *self->sender = (announcement){self->data.context, partitions, hwm_span_bytes(*first), piggyback};
    announce(self, hwm_isend);
    return self->request;
}

/* Receiving. */

static void count_arrived(partitioned *self, int64_t offset, int64_t end)
{
    for (int64_t each = hwm_span_bytes(self->first), next; offset < end; offset = next) {
        next = hwm_min(end, (offset / each + 1) * each);
        self->progress[offset / each] += next - offset;
    }
}

static void complete_receive(partitioned *self)
{
    int64_t sent = sent_bytes(self), kept = hwm_min(sent, hwm_span_bytes(all_partitions(self)));
    self->request->outcome =
        (hwm_outcome){.bytes = kept, .excess = sent - kept, .source = self->user.rank, .tag = self->user.tag};
    hwm_request_complete(self->request, sent > kept ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
}

static int end_received_piece(hwm_request *message)
{
    piece *part = message->state;
    partitioned *self = part->whole;
    if (part->is_staged) hwm_unpack(all_partitions(self), part->offset, part->staged, message->outcome.bytes);
    count_arrived(self, part->offset, part->offset + message->outcome.bytes);
    self->unfinished -= weight(part->bytes);
    free(part);
    if (self->unfinished == 0) complete_receive(self);
    return MPI_SUCCESS;
}

/* Bytes past the end of the buffer are dropped. This may complete the request, and so destroy it. */
static void receive_piece(partitioned *self, int64_t offset, int64_t bytes)
{
    static const hwm_request_type type = {.destroy = end_received_piece};
    hwm_span all = all_partitions(self), into = hwm_span_of_bytes(NULL, 0);
    int64_t kept = hwm_min(bytes, hwm_span_bytes(all) - offset), item = all.type->size;
    bool contiguous = hwm_span_is_contiguous(all), staged = kept > 0 && !contiguous && (offset % item || kept % item);
    piece *part = hwm_reallocate(NULL, 1, sizeof *part + (staged ? kept : 0));
    *part = (piece){self, offset, bytes, staged};
    if (staged || (kept > 0 && contiguous))
        into = hwm_span_of_bytes(staged ? part->staged : hwm_span_start(all) + offset, kept);
    else if (kept > 0)
        into = hwm_span_slice(all, offset / item, kept / item);
    hwm_request_adopt(hwm_irecv(&into, &self->data), &type, part);
}

/* Runs until it has to wait for the announcement or a message, or has matched the round's last message. */
static void match_pieces(partitioned *self)
{
    if (!self->announcing->done) {
        hwm_task_await_request(&self->task, self->announcing);
        return;
    }
    self->data.context = self->sender->context;
    self->data.tag = MPI_ANY_TAG;
    if (self->sender->piggyback.caller)
        hwm_on_piggyback.paired(self->request, all_partitions(self), &self->user, sent_bytes(self),
                                &self->sender->piggyback);
    self->sender->piggyback.caller = NULL;
    if (self->unstarted == 0) self->unstarted = self->unfinished = weight(sent_bytes(self));
    for (hwm_outcome waiting; hwm_iprobe(&self->data, &waiting);) {
        bool last = (self->unstarted -= weight(waiting.bytes)) == 0;
        receive_piece(self, waiting.tag * self->sender->partition_bytes, waiting.bytes);
        if (last) return;
    }
    hwm_task_await_message(&self->task, self->data.context);
}

static bool resume_matching(hwm_task *task)
{
    hwm_task_remove(task);
    match_pieces(HWM_CONTAINER(task, partitioned, task));
    return true;
}

static int start_receive(hwm_request *receive)
{
    partitioned *self = receive->state;
    begin_round(self);
    if (self->user.rank != MPI_PROC_NULL) {
        match_pieces(self);
    } else {
        receive->outcome = HWM_NULL_PROCESS_OUTCOME;
        hwm_request_complete(receive, MPI_SUCCESS);
    }
    return MPI_SUCCESS;
}

bool hwm_partition_has_arrived(const hwm_request *receive, int partition)
{
    const partitioned *self = receive->state;
    return receive->done || self->progress[partition] == weight(hwm_span_bytes(self->first));
}

static void explain_receive(const hwm_request *receive)
{
    const partitioned *self = receive->state;
    hwm_depend_on((hwm_dependency){HWM_WAITS_FOR_RECEIVE, self->user, .bytes = hwm_span_bytes(all_partitions(self)),
                                   .partitioned = true});
}

static const hwm_request_type receive_type = {.start = start_receive, .destroy = destroy, .explain = explain_receive};

hwm_request *hwm_partitioned_recv_init(const hwm_span *first, int partitions, const hwm_envelope *from)
{
    partitioned *self = create(&receive_type, first, partitions, from);
    self->task.advance = resume_matching;
    announce(self, hwm_irecv);
    return self->request;
}

int hwm_partition_count(const hwm_request *request, bool sending)
{
    return request->type == (sending ? &send_type : &receive_type) ? ((partitioned *)request->state)->partitions : -1;
}
