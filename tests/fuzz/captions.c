/* Each line as a probe's definition, and as text on a picture. No text may spoil the page or overrun its room. */
#include "program/inspect/captions.h"
#include "harness.h"
#include "program/plot/canvas.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    enum { ROOM = 200, LINES = 2 };
    static picture *page;
    if (!page) page = picture_scratch(ROOM, ROOM);
    char *text = as_text(bytes, size), *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const caption measure = caption_of_probe(line, "u");
        REQUIRE(strstr(line, measure.text + (strncmp(measure.text, "total ", 6) == 0 ? 6 : 0)));
        text_line lines[LINES];
        const int count = canvas_wrap(page->pen, line, ROOM, LINES, lines);
        for (int which = 0; which < count; which++) REQUIRE(canvas_text_width(page->pen, lines[which].bytes) <= ROOM);
        REQUIRE(cairo_status(page->pen) == CAIRO_STATUS_SUCCESS);
    }
    free(text);
    return 0;
}
