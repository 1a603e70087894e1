/* Comparing each message with its receive. The program's messages all use the rendezvous, whose RTS carries piggyback
 * data. */
#include "check/parts.h"
#include "check/signature.h"
#include "p2p/match.h"
#include "p2p/progress.h"

enum { MAX_POLLS = 1000 }; /* so that a flood of messages cannot block a call */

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

static void on_unexpected(const hwm_message *message, const hwm_piggyback *piggyback)
{
    hwm_rank_site sender = sender_of(piggyback, message->peer);
    const char *name = hwm_rank_site_name(sender);
    if (strncmp(name, "MPI_Rsend", strlen("MPI_Rsend")) == 0 || strncmp(name, "MPI_Irsend", strlen("MPI_Irsend")) == 0)
        hwm_report_error(sender, "this ready send with tag %d reached rank %d before a matching receive was posted",
                         message->header.tag, hwm_world.rank);
}

/* A message that is too long is an error of the receive itself, which the program may handle. */
static void on_match(const hwm_request *receive, const hwm_peer *peer, const hwm_piggyback *piggyback)
{
    if (receive->outcome.excess) return;
    const hwm_span *data = &receive->transfer.data;
    hwm_signature sent = {piggyback->signature, receive->outcome.bytes, piggyback->element};
    if (hwm_signatures_match(sent, hwm_signature_of(data->type, sent.bytes))) return;
    const hwm_rank_site *posted = hwm_request_origin(hwm_handle_to_int(receive->object.handle));
    hwm_report_error(posted ? *posted : hwm_rank_site_here(),
                     "the type signatures differ: it receives %s, but %s sent %s with tag %d",
                     hwm_signature_text(hwm_signature_of(data->type, hwm_span_bytes(*data))).text,
                     hwm_rank_site_text(sender_of(piggyback, peer)).text, hwm_signature_text(sent).text,
                     receive->outcome.tag);
}

void hwm_messages_start(void)
{
    hwm_on_piggyback = (hwm_piggyback_hooks){on_unexpected, on_match};
}

void hwm_messages_progress(void)
{
    for (int polls = 0; polls < MAX_POLLS && hwm_progress(); polls++) continue;
}

static void report_unreceived(const hwm_message *message)
{
    const hwm_piggyback *piggyback = hwm_message_piggyback(message);
    if (!piggyback) return;
    hwm_signature sent = {piggyback->signature, message->header.amount, piggyback->element};
    hwm_report_one_of_many(
        sender_of(piggyback, message->peer), "rank %d never received this message of %s with tag %d%s", hwm_world.rank,
        hwm_signature_text(sent).text, message->header.tag, message->comm ? ", which a matched probe has claimed" : "");
}

void hwm_messages_report_unreceived(void)
{
    hwm_messages_progress();
    for (hwm_link *link = hwm_queues.unexpected.next; link != &hwm_queues.unexpected; link = link->next)
        report_unreceived(HWM_CONTAINER(link, hwm_message, in_all));
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++) {
        const hwm_object *object = hwm_handles.objects[index];
        if (object && object->kind == HWM_KIND_MESSAGE) report_unreceived((const hwm_message *)object);
    }
    hwm_reports_conclude();
}
