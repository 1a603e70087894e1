#include "core/options.h"

#include "core/core.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* An option is up to `count` numbers within [least, most], or one of `words`, stored as its position plus one. */
typedef struct {
    const char *key;
    size_t offset;
    int count;
    hw_index least, most;
    const char *words[4];
    const char *expected;
} option;

static const option known[] = {
    {"threads", offsetof(hw_options, threads), 1, 1, 4096, {NULL}, "a count from 1 to 4096"},
    {"layout", offsetof(hw_options, layout), 3, 0, 1 << 24, {NULL}, "up to three rank counts"},
    {"tile", offsetof(hw_options, tile), 3, 0, 1 << 30, {NULL}, "up to three cell counts"},
    {"depth", offsetof(hw_options, depth), 1, 1, 1024, {NULL}, "a step count from 1 to 1024"},
    {"overlap", offsetof(hw_options, overlap), 1, 0, 0, {"on", "off"}, "on, off"},
    {"halo", offsetof(hw_options, halo), 1, 0, 0, {"messages", "one-sided"}, "messages, one-sided"},
    {"isa", offsetof(hw_options, isa), 1, 0, 0, {"portable", "avx2", "avx512"}, "portable, avx2, avx512"},
    {"compile", offsetof(hw_options, compile), 1, 0, 0, {"always", "never"}, "always, never"},
};

static hw_isa best_isa(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return HW_ISA_PORTABLE;
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return wide ? HW_ISA_AVX512 : HW_ISA_AVX2;
#else
    return HW_ISA_PORTABLE;
#endif
}

static bool parse_numbers(const option *rule, const char *text, hw_index values[3])
{
    int count = 0;
    while (*(text += strspn(text, " \t,"))) {
        char *end;
        const hw_index value = strtoll(text, &end, 10);
        if (end == text || count == rule->count || value < rule->least || value > rule->most) return false;
        values[count++] = value;
        text = end;
    }
    return count > 0;
}

static bool parse(const option *rule, const char *text, hw_index values[3])
{
    if (strcasecmp(text, "auto") == 0) return true;
    if (!rule->words[0]) return parse_numbers(rule, text, values);
    for (int word = 0; rule->words[word]; word++)
        if (strcasecmp(text, rule->words[word]) == 0) values[0] = word + 1;
    return values[0] != 0;
}

hw_status hw_options_create(hw_options **options)
{
    *options = calloc(1, sizeof **options);
    return *options ? HW_OK : hwi_out_of_memory("options");
}

void hw_options_destroy(hw_options *options)
{
    free(options);
}

hw_status hw_options_set(hw_options *options, const char *key, const char *value)
{
    if (!options || !key || !value) return hw_error_set(HW_ERR_ARGUMENT, "hw_options_set was given NULL.");
    for (const option *rule = known; rule < known + sizeof known / sizeof *known; rule++) {
        if (strcasecmp(key, rule->key) != 0) continue;
        hw_index values[3] = {0};
        if (!parse(rule, value, values))
            return hw_error_set(HW_ERR_ARGUMENT, "%s = %s is not valid. Use %s or auto.", key, value, rule->expected);
        if (rule->offset == offsetof(hw_options, isa) && values[0] - 1 > (hw_index)best_isa())
            return hw_error_set(HW_ERR_ARGUMENT, "%s = %s is beyond this processor, whose best is %s.", key, value,
                                rule->words[best_isa()]);
        memcpy((char *)options + rule->offset, values, rule->count * sizeof *values);
        return HW_OK;
    }
    return hw_error_set(HW_ERR_ARGUMENT,
                        "there is no option '%s'. Use threads, layout, tile, depth, overlap, halo, isa or compile.",
                        key);
}

int hw_options_threads(const hw_options *options)
{
    return options && options->threads ? (int)options->threads : omp_get_max_threads();
}

hw_isa hw_options_isa(const hw_options *options)
{
    return options && options->isa ? (hw_isa)(options->isa - 1) : best_isa();
}
