/* Parsing into an hw_graph, with the words of the caller's language. */
#include "expression/offsets.h"
#include "expression/open_graph.h"

#include <string.h>

static hw_status build_mention(const hw_graph *graph, hwi_text_place place, const hw_mention *mention, int *node)
{
    const hw_status status = graph->language->build(graph->language->context, mention, node);
    return status == HW_ERR_ARGUMENT ? hwi_mistake(place, "%s", hw_error_message()) : status;
}

static hw_status build_name(hwi_parser_context *context, hwi_text_place place, const hwi_name *name, const char **rest,
                            int *node)
{
    const hw_graph *graph = (hw_graph *)context;
    hw_mention mention = {.word = name->index};
    for (; **rest == '\''; ++*rest) mention.primes++;
    mention.has_offset = *hwi_token_read(*rest).start == '[';
    if (mention.has_offset) HW_TRY(hwi_read_offsets(place, (int)graph->language->dimensions, rest, mention.offset));
    return build_mention(graph, place, &mention, node);
}

static hw_status build_call(hwi_parser_context *context, hwi_text_place place, const hwi_name *name,
                            const int *arguments, int count, int *node)
{
    const hw_graph *graph = (hw_graph *)context;
    const hw_word *word = &graph->language->words[name->index];
    if (count < word->least || count > word->most) return hwi_mistake_arguments(place, word->least, word->most, count);
    return build_mention(graph, place, &(hw_mention){.word = name->index, .count = count, .arguments = arguments},
                         node);
}

static hw_status add_words(hwi_names *names, const hw_language *language)
{
    for (int i = 0; i < language->word_count; i++) {
        const hw_word *word = &language->words[i];
        const hwi_name_kind kind = word->most > 0 ? HWI_NAME_CALLED_WORD : HWI_NAME_WORD;
        if (word->is_default)
            hwi_names_add_default(names, word->name, kind, i);
        else
            HW_TRY(hwi_names_add(names, word->name, kind, i));
    }
    return HW_OK;
}

hw_status hw_graph_parse(hw_graph *graph, const hw_expression_desc *given, const hw_language *given_language, int *node)
{
    hw_expression_desc desc;
    hw_language language;
    HW_TRY(hwi_read_descriptor("hw_expression_desc", given, &desc, sizeof desc));
    HW_TRY(hwi_read_descriptor("hw_language", given_language, &language, sizeof language));
    if (!desc.text || desc.variables || !language.build || language.word_count < 0 || language.dimensions < 1 ||
        language.dimensions > 3)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_graph_parse needs a text with no variables, and a language with a "
                                             "build function and 1 to 3 dimensions.");
    if (desc.faulty_parameter) *desc.faulty_parameter = -1;
    if (desc.faulty_function) *desc.faulty_function = -1;
    graph->language = &language;
    graph->context.added_names = (size_t)language.word_count;
    graph->context.build_name = build_name;
    graph->context.build_call = build_call;
    hwi_parser *parser;
    hw_status status = hwi_parser_create(&desc, &graph->context, &parser);
    if (status == HW_OK) status = add_words(&graph->context.names, &language);
    if (status == HW_OK) status = hwi_parser_read(parser, desc.text, strchr(desc.text, 0), node);
    if (status == HW_OK) hwi_parser_mark_used(parser, language.used_parameters, language.used_functions);
    hwi_parser_destroy(parser);
    graph->language = NULL;
    return status == HW_OK ? hw_graph_check(graph) : status;
}
