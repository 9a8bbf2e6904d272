#include "data/values/axes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char letters[] = "dhw";
static const size_t LARGEST_SIZE = 1ULL << 40;

Status sizes_parse(Shape *sizes, const char *text) {
    const char *rest = text;
    for (*sizes = (Shape){0}; sizes->axes < MAX_AXES && isdigit((unsigned char)*rest); rest++) {
        const size_t size = strtoull(rest, (char **)&rest, 10);
        if (size == 0 || size > LARGEST_SIZE) break;
        sizes->extent[sizes->axes++] = size;
        if (!*rest) return OK;
        if (!strchr("xX,", *rest)) break;
    }
    return FAIL_USAGE("expected up to %d sizes from 1, as in 64 or 10x4x9, not '%s'", MAX_AXES,
                      text);
}

Status sizes_parse_for(Shape *sizes, const char *text, int axes) {
    TRY(sizes_parse(sizes, text));
    if (sizes->axes > 1 && sizes->axes != axes)
        return FAIL_USAGE("%s has %d sizes, but a sample has %d axes", text, sizes->axes, axes);
    for (; sizes->axes < axes; sizes->axes++)
        sizes->extent[sizes->axes] = sizes->extent[0];
    return OK;
}

Status axes_parse(bool chosen[MAX_AXES], const char *text, int axes) {
    const char *own = letters + MAX_AXES - axes;
    memset(chosen, false, MAX_AXES * sizeof *chosen);
    if (strcasecmp(text, "none") == 0) return OK;
    if (axes == 0) return FAIL_USAGE("these samples have no axes; see --layout and --shape");
    for (const char *letter = strcasecmp(text, "all") == 0 ? own : text; *letter; letter++) {
        const char *found = strchr(own, tolower((unsigned char)*letter));
        if (found)
            chosen[found - letters] = true;
        else if (*letter != ',')
            return FAIL_USAGE("expected some of the axes %s, all or none, not '%s'", own, text);
    }
    return OK;
}

AxesText axes_text(const bool chosen[MAX_AXES]) {
    AxesText out = {""};
    for (int axis = 0, used = 0; axis < MAX_AXES; axis++)
        if (chosen[axis]) out.text[used++] = letters[axis];
    return out;
}
