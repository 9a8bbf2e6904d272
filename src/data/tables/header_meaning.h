// What the name of a column says about its values.
#pragma once

#include <stdbool.h>

typedef enum {
    HEADER_NEUTRAL,
    HEADER_ROW_INDEX,  // index, or none at all, as pandas and R write it
    HEADER_PLAIN_ID,   // id
    HEADER_OTHER_ID,   // visit_id
    HEADER_PLAIN_NAME, // name, of people or of things
    HEADER_THING,      // product_name, town
    HEADER_THING_KEY,  // shop_no, sensor_id
    HEADER_ACCOUNT,    // card
    // These are about people, the surest last.
    HEADER_PERSON,        // customer, which may also say new or returning
    HEADER_PERSON_NAME,   // first_name, Kundenname
    HEADER_CONTACT,       // phone, which may also say yes or no
    HEADER_PERSON_NUMBER, // account_no
    HEADER_PERSON_ID,     // patient_id
} HeaderSubject;

typedef struct {
    HeaderSubject subject;
    bool ends_in_id;   // or starts with it, as id_cliente does
    bool names_amount; // such as a salary or a time
    bool names_remarks;
} HeaderMeaning;

HeaderMeaning header_meaning(const char *header);

// Whether it suits a column that numbers the rows, as id, No. and event_number do, and week_no does
// not.
bool header_names_counter(const char *header);

static inline bool header_is_about_people(HeaderMeaning meaning) {
    return meaning.subject >= HEADER_PERSON;
}
