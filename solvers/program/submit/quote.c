#include "program/submit/quote.h"

#include <ctype.h>
#include <string.h>

static bool is_plain(const char *text)
{
    for (const char *next = text; *next; next++)
        if (!isalnum((unsigned char)*next) && !strchr("_-+=.,:/@%", *next)) return false;
    return *text != '\0';
}

static bool has_control_character(const char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text)) return true;
    return false;
}

void quote_shell(FILE *stream, const char *text)
{
    if (is_plain(text)) {
        fputs(text, stream);
    } else if (!strchr(text, '\'') && !has_control_character(text)) {
        fprintf(stream, "'%s'", text);
    } else {
        fputs("$'", stream);
        for (; *text; text++) {
            if (iscntrl((unsigned char)*text))
                fprintf(stream, "\\%03o", *text);
            else
                fprintf(stream, strchr("'\\", *text) ? "\\%c" : "%c", *text);
        }
        fputc('\'', stream);
    }
}

bool quote_fits_directive(const char *text)
{
    return *text && !strpbrk(text, "\r\n");
}

void quote_directive(FILE *stream, const char *text)
{
    if (is_plain(text)) {
        fputs(text, stream);
        return;
    }
    /* sbatch takes quotes anywhere in a word, so an option's name can stay outside them. */
    const size_t name = strspn(text, "-abcdefghijklmnopqrstuvwxyz"), bare = text[name] == '=' ? name + 1 : 0;
    fprintf(stream, "%.*s\"", (int)bare, text);
    for (text += bare; *text; text++) fprintf(stream, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
    fputc('"', stream);
}
