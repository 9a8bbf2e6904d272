// What one text of a table looks like.
#pragma once

#include <stdbool.h>

typedef enum {
    LOOK_PLAIN,
    LOOK_EMAIL,  // has an e-mail address in it
    LOOK_NUMBER, // has a telephone, national, card or bank number in it
    LOOK_IP_ADDRESS,
    // Things have these too.
    LOOK_CODE,    // a UUID, a hash, or a word with many digits
    LOOK_ADDRESS, // of a house
    LOOK_FULL_NAME,
    LOOK_SINGLE_NAME,
    LOOK_COUNT,
} TextLook;

TextLook text_look(const char *text);

// Whether it has a word such as North or Lake.
bool text_names_place(const char *text);

// Whether it has both a given name or title and a surname that the vocabulary knows.
bool text_is_surely_name(const char *text);

// Whether it is two to four words that start with capitals, or a short one in another script.
bool text_is_shaped_like_name(const char *text);

// Whether it is more like a sentence than a label.
bool text_is_prose(const char *text);

int text_count_digits(const char *text);
