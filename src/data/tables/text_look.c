#include "data/tables/text_look.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "data/tables/vocabulary.h"
#include "data/values/cell.h"
#include "data/values/names.h"

enum {
    LOCAL_NUMBER_DIGITS = 7, // of a telephone number without its area code
    FULL_NUMBER_DIGITS = 9,  // of the shortest national numbers
    CODE_DIGITS = 6,
    HASH_LETTERS = 12,
    SHORTEST_IBAN = 15,
    MOST_NAME_WORDS = 4,
};

enum { WHOLE_STREET = WORD_PLACE << 1 }; // one more role: a word such as Hauptstrasse

static const char digits[] = "0123456789";

int text_count_digits(const char *text) {
    int count = 0;
    for (; *text; text++)
        if (isdigit((unsigned char)*text)) count++;
    return count;
}

static bool has_email(const char *text) {
    for (const char *at = strchr(text, '@'); at; at = strchr(at + 1, '@')) {
        const char *dot = at + strcspn(at, ". ");
        if (at > text && at[-1] != ' ' && dot > at + 1 && *dot == '.' &&
            isalpha((unsigned char)dot[1]))
            return true;
    }
    return false;
}

// Versions and the numbers of enzymes have four parts too, but start lower.
static bool is_ip_address(const char *text) {
    enum { LEAST_FIRST_BYTE = 10 };
    unsigned char address[sizeof(struct in6_addr)];
    if (inet_pton(AF_INET, text, address) == 1) return address[0] >= LEAST_FIRST_BYTE;
    return inet_pton(AF_INET6, text, address) == 1;
}

static bool is_iban(const char *text) {
    const size_t length = strlen(text);
    return length >= SHORTEST_IBAN && isupper((unsigned char)text[0]) &&
           isupper((unsigned char)text[1]) && strspn(text + 2, digits) >= 2 &&
           strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ") == length &&
           text_count_digits(text) >= FULL_NUMBER_DIGITS;
}

// Groups of digits, with the marks between them that people put into long numbers.
typedef struct {
    const char *start, *end;
    int digits, groups;
    size_t first_digits; // of the first group
} Stretch;

static Stretch stretch_at(const char *start) {
    enum { MOST_MARKS = 3 };
    Stretch stretch = {start, start, .first_digits = strspn(start, digits)};
    for (const char *group = start; isdigit((unsigned char)*group);) {
        const size_t length = strspn(group, digits), marks = strspn(group + length, " -./()");
        stretch.digits += (int)length;
        stretch.groups++;
        stretch.end = group + length;
        if (marks > MOST_MARKS) break;
        group = stretch.end + marks;
    }
    return stretch;
}

// Such as 2019-2020, 2020-01-31, 10000-19999 and 3.14159265.
static bool is_quantity(Stretch stretch) {
    const char *after_first = stretch.start + stretch.first_digits;
    const bool starts_with_year =
        stretch.first_digits == 4 &&
        (strncmp(stretch.start, "19", 2) == 0 || strncmp(stretch.start, "20", 2) == 0);
    const bool is_round_range = strchr("01", after_first[-1]) && strchr("09", stretch.end[-1]);
    if (stretch.groups == 2) return starts_with_year || is_round_range || *after_first == '.';
    return starts_with_year && strspn(after_first + 1, digits) <= 2;
}

static bool has_long_number(const char *text) {
    for (const char *at = strpbrk(text, digits); at;) {
        const Stretch stretch = stretch_at(at);
        const bool is_all = at == text + strspn(text, "+(") && !*stretch.end;
        const bool is_marked = stretch.groups > 1 || (at > text && at[-1] == '+');
        if (is_marked && stretch.digits >= (is_all ? LOCAL_NUMBER_DIGITS : FULL_NUMBER_DIGITS) &&
            (*text == '+' || !(is_quantity(stretch) || cell_is_number_or_date(text))))
            return true;
        at = strpbrk(stretch.end, digits);
    }
    return false;
}

static bool is_hash(const char *text) {
    const size_t length = strlen(text);
    return length >= HASH_LETTERS && strspn(text, "0123456789abcdefABCDEF-:{}") == length &&
           strpbrk(text, "abcdefABCDEF") && strpbrk(text, digits);
}

static bool is_code(const char *text) {
    const int count = text_count_digits(text);
    if (count < CODE_DIGITS || cell_is_image_name(text)) return false;
    if (!text[strspn(text, digits)]) return count >= LOCAL_NUMBER_DIGITS;
    // Letters and digits in one word, or in groups of capitals as in AB 12 34 56 C.
    const char *const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", *letter = text;
    while (*letter && !isalpha((unsigned char)*letter))
        letter++;
    if (!*letter || strpbrk(text, ":.,<>$") || is_quantity(stretch_at(strpbrk(text, digits))))
        return false;
    const bool has_small_letters = strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
    return !strchr(text, ' ') || (!has_small_letters && strchr(capitals, *text));
}

// `endings` has a space after each.
static bool ends_in_one_of(const char *word, size_t length, const char *endings) {
    for (const char *ending = endings; *ending; ending = strchr(ending, ' ') + 1) {
        const size_t letters = strcspn(ending, " ");
        if (length > letters && strncmp(word + length - letters, ending, letters) == 0) return true;
    }
    return false;
}

// Chinese and Korean names are a surname of one letter, and one or two more letters.
static bool is_east_asian_name(const char *word, size_t length) {
    enum { LETTER_BYTES = 3 };
    static const char surnames[] =
        "王 李 张 張 刘 劉 陈 陳 杨 楊 黄 赵 吴 周 徐 孙 马 朱 胡 郭 何 林 罗 郑 "
        "김 이 박 최 정 강 조 윤 장 임 ";
    if (length != 2 * (size_t)LETTER_BYTES && length != 3 * (size_t)LETTER_BYTES) return false;
    return memmem(surnames, sizeof surnames, word, LETTER_BYTES);
}

// Many languages tell a surname by its ending, and join the word for a street to its name.
static unsigned roles_of_word(const char *word, size_t length) {
    static const char surnames[] = "sson strom qvist mann ez ski ska wicz escu oglu etti elli enko "
                                   "ов ова ев ева ин ина ский ская вич вна енко ";
    static const char streets[] = "strasse str weg gasse platz allee straat laan baan dreef hof "
                                  "singel steeg gatan vagen gata veien vej gade katu ";
    unsigned roles = vocabulary_roles(word, length);
    if (ends_in_one_of(word, length, surnames) || is_east_asian_name(word, length))
        roles |= WORD_SURNAME;
    return ends_in_one_of(word, length, streets) ? roles | WORD_STREET | WHOLE_STREET : roles;
}

// The roles of a text's words.
typedef struct {
    size_t count;
    unsigned first, last, any;
} Roles;

static Roles roles_of(const char *text) {
    const Words words = names_to_words(text);
    Roles roles = {0};
    for (const char *word = words.text; *word; word = strchr(word, ' ') + 1) {
        roles.last = roles_of_word(word, strcspn(word, " "));
        if (roles.count++ == 0) roles.first = roles.last;
        roles.any |= roles.last;
    }
    return roles;
}

// A house's number with a word for a street, or several lines or parts that have a postal code.
static bool is_address(const char *text, Roles roles) {
    enum { POSTAL_DIGITS = 5, PLACE_WORDS = 3 };
    const int count = text_count_digits(text);
    if (count == 0) return false;
    if ((roles.any & WHOLE_STREET) || ((roles.any & WORD_STREET) && roles.count > 1)) return true;
    if (strstr(text, "丁目") || strstr(text, "路") || strstr(text, "街")) return true;
    return roles.count >= PLACE_WORDS &&
           (strchr(text, '\n') || (strchr(text, ',') && count >= POSTAL_DIGITS));
}

// Such as J. Okoro and Okoro, J., but not E. coli.
static bool has_initial(const char *text) {
    const size_t length = strlen(text);
    if (length < 5 || !isupper((unsigned char)text[0])) return false;
    if (strncmp(text + 1, ". ", 2) == 0) return isupper((unsigned char)text[3]);
    const char *end = text + length;
    return end[-3] == ' ' && isupper((unsigned char)end[-2]) && end[-1] == '.';
}

static TextLook look_of_words(const char *text) {
    const Roles roles = roles_of(text);
    if (is_address(text, roles)) return LOOK_ADDRESS;
    if (roles.count == 1)
        return roles.first & (WORD_GIVEN_NAME | WORD_SURNAME) ? LOOK_SINGLE_NAME : LOOK_PLAIN;
    // Places and products are often named after people.
    if (roles.count > MOST_NAME_WORDS || (roles.last & WORD_THING) || (roles.any & WORD_PLACE) ||
        cell_is_image_name(text))
        return LOOK_PLAIN;
    if ((roles.last & WORD_STREET) && !(roles.first & WORD_GIVEN_NAME)) return LOOK_PLAIN;
    const bool is_name = (roles.first & (WORD_GIVEN_NAME | WORD_SURNAME | WORD_TITLE)) ||
                         (roles.last & WORD_SURNAME) || has_initial(text) ||
                         (strchr(text, ',') && (roles.last & WORD_GIVEN_NAME));
    return is_name ? LOOK_FULL_NAME : LOOK_PLAIN;
}

TextLook text_look(const char *text) {
    if (has_email(text)) return LOOK_EMAIL;
    if (strpbrk(text, ".:") && is_ip_address(text)) return LOOK_IP_ADDRESS;
    if (is_hash(text)) return LOOK_CODE;
    if (is_iban(text) || has_long_number(text)) return LOOK_NUMBER;
    return is_code(text) ? LOOK_CODE : look_of_words(text);
}

bool text_names_place(const char *text) {
    return roles_of(text).any & (WORD_PLACE | WORD_THING);
}

bool text_is_surely_name(const char *text) {
    const Roles roles = roles_of(text);
    return (roles.any & (WORD_GIVEN_NAME | WORD_TITLE)) && (roles.any & WORD_SURNAME);
}

// The words between blanks, by how they start.
typedef struct {
    size_t all, capitalised, small;
} WordCounts;

static WordCounts count_words(const char *text) {
    WordCounts counts = {0};
    for (text += strspn(text, " \n"); *text; text += strspn(text, " \n")) {
        const unsigned char first = *text;
        counts.all++;
        if (isupper(first) || !isascii(first)) counts.capitalised++;
        if (islower(first)) counts.small++;
        text += strcspn(text, " \n");
    }
    return counts;
}

// Chinese, Japanese and Korean letters take three bytes, the first of which is at least this.
static size_t count_east_asian_letters(const char *text) {
    enum { FIRST_LEADING_BYTE = 0xE3 };
    size_t count = 0;
    for (; *text; text++)
        if ((unsigned char)*text >= FIRST_LEADING_BYTE) count++;
    return count;
}

bool text_is_shaped_like_name(const char *text) {
    const WordCounts words = count_words(text);
    const size_t letters = count_east_asian_letters(text);
    if (letters) return letters >= 2 && letters <= MOST_NAME_WORDS + 1;
    return words.all <= MOST_NAME_WORDS && words.capitalised >= 2;
}

bool text_is_prose(const char *text) {
    enum { SENTENCE_WORDS = 6, SHOUTED_WORDS = 4, PHRASE_WORDS = 3, SENTENCE_LETTERS = 10 };
    enum { STOCK_ANSWER_BYTES = 12 }; // such as "I don't know"
    if (strlen(text) <= STOCK_ANSWER_BYTES) return false;
    const WordCounts words = count_words(text);
    const bool is_shouted = !strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
    return words.all >= (is_shouted ? SHOUTED_WORDS : SENTENCE_WORDS) ||
           (words.all >= PHRASE_WORDS && words.small >= 2) ||
           count_east_asian_letters(text) >= SENTENCE_LETTERS;
}
