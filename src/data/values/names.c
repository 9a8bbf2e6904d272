#include "data/values/names.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static locale_t unicode;

static void open_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

// Moves past one letter, and gives its capital: Greek has two small forms of one.
static int take_capital(const char **text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const unsigned char byte = **text;
    wchar_t letter = byte;
    if (isascii(byte)) {
        ++*text;
        return toupper(byte);
    }
    pthread_once(&once, open_unicode);
    const locale_t usual = uselocale(unicode);
    const size_t room = strnlen(*text, 4), length = mbrtowc(&letter, *text, room, &(mbstate_t){0});
    const wint_t capital = towupper(letter);
    uselocale(usual);
    *text += length <= room ? length : 1;
    return (int)capital;
}

int names_compare(const char *a, const char *b) {
    for (;;) {
        const int left = take_capital(&a), right = take_capital(&b);
        if (left != right || left == 0) return left - right;
    }
}

size_t names_find(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0) return i;
    size_t found = count, alike = 0;
    for (size_t i = 0; i < count; i++) {
        if (names_compare(names[i], name) != 0) continue;
        found = i;
        alike++;
    }
    return alike == 1 ? found : count;
}
