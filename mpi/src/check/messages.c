/* Comparing each message with its receive, and ordering the two. The program's messages all use the rendezvous, whose
 * RTS carries piggyback data. */
#include "check/node_state.h"
#include "check/order.h"
#include "check/parts.h"
#include "check/signature.h"
#include "p2p/match.h"
#include "p2p/progress.h"

enum { MAX_POLLS = 1000 }; /* so that a flood of messages cannot block a call */

/* The latest match of a receive with no record: one that is blocking, or internal, or that its call is still making. */
static struct {
    const void *receive;
    hwm_order_key key;
} unclaimed;

hwm_piggyback hwm_piggyback_for(const hwm_span *data)
{
    hwm_rank_site site = hwm_rank_site_here();
    hwm_signature signature = hwm_signature_of(data->type, hwm_span_bytes(*data));
    return (hwm_piggyback){site.caller, signature.hash, site.name, signature.element, 0};
}

static hwm_rank_site sender_of(const hwm_piggyback *piggyback, const hwm_peer *peer)
{
    return (hwm_rank_site){piggyback->caller, piggyback->name, (int32_t)(peer - hwm_protocol.peers)};
}

static bool is_synchronous(hwm_rank_site sender)
{
    return hwm_rank_site_begins_with(sender, "MPI_Ssend") || hwm_rank_site_begins_with(sender, "MPI_Issend");
}

hwm_order_key hwm_message_prepare(hwm_piggyback piggyback)
{
    static uint16_t serial;
    if (!hwm_cross_rank_checks) return 0;
    piggyback.serial = ++serial;
    hwm_next_piggyback = piggyback;
    hwm_own_checks->released_messages[serial] = false;
    hwm_rank_site sender = sender_of(&piggyback, &hwm_protocol.peers[hwm_world.rank]);
    hwm_order_release(hwm_order_key_of(HWM_KEY_MESSAGE, sender.rank, serial));
    return is_synchronous(sender) ? hwm_order_key_of(HWM_KEY_MATCH, sender.rank, serial) : 0;
}

hwm_order_key hwm_received_key(void)
{
    return hwm_order_key_of(HWM_KEY_RECEIVED, 0, hwm_world.rank);
}

static void set_unclaimed(const void *receive, hwm_order_key key)
{
    if (unclaimed.key) hwm_clock_forward(unclaimed.key, hwm_received_key());
    unclaimed.receive = receive;
    unclaimed.key = key;
}

hwm_order_key hwm_message_claim(const hwm_request *receive)
{
    if (unclaimed.receive != receive->object.handle) return 0;
    hwm_order_key key = unclaimed.key;
    unclaimed.key = 0;
    return key;
}

void hwm_messages_acquire(hwm_order_key key)
{
    if (key == hwm_received_key()) set_unclaimed(NULL, 0);
    hwm_order_acquire(key);
}

void hwm_check_probed(const hwm_message *message)
{
    const hwm_piggyback *piggyback = message ? hwm_message_piggyback(message) : NULL;
    if (piggyback)
        hwm_order_acquire(
            hwm_order_key_of(HWM_KEY_MESSAGE, sender_of(piggyback, message->peer).rank, piggyback->serial));
}

static void on_unexpected(const hwm_message *message, const hwm_piggyback *piggyback)
{
    hwm_rank_site sender = sender_of(piggyback, message->peer);
    if (hwm_rank_site_begins_with(sender, "MPI_Rsend") || hwm_rank_site_begins_with(sender, "MPI_Irsend"))
        HWM_REPORT(HWM_FINDING_READY_SEND, sender, HWM_NO_SITE,
                   "this ready send with tag %d reached rank %d before a matching receive was posted",
                   message->header.tag, hwm_world.rank);
}

static hwm_rank_site site_of(const hwm_request *receive)
{
    const hwm_rank_site *posted = hwm_request_origin(hwm_handle_to_int(receive->object.handle));
    return posted ? *posted : hwm_rank_site_here();
}

static void report_signatures(const hwm_request *receive, hwm_span data, hwm_rank_site sender, hwm_signature sent,
                              int tag)
{
    HWM_REPORT(HWM_FINDING_SIGNATURE, site_of(receive), sender,
               "the type signatures differ: it receives %s, but %s sent %s with tag %d",
               hwm_signature_text(hwm_signature_of(data.type, hwm_span_bytes(data))).text,
               hwm_rank_site_text(sender).text, hwm_signature_text(sent).text, tag);
}

/* A message that is too long is an error of the receive itself, which the program may handle. */
static void compare_signatures(const hwm_request *receive, hwm_rank_site sender, const hwm_piggyback *piggyback)
{
    hwm_span data = receive->transfer.data;
    hwm_signature sent = {piggyback->signature, receive->outcome.bytes, piggyback->element};
    if (!receive->outcome.excess && !hwm_signatures_match(sent, hwm_signature_of(data.type, sent.bytes)))
        report_signatures(receive, data, sender, sent, receive->outcome.tag);
}

/* Unlike other receives, a partitioned one must not be longer than its send. */
static void on_pairing(const hwm_request *receive, hwm_span data, const hwm_envelope *from, int64_t bytes,
                       const hwm_piggyback *piggyback)
{
    hwm_signature sent = {piggyback->signature, bytes, piggyback->element};
    if (bytes <= hwm_span_bytes(data) && !hwm_signatures_match(sent, hwm_signature_of(data.type, hwm_span_bytes(data))))
        report_signatures(receive, data, sender_of(piggyback, hwm_peer_of(from)), sent, from->tag);
}

static void on_match(const hwm_request *receive, const hwm_peer *peer, const hwm_piggyback *piggyback)
{
    hwm_rank_site sender = sender_of(piggyback, peer);
    if (hwm_node_checks->ranks[sender.rank].released_messages[piggyback->serial])
        HWM_REPORT(HWM_FINDING_BUFFERING, sender, HWM_NO_SITE,
                   "this send of %lld bytes depends on buffering, which MPI does not promise: rank %d reaches its "
                   "receive only after the send has completed; use MPI_Sendrecv, or post the receive first with "
                   "MPI_Irecv",
                   (long long)(receive->outcome.bytes + receive->outcome.excess), hwm_world.rank);
    compare_signatures(receive, sender, piggyback);
    hwm_order_key key = hwm_order_key_of(HWM_KEY_MESSAGE, sender.rank, piggyback->serial);
    if (!hwm_request_matched(receive, key)) set_unclaimed(receive->object.handle, key);
    if (is_synchronous(sender)) hwm_order_release_all(hwm_order_key_of(HWM_KEY_MATCH, sender.rank, piggyback->serial));
}

void hwm_messages_start(void)
{
    hwm_on_piggyback = (hwm_piggyback_hooks){on_unexpected, on_match, on_pairing};
}

void hwm_messages_progress(void)
{
    for (int polls = 0; polls < MAX_POLLS && hwm_progress(); polls++) continue;
}

/* Its sender may be waiting for a buffer to drain, so the message is then received and dropped. */
static void report_unreceived(hwm_message *message, bool claimed)
{
    const hwm_piggyback *piggyback = hwm_message_piggyback(message);
    if (!piggyback) return;
    hwm_signature sent = {piggyback->signature, message->header.amount, piggyback->element};
    HWM_REPORT(HWM_FINDING_UNFINISHED, sender_of(piggyback, message->peer), HWM_NO_SITE,
               "rank %d never received this message of %s with tag %d%s", hwm_world.rank, hwm_signature_text(sent).text,
               message->header.tag, claimed ? ", which a matched probe has claimed" : "");
    if (!claimed) {
        hwm_dequeue_unexpected(message);
        hwm_comm_retain(message->comm = &hwm_world);
    }
    message->has_piggyback = false;
    hwm_span nothing = hwm_span_of_bytes(NULL, 0);
    hwm_request_release(hwm_imrecv(&nothing, message));
}

void hwm_messages_report_unreceived(void)
{
    hwm_messages_progress();
    for (hwm_link *link = hwm_queues.unexpected.next, *next; link != &hwm_queues.unexpected; link = next) {
        next = link->next;
        report_unreceived(HWM_CONTAINER(link, hwm_message, in_all), false);
    }
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++) {
        hwm_object *object = hwm_handles.objects[index];
        if (object && object->kind == HWM_KIND_MESSAGE) report_unreceived((hwm_message *)object, true);
    }
}
