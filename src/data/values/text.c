#include "data/values/text.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/numbers.h"

static void release_builder(void *resource) {
    TextBuilder *builder = resource;
    (void)fclose(builder->stream);
    free(builder->text);
}

Status text_start(Pool *pool, TextBuilder **builder) {
    TRY(POOL_ALLOC(pool, builder, 1));
    (*builder)->stream = open_memstream(&(*builder)->text, &(*builder)->length);
    if (!(*builder)->stream) return FAIL("out of memory");
    return pool_adopt(pool, *builder, release_builder);
}

Status text_finish(const char **text, TextBuilder *builder) {
    if (fflush(builder->stream) != 0 || ferror(builder->stream)) return FAIL("out of memory");
    *text = builder->text;
    return OK;
}

static bool convert(char *out, size_t room, const char *bytes, size_t length, const char *from) {
    iconv_t converter = iconv_open("UTF-8", from);
    if ((intptr_t)converter == -1) return false;
    const bool converted = iconv(converter, (char **)&bytes, &length, &out, &room) != (size_t)-1;
    *out = '\0';
    return iconv_close(converter) == 0 && converted;
}

Status text_to_utf8(Pool *pool, const char **copy, const char *bytes, size_t length) {
    static const char *const encodings[] = {"UTF-8", "WINDOWS-1252", "ISO-8859-1"};
    const size_t room = 3 * length; // a byte of these encodings takes at most three in UTF-8
    char *out;
    TRY(POOL_ALLOC(pool, &out, room + 1));
    *copy = out;
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        if (convert(out, room, bytes, length, encodings[i])) return OK;
    return FAIL_ERRNO("cannot convert text to UTF-8");
}

Status text_compose(Pool *pool, const char **text) {
    utf8proc_uint8_t *composed = utf8proc_NFC((const utf8proc_uint8_t *)*text);
    if (!composed) return FAIL("cannot read '%.40s' as Unicode", *text);
    TRY(pool_adopt(pool, composed, free));
    *text = (const char *)composed;
    return OK;
}

Status text_split(Pool *pool, char ***items, size_t *count, const char *list) {
    const char *copy;
    TRY(pool_format(pool, &copy, "%s", list));
    TRY(POOL_ALLOC(pool, items, strlen(list) + 1));
    *count = 0;
    for (char *rest = (char *)copy; rest;) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        for (size_t length = strlen(item); length && item[length - 1] == ' ';)
            item[--length] = '\0';
        (*items)[(*count)++] = item;
    }
    return OK;
}

int text_compare(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
