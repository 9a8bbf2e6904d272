// An option is one table row. The command line, config files, checkpoints, --help and the manual
// all go through these rows.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/pool.h"

typedef enum {
    OPTION_FLAG,    // bool; takes no value on the command line, and yes or no in a file
    OPTION_INTEGER, // int64_t
    OPTION_REAL,    // double
    OPTION_SECONDS, // double, from 90, 45s, 30m, 12h, 2d or [D-]HH:MM:SS
    OPTION_BYTES,   // int64_t, from 1000000, 512M or 4G
    OPTION_CHOICE,  // int: an index into `choices`
    OPTION_TEXT,    // const char *; NULL while empty
} OptionType;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered as the table rows read
typedef struct {
    const char *name; // without the dashes
    OptionType type;
    size_t offset;          // of the value in its group's struct
    const char *value_name; // in --help
    const char *help;
    const char *initial;        // NULL: zero, until something that knows the data chooses
    double min, max;            // inclusive; both 0: any value that is not negative
    const char *const *choices; // ends with NULL
    char letter;                // the short form, if any
    bool fixed;                 // affects the result, so a continued run may not change it
    bool is_list;               // if it is given again, its texts are joined by commas
} Option;

typedef struct {
    const char *title;
    const Option *options; // at most 64, then a row without a name
    size_t struct_bytes;
} OptionGroup;

// The first member of each group's struct: a bit for each option that has been chosen.
typedef uint64_t OptionMask;

// A group and the struct that holds its values. A list of them ends with {0}.
typedef struct {
    const OptionGroup *group;
    void *values;
} OptionSet;

// Zeroes the structs and stores the initial values, which do not count as chosen.
Status options_reset(Pool *pool, const OptionSet *sets);

// Parses, checks and stores a value, and marks it as chosen.
Status options_set(Pool *pool, const OptionSet *sets, const char *name, const char *text);

// Finds an option by name, or fails with the nearest name. `set` may be NULL.
Status options_find(const Option **option, const OptionSet **set, const OptionSet *sets,
                    const char *name);

// Whether the option that is stored at `field`, such as &settings.seed, has been chosen.
bool options_chosen(const OptionSet *sets, const void *field);

// The value as text that options_set() reads back exactly.
Status option_format(Pool *pool, const char **text, const OptionSet *set, const Option *option);

static inline void *option_field(const OptionSet *set, const Option *option) {
    return (char *)set->values + option->offset;
}
