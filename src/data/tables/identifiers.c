#include "data/tables/identifiers.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "data/tables/header_meaning.h"
#include "data/tables/text_look.h"
#include "data/values/cell.h"

enum {
    FEW_KINDS = 20,  // a header that may mean a person or a kind of person has no more kinds
    FEW_COUNTS = 10, // one that may mean a number or a count has no more small counts
    FEWEST_CODES = 5,
    FEWEST_NAMES = 3,
    LEAST_LONG_NUMBER = 1000,
    REPEATED_KEY_DIGITS = 7,
    UNIQUE_KEY_DIGITS = 9,
};

static const char names[] = "people's names", numbers_of_people[] = "personal numbers";
static const char contacts[] = "contact details", codes[] = "codes that may be people's";

// How many of a column's distinct texts have each trait.
typedef struct {
    size_t count;
    size_t looks[LOOK_COUNT];
    size_t with_digits, like_contacts, like_names, places, short_words, image_names;
} Tally;

static Tally tally_texts(const char *const *texts, size_t count) {
    enum { CONTACT_DIGITS = 4, ADDRESS_BYTES = 10, ANSWER_BYTES = 5 };
    Tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        const char *text = texts[i];
        if (cell_is_missing(text)) continue;
        const int digits = text_count_digits(text);
        const size_t length = strlen(text);
        tally.count++;
        tally.looks[text_look(text)]++;
        if (digits) tally.with_digits++;
        if (digits >= CONTACT_DIGITS || (digits && length >= ADDRESS_BYTES) || strchr(text, '@'))
            tally.like_contacts++;
        if (text_is_shaped_like_name(text)) tally.like_names++;
        if (text_names_place(text)) tally.places++;
        if (length <= ANSWER_BYTES) tally.short_words++;
        if (cell_is_image_name(text)) tally.image_names++;
    }
    return tally;
}

static bool is_most(size_t part, const Tally *tally) {
    return part > 0 && 2 * part >= tally->count;
}

static bool has_percent(size_t part, const Tally *tally, size_t percent) {
    return 100 * part >= percent * tally->count;
}

// The vocabulary knows only common names, so a third of them is many. Fewer are enough where nearly
// every value has the shape of a full name, and hardly any that of a place.
static bool has_many_names(const Tally *tally) {
    enum { MANY = 33, SOME = 6, NEARLY_ALL = 85, MANY_PLACES = 10 }; // percent
    const size_t full = tally->looks[LOOK_FULL_NAME], all = full + tally->looks[LOOK_SINGLE_NAME];
    if (full >= 2 && has_percent(full, tally, MANY)) return true;
    if (all >= FEWEST_NAMES && is_most(all, tally)) return true;
    if (all >= FEWEST_CODES && has_percent(all, tally, MANY)) return true;
    return full >= FEWEST_NAMES && has_percent(full, tally, SOME) &&
           has_percent(tally->like_names, tally, NEARLY_ALL) &&
           !has_percent(tally->places, tally, MANY_PLACES);
}

static const char *judge_look(const Tally *tally, HeaderSubject subject) {
    const size_t *looks = tally->looks;
    if (is_most(looks[LOOK_EMAIL], tally)) return "e-mail addresses";
    if (subject == HEADER_THING || subject == HEADER_THING_KEY) return NULL;
    if (is_most(looks[LOOK_IP_ADDRESS], tally)) return "IP addresses";
    if (is_most(looks[LOOK_NUMBER], tally)) return numbers_of_people;
    if (is_most(looks[LOOK_EMAIL] + looks[LOOK_NUMBER], tally)) return contacts;
    if (looks[LOOK_CODE] >= FEWEST_CODES && is_most(looks[LOOK_CODE] + looks[LOOK_NUMBER], tally))
        return codes;
    if (looks[LOOK_ADDRESS] >= FEWEST_NAMES && 4 * looks[LOOK_ADDRESS] >= tally->count)
        return "street addresses";
    return has_many_names(tally) ? names : NULL;
}

// Kinds of people end alike, as First Owner and Second Owner do.
static bool end_in_one_word(const char *const *texts, size_t count) {
    const char *ending = strrchr(texts[count / 2], ' ');
    size_t alike = 0;
    for (size_t i = 0; ending && i < count; i++) {
        const char *own = strrchr(texts[i], ' ');
        if (own && strcmp(own, ending) == 0) alike++;
    }
    return alike > 1 && 2 * alike > count;
}

const char *identifiers_in_texts(const char *header, const char *const *texts, size_t count) {
    const HeaderSubject subject = header_meaning(header).subject;
    const Tally tally = tally_texts(texts, count);
    if (tally.count == 0 || is_most(tally.image_names, &tally)) return NULL;
    const char *by_look = judge_look(&tally, subject);
    if (by_look) return by_look;

    const bool are_many = tally.count > FEW_KINDS, have_digits = is_most(tally.with_digits, &tally);
    const bool are_answers = tally.count <= 2 && tally.short_words == tally.count && !have_digits &&
                             !tally.looks[LOOK_SINGLE_NAME]; // such as yes and no
    const size_t known_names = tally.looks[LOOK_FULL_NAME] + tally.looks[LOOK_SINGLE_NAME];
    const bool may_be_names = are_many || (known_names > 0 && 5 * known_names >= tally.count) ||
                              (is_most(tally.like_names, &tally) && !end_in_one_word(texts, count));
    switch (subject) {
    case HEADER_PERSON_ID:
        return are_answers ? NULL : numbers_of_people;
    case HEADER_PERSON_NAME:
        return are_answers ? NULL : names;
    case HEADER_PERSON_NUMBER:
    case HEADER_PLAIN_ID:
        return are_many || have_digits ? codes : NULL;
    case HEADER_CONTACT:
        return are_many || is_most(tally.like_contacts, &tally) ? contacts : NULL;
    case HEADER_ACCOUNT:
        return is_most(tally.like_contacts, &tally) ? codes : NULL;
    case HEADER_PERSON:
        if (have_digits && tally.count >= FEWEST_NAMES) return codes;
        return may_be_names ? names : NULL;
    case HEADER_PLAIN_NAME:
        return may_be_names ? names : NULL;
    default:
        return NULL;
    }
}

static int digits_of(double value) {
    return value < 1 ? 0 : (int)floor(log10(value)) + 1;
}

static bool may_be_times(double low, double high) {
    static const struct {
        double first, last;
    } spans[] = {
        {3e8, 2.2e9},             // seconds since 1970, from 1979 to 2039
        {1e12, 2.2e12},           // milliseconds, from 2001
        {1e15, 2.2e15},           // microseconds
        {18000101, 21001231},     // dates such as 20200131
        {18000101e2, 21001232e2}, // with the hour
        {18000101e4, 21001232e4}, // and the minute
        {18000101e6, 21001232e6}, // and the second
    };
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        if (low >= spans[i].first && high <= spans[i].last) return true;
    return false;
}

// Keys have one length and are not round. Measurements as long as the shorter keys never repeat
// exactly, and those as long as the longer ones lie close together or have many lengths.
static bool look_like_keys(WholeNumbers numbers) {
    const double low = numbers.values[0], high = numbers.values[numbers.count - 1];
    const int digits = digits_of(numbers.values[numbers.count / 2]);
    if (digits < REPEATED_KEY_DIGITS || numbers.count < FEWEST_CODES || may_be_times(low, high))
        return false;
    size_t alike = 0;
    for (size_t i = 0; i < numbers.count; i++)
        if (digits_of(numbers.values[i]) == digits && fmod(numbers.values[i], 100) != 0) alike++;
    if (4 * alike < 3 * numbers.count) return false;
    const bool repeat = numbers.rows >= 2 * numbers.count;
    return repeat || (digits >= UNIQUE_KEY_DIGITS && high > 1.2 * low);
}

const char *identifiers_in_numbers(const char *header, WholeNumbers numbers) {
    if (numbers.count == 0) return NULL;
    const HeaderMeaning meaning = header_meaning(header);
    const bool are_long = numbers.values[numbers.count / 2] >= LEAST_LONG_NUMBER;
    switch (meaning.subject) {
    case HEADER_THING:
    case HEADER_THING_KEY:
        return NULL;
    case HEADER_PERSON_ID:
        return numbers.count > 2 || numbers.values[numbers.count - 1] > 1 ? numbers_of_people
                                                                          : NULL;
    case HEADER_PERSON:
    case HEADER_PERSON_NAME:
    case HEADER_PERSON_NUMBER:
        return are_long || numbers.count > FEW_COUNTS ? numbers_of_people : NULL;
    case HEADER_CONTACT:
        return are_long && !meaning.names_amount ? numbers_of_people : NULL;
    case HEADER_PLAIN_ID:
        return are_long || numbers.count > FEW_KINDS ? codes : NULL;
    case HEADER_ACCOUNT:
        // An account that holds money has amounts of many lengths.
        if (are_long &&
            digits_of(numbers.values[0]) == digits_of(numbers.values[numbers.count - 1]) &&
            numbers.rows >= 2 * numbers.count)
            return codes;
        break;
    default:
        break;
    }
    return !meaning.names_amount && look_like_keys(numbers) ? codes : NULL;
}
