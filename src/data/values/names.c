#include "data/values/names.h"

#include <assert.h>
#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>
#include <wctype.h>

enum { LONGEST_LETTER = 4 }; // bytes
enum { MOST_PARTS = 4 };     // that Unicode decomposes a letter into

static locale_t unicode;

static void open_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

// Makes this thread read text as UTF-8, and gives the locale that it had.
static locale_t use_unicode(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_unicode);
    return uselocale(unicode);
}

// Moves past one letter and gives it. A byte that is not UTF-8 stands for itself.
static wchar_t take_letter(const char **text) {
    wchar_t letter = (unsigned char)**text;
    const size_t room = strnlen(*text, LONGEST_LETTER);
    const size_t length = isascii(letter) ? 1 : mbrtowc(&letter, *text, room, &(mbstate_t){0});
    const bool is_valid = length <= room;
    *text += is_valid ? length : 1;
    return letter;
}

// Gives the letters of a text one by one, and each accent after its letter.
typedef struct {
    const char *rest;
    utf8proc_int32_t parts[MOST_PARTS];
    utf8proc_ssize_t count, next;
} Spelling;

// Capitals are compared because Greek has two small forms of one.
static int take_capital(Spelling *spelling) {
    if (spelling->next < spelling->count)
        return utf8proc_toupper(spelling->parts[spelling->next++]);
    const unsigned char byte = *spelling->rest;
    utf8proc_int32_t letter;
    const utf8proc_ssize_t length =
        isascii(byte)
            ? 0
            : utf8proc_iterate((const utf8proc_uint8_t *)spelling->rest,
                               (utf8proc_ssize_t)strnlen(spelling->rest, LONGEST_LETTER), &letter);
    if (length <= 0) { // a byte that is not UTF-8 stands for itself
        spelling->rest++;
        return toupper(byte);
    }
    spelling->rest += length;
    spelling->count =
        utf8proc_decompose_char(letter, spelling->parts, MOST_PARTS, UTF8PROC_DECOMPOSE, NULL);
    spelling->next = 1;
    return utf8proc_toupper(spelling->parts[0]);
}

// Writes a small letter without its accent, and gives how many bytes that took.
static size_t put_plain_letter(char *out, wchar_t letter) {
    static const wchar_t accented[] = L"àáâãäåąçćčďèéêëęěğìíîïıłñńňòóôõöøőºřśšşťùúûüůűýźżžάέήίόύώ";
    static const wchar_t plain[] = L"aaaaaaacccdeeeeeegiiiiilnnnoooooooorssstuuuuuuyzzzαεηιουω";
    static_assert(sizeof accented == sizeof plain, "each letter needs its plain form");
    if (letter == L'ß') {
        out[0] = out[1] = 's';
        return 2;
    }
    const wchar_t *found = isascii(letter) ? NULL : wcschr(accented, letter);
    const size_t length = wcrtomb(out, found ? plain[found - accented] : letter, &(mbstate_t){0});
    return length <= LONGEST_LETTER ? length : 0;
}

static bool is_lone_accent(wchar_t letter) {
    return letter >= L'\u0300' && letter <= L'\u036F';
}

Words names_to_words(const char *text) {
    Words words = {""};
    char *out = words.text;
    const char *const last_start = out + sizeof words.text - LONGEST_LETTER - sizeof "  ";
    const locale_t usual = use_unicode();
    wchar_t before = L' ';
    while (*text && out < last_start) {
        wchar_t letter = take_letter(&text);
        if (is_lone_accent(letter)) continue;
        if (letter == L'°') letter = L'º'; // as in N°
        const bool ends_word = !iswalpha(letter) || (iswlower(before) && iswupper(letter));
        if (iswalpha(before) && ends_word) *out++ = ' ';
        if (iswalpha(letter)) out += put_plain_letter(out, (wchar_t)towlower(letter));
        before = letter;
    }
    if (iswalpha(before)) *out = ' ';
    uselocale(usual);
    return words;
}

int names_compare(const char *a, const char *b) {
    for (Spelling first = {.rest = a}, second = {.rest = b};;) {
        const int left = take_capital(&first), right = take_capital(&second);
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
