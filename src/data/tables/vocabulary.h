// Words that tell whether a header or a value is about a person.
#pragma once

#include <stddef.h>

// A word may have several roles.
typedef enum {
    // In headers:
    WORD_PERSON = 1 << 0,    // patient
    WORD_ACCOUNT = 1 << 1,   // policy: its number is a person's
    WORD_CONTACT = 1 << 2,   // phone: it is a person's by itself
    WORD_THING = 1 << 3,     // town: no person
    WORD_OUTLET = 1 << 4,    // shop: a thing that goes by a number
    WORD_NAME = 1 << 5,      // name
    WORD_OWN_NAME = 1 << 6,  // surname
    WORD_NAME_PART = 1 << 7, // first, as in first name
    WORD_ID = 1 << 8,        // id
    WORD_NUMBER = 1 << 9,    // no, which may also be a count
    WORD_FILLER = 1 << 10,   // de
    WORD_AMOUNT = 1 << 11,   // salary
    WORD_NOTE = 1 << 12,     // remarks
    // In values:
    WORD_GIVEN_NAME = 1 << 13,
    WORD_SURNAME = 1 << 14,
    WORD_TITLE = 1 << 15,
    WORD_STREET = 1 << 16,
    WORD_PLACE = 1 << 17, // north, as in the names of towns
} WordRole;

// The roles of a word as names_to_words() writes it, or 0.
unsigned vocabulary_roles(const char *word, size_t length);
