/* Text on the page, which may be anything that a user typed. */
#include "program/plot/canvas.h"

#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

/* As much as fits, without what is not valid. `to` starts as zeros. */
static void convert(const char *to_code, const char *from_code, const void *from, size_t bytes, void *to, size_t room)
{
    iconv_t filter = iconv_open(to_code, from_code);
    if (filter == (iconv_t)-1) return;
    iconv(filter, &(char *){(char *)from}, &bytes, &(char *){to}, &room);
    iconv_close(filter);
}

/* One byte that is not UTF-8, as in a file's name, or one of Unicode's noncharacters would make cairo give up the whole
 * page. The result leaves room for an ellipsis. */
static text_line clean(const char *text)
{
    text_line valid = {""}, result = {""};
    wchar_t letters[sizeof valid.bytes] = {0};
    convert("UTF-8//IGNORE", "UTF-8", text, text ? strlen(text) : 0, valid.bytes, sizeof valid.bytes - 8);
    convert("WCHAR_T", "UTF-8", valid.bytes, strlen(valid.bytes), letters, sizeof letters);
    for (wchar_t *letter = letters; *letter; letter++)
        if (*letter < ' ' || (*letter >= 0xfdd0 && *letter <= 0xfdef) || (*letter & 0xfffe) == 0xfffe ||
            *letter > 0x10ffff)
            *letter = ' ';
    convert("UTF-8", "WCHAR_T", letters, wcslen(letters) * sizeof *letters, result.bytes, sizeof result.bytes - 1);
    return result;
}

static double width_of(cairo_t *pen, const char *cleaned)
{
    cairo_text_extents_t extents;
    cairo_text_extents(pen, cleaned, &extents);
    return extents.x_advance;
}

double canvas_text_width(cairo_t *pen, const char *text)
{
    return width_of(pen, clean(text).bytes);
}

void canvas_text(cairo_t *pen, const char *text, double x, double y, double along)
{
    cairo_text_extents_t digit;
    cairo_text_extents(pen, "0", &digit);
    cairo_move_to(pen, round(x - along * canvas_text_width(pen, text)), round(y + digit.height / 2));
    cairo_show_text(pen, clean(text).bytes);
    cairo_new_path(pen);
}

void canvas_text_upright(cairo_t *pen, const char *text, double x, double y)
{
    cairo_save(pen);
    cairo_translate(pen, round(x), round(y));
    if (text && strlen(text) > 1) cairo_rotate(pen, -M_PI / 2);
    canvas_text(pen, text, 0, 0, 0.5);
    cairo_restore(pen);
}

static bool starts_character(const char *text)
{
    return ((unsigned char)*text & 0xc0) != 0x80;
}

/* The bytes of the longest start of `text` that fits, up to a space if it holds one. */
static int first_line(cairo_t *pen, const char *text, double room)
{
    text_line start = {""};
    int fitting = 0, words = 0;
    for (int length = 1; text[length - 1]; length++) {
        start.bytes[length - 1] = text[length - 1];
        if (!starts_character(text + length)) continue;
        if (width_of(pen, start.bytes) > room && fitting > 0) return words > 0 ? words : fitting;
        fitting = length;
        if (text[length - 1] == ' ') words = length;
    }
    return fitting;
}

static text_line shorten(cairo_t *pen, const char *text, double room)
{
    text_line line;
    const int length = snprintf(line.bytes, sizeof line.bytes, "%s", text);
    for (int kept = length - 1; kept >= 0 && width_of(pen, line.bytes) > room; kept--) {
        const int head = 2 * kept / 3;
        const char *tail = text + length - (kept - head);
        if (starts_character(text + head) && starts_character(tail))
            snprintf(line.bytes, sizeof line.bytes, "%.*s\u2026%s", head, text, tail);
    }
    return line;
}

int canvas_wrap(cairo_t *pen, const char *text, double room, int most, text_line *lines)
{
    const text_line whole = clean(text);
    int count = 0;
    for (const char *rest = whole.bytes; *rest; count++) {
        if (count == most - 1 || width_of(pen, rest) <= room) {
            lines[count] = shorten(pen, rest, room);
            return count + 1;
        }
        const int length = first_line(pen, rest, room);
        snprintf(lines[count].bytes, sizeof lines->bytes, "%.*s", length, rest);
        rest += length;
    }
    return count;
}
