#include "expression/token.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A sign comes before any shorter one that it starts with. */
static const struct {
    const char *text;
    hwi_token_kind kind;
    hwi_operation operation;
    bool swapped;
} signs[] = {
    {"+", HWI_TOKEN_OPERATOR, HWI_ADD, false},        {"-", HWI_TOKEN_OPERATOR, HWI_SUBTRACT, false},
    {"**", HWI_TOKEN_OPERATOR, HWI_POWER, false},     {"*", HWI_TOKEN_OPERATOR, HWI_MULTIPLY, false},
    {"/", HWI_TOKEN_OPERATOR, HWI_DIVIDE, false},     {"%", HWI_TOKEN_OPERATOR, HWI_MOD, false},
    {"^", HWI_TOKEN_OPERATOR, HWI_POWER, false},      {"<=", HWI_TOKEN_OPERATOR, HWI_LESS_EQUAL, false},
    {"<", HWI_TOKEN_OPERATOR, HWI_LESS, false},       {">=", HWI_TOKEN_OPERATOR, HWI_LESS_EQUAL, true},
    {">", HWI_TOKEN_OPERATOR, HWI_LESS, true},        {"==", HWI_TOKEN_OPERATOR, HWI_EQUAL, false},
    {"!=", HWI_TOKEN_OPERATOR, HWI_NOT_EQUAL, false}, {"&&", HWI_TOKEN_OPERATOR, HWI_AND, false},
    {"||", HWI_TOKEN_OPERATOR, HWI_OR, false},        {.text = "(", .kind = HWI_TOKEN_OPEN},
    {.text = ")", .kind = HWI_TOKEN_CLOSE},           {.text = ",", .kind = HWI_TOKEN_COMMA},
    {.text = "?", .kind = HWI_TOKEN_QUESTION},        {.text = ":", .kind = HWI_TOKEN_COLON},
};

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_letter(char letter)
{
    return (hwi_lower_case(letter) >= 'a' && hwi_lower_case(letter) <= 'z') || letter == '_';
}

static const char *after_digits(const char *text)
{
    while (is_digit(*text)) text++;
    return text;
}

static hwi_token mistake_at(const char *text, const char *mistake)
{
    return (hwi_token){.kind = HWI_TOKEN_MISTAKE, .start = text, .length = 1, .mistake = mistake};
}

static hwi_token read_number(const char *text)
{
    const char *end = after_digits(text);
    if (*end == '.') end = after_digits(end + 1);
    if (hwi_lower_case(*end) == 'e') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (is_digit(*exponent)) end = after_digits(exponent);
    }
    if (*end == '.') return mistake_at(text, "a number has a point too many. Write it like 1000, 0.5 or 2.5e-3");
    /* The calling program's locale may have a decimal comma. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const double number = strtod_l(text, NULL, plain);
    freelocale(plain);
    if (isinf(number)) return mistake_at(text, "a number is beyond the limit of 1.8e308. Choose other units");
    return (hwi_token){.kind = HWI_TOKEN_NUMBER, .start = text, .length = (int)(end - text), .number = number};
}

static hwi_token read_word(const char *text)
{
    hwi_token token = {.kind = HWI_TOKEN_NAME, .start = text};
    while (is_letter(text[token.length]) || is_digit(text[token.length])) token.length++;
    if (hwi_token_is(token, "not")) token.kind = HWI_TOKEN_NOT;
    if (hwi_token_is(token, "and") || hwi_token_is(token, "or")) {
        token.kind = HWI_TOKEN_OPERATOR;
        token.operation = hwi_token_is(token, "and") ? HWI_AND : HWI_OR;
    }
    return token;
}

static const char *explain_character(char character)
{
    if ((unsigned char)character > '~')
        return "there is a character outside ASCII, such as a typeset minus or space. Retype it";
    if (strchr("\"'", character)) return "there is a quotation mark. Take it out";
    if (character == '=') return "there is a single =: compare with ==, <= or >=";
    if (strchr("&|", character))
        return "there is a single & or |: join conditions with && or ||, and write |x| as abs(x)";
    if (strchr("!~", character)) return "there is no such operator. Write 'not a', or a != b";
    if (strchr("[]{}", character)) return "only round brackets are allowed. Use ( and )";
    if (character == '.') return "a point stands outside a number. Write numbers like 0.5, and products like x*y";
    return "there is a character that expressions do not use. Take it out";
}

hwi_token hwi_token_read(const char *text)
{
    text += strspn(text, " \t\n\v\f\r");
    if (!*text) return (hwi_token){.kind = HWI_TOKEN_END, .start = text};
    if (is_digit(text[*text == '.'])) return read_number(text);
    if (is_letter(*text)) return read_word(text);
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        const char *sign = signs[i].text;
        if (sign[0] != text[0] || (sign[1] && sign[1] != text[1])) continue;
        return (hwi_token){.kind = signs[i].kind,
                           .start = text,
                           .length = sign[1] ? 2 : 1,
                           .operation = signs[i].operation,
                           .swapped = signs[i].swapped};
    }
    return mistake_at(text, explain_character(*text));
}

bool hwi_token_is(hwi_token token, const char *word)
{
    for (int i = 0; i < token.length; i++)
        if (hwi_lower_case(token.start[i]) != hwi_lower_case(word[i])) return false;
    return !word[token.length];
}
