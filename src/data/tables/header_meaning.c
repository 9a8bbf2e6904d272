#include "data/tables/header_meaning.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "data/tables/vocabulary.h"
#include "data/values/names.h"

enum {
    NOUNS = WORD_PERSON | WORD_ACCOUNT | WORD_CONTACT | WORD_THING | WORD_OUTLET | WORD_OWN_NAME,
    HEADER_ROLES = WORD_GIVEN_NAME - 1,
    LONGEST_WORD = 48,  // bytes
    SHORTEST_FIRST = 3, // of the parts of a compound, so that casino is no kind of number
};

// The known words at the end of a header. The last noun is what it is about: a shop_manager is a
// person, and a customer_town is not.
typedef struct {
    unsigned noun, roles;
    bool follows_unknown;
} Phrase;

static void add_word(Phrase *phrase, unsigned roles) {
    const bool is_line_of_address = (roles & WORD_FILLER) && (phrase->noun & WORD_CONTACT);
    if ((roles & NOUNS) && !is_line_of_address) phrase->noun = roles & NOUNS;
    phrase->roles |= roles;
}

// The letters with which German and Dutch join the parts of a compound.
static const char *const joints[] = {"", "n", "s", "en"};

// A compound never ends in a word such as the French le, or `whole` would be about who.
static bool is_particle(const char *word, size_t length) {
    return length < SHORTEST_FIRST && vocabulary_roles(word, length) == WORD_FILLER;
}

// Adds a known word, or one that is made of up to `parts` of them, as patientid and Kundennummer
// are. False, with the phrase unchanged, for any other.
// NOLINTNEXTLINE(misc-no-recursion): `parts` bounds the depth
static bool add_compound(Phrase *phrase, const char *word, size_t length, int parts) {
    const unsigned whole = vocabulary_roles(word, length) & HEADER_ROLES;
    if (whole) {
        add_word(phrase, whole);
        return true;
    }
    if (parts == 1 || length > LONGEST_WORD) return false;
    for (size_t first = SHORTEST_FIRST; first + 2 <= length; first++) {
        const unsigned roles = vocabulary_roles(word, first) & HEADER_ROLES;
        for (size_t joint = 0; roles && joint < COUNT_OF(joints); joint++) {
            const size_t letters = strlen(joints[joint]);
            if (first + letters >= length || strncmp(word + first, joints[joint], letters) != 0)
                continue;
            if (is_particle(word + first + letters, length - first - letters)) continue;
            Phrase longer = *phrase;
            add_word(&longer, roles);
            if (!add_compound(&longer, word + first + letters, length - first - letters, parts - 1))
                continue;
            *phrase = longer;
            return true;
        }
    }
    return false;
}

// A number in the header makes it one of a series, as patient_7 is in a table of measurements.
static HeaderSubject subject_of(Phrase phrase, bool is_numbered) {
    const bool has_id = phrase.roles & WORD_ID, has_number = phrase.roles & WORD_NUMBER;
    const bool has_name = phrase.roles & WORD_NAME;
    if (phrase.noun & WORD_THING) {
        const bool is_outlet = (phrase.noun & WORD_OUTLET) && !is_numbered && !has_name &&
                               phrase.roles == phrase.noun && !phrase.follows_unknown;
        return has_id || has_number || is_outlet ? HEADER_THING_KEY : HEADER_THING;
    }
    if (phrase.noun & WORD_OWN_NAME) return HEADER_PERSON_NAME;
    if (phrase.noun & WORD_CONTACT) return HEADER_CONTACT;
    if (has_name && ((phrase.noun & WORD_PERSON) || (phrase.roles & WORD_NAME_PART)))
        return HEADER_PERSON_NAME;
    if (phrase.noun && has_id) return HEADER_PERSON_ID;
    if (phrase.noun && has_number) return HEADER_PERSON_NUMBER;
    if (phrase.roles & (WORD_AMOUNT | WORD_NOTE)) return has_id ? HEADER_OTHER_ID : HEADER_NEUTRAL;
    if (phrase.noun & WORD_PERSON) return is_numbered ? HEADER_NEUTRAL : HEADER_PERSON;
    if (phrase.noun) return HEADER_ACCOUNT;
    if (has_id) return phrase.follows_unknown ? HEADER_OTHER_ID : HEADER_PLAIN_ID;
    return has_name && !phrase.follows_unknown ? HEADER_PLAIN_NAME : HEADER_NEUTRAL;
}

static bool is_row_index(const char *header) {
    static const char *const names[] = {"", "idx", "index", "unnamed: 0"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(header, names[i]) == 0) return true;
    return false;
}

HeaderMeaning header_meaning(const char *header) {
    enum { MOST_PARTS = 4 };
    if (is_row_index(header)) return (HeaderMeaning){.subject = HEADER_ROW_INDEX};
    const Words words = names_to_words(header);
    Phrase phrase = {0};
    unsigned anywhere = 0;
    for (const char *word = words.text; *word; word = strchr(word, ' ') + 1) {
        const size_t length = strcspn(word, " ");
        // The name of a patient is a person's, but the number of a thing may be a count.
        if ((phrase.roles & WORD_NAME) && strncmp(word, "of ", 3) == 0) continue;
        if (!add_compound(&phrase, word, length, MOST_PARTS))
            phrase = (Phrase){.follows_unknown = true};
        anywhere |= phrase.roles;
    }
    if (strchr(header, '#')) phrase.roles |= WORD_NUMBER;
    return (HeaderMeaning){
        subject_of(phrase, strpbrk(header, "0123456789")), .ends_in_id = phrase.roles & WORD_ID,
        .names_amount = anywhere & WORD_AMOUNT, .names_remarks = anywhere & WORD_NOTE};
}

// `list` has a space before and after each word.
static bool is_listed(const char *list, const char *word) {
    char wanted[LONGEST_WORD + sizeof "  "];
    snprintf(wanted, sizeof wanted, " %.*s ", (int)min_size(strcspn(word, " "), LONGEST_WORD),
             word);
    return strstr(list, wanted) != NULL;
}

bool header_names_counter(const char *header) {
    static const char counters[] = " row rows rowid rownum rownames rownumber index idx no nr num "
                                   "number nummer numero n sn sno"
                                   " sr sl slno srno serial seq sequence counter obs observation "
                                   "case record entry line ref key"
                                   " unnamed sample event respondent 序号 ";
    static const char measures[] = " second minute hour day week month quarter year age atomic ";
    const HeaderMeaning meaning = header_meaning(header);
    const Words words = names_to_words(header);
    bool is_counter = !*words.text; // such as #
    for (const char *word = words.text; *word; word = strchr(word, ' ') + 1) {
        if (is_listed(measures, word)) return false;
        is_counter = is_listed(counters, word);
    }
    return is_counter || meaning.ends_in_id || header_is_about_people(meaning);
}
