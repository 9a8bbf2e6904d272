#include "data/tables/groups.h"

#include <math.h>
#include <string.h>

enum {
    TRIAL_ROWS = 1 << 14,
    LEAST_REPEAT_PERCENT = 10,
    MANY_GROUPS = 20, // fewer may be the doctors of a table of patients
};

typedef struct {
    uint64_t key;
    size_t number; // from 1, or 0 in an empty slot
} Slot;

// Numbers keys in the order in which they come.
typedef struct {
    Slot *slots;
    size_t mask, count;
} Numbering;

static Status numbering_start(Pool *pool, Numbering *numbering, size_t most_keys) {
    size_t slots = 2;
    while (slots < 2 * most_keys)
        slots *= 2;
    *numbering = (Numbering){.mask = slots - 1};
    return POOL_ALLOC(pool, &numbering->slots, slots);
}

static size_t number_of(Numbering *numbering, uint64_t key) {
    size_t at = key & numbering->mask;
    while (numbering->slots[at].number && numbering->slots[at].key != key)
        at = (at + 1) & numbering->mask;
    if (!numbering->slots[at].number) numbering->slots[at] = (Slot){key, ++numbering->count};
    return numbering->slots[at].number - 1;
}

// Spreads the bits of a value over the whole word. Different values get different keys.
static uint64_t key_of(double value) {
    const uint64_t odd_factor = 0x9E3779B97F4A7C15;
    uint64_t key;
    memcpy(&key, &value, sizeof key);
    for (int round = 0; round < 2; round++)
        key = (key ^ key >> 32) * odd_factor;
    return key ^ key >> 32;
}

// Most identifiers never repeat, and numbering them would slow the loading of a long table. So this
// looks only at the rows of a random share of the values.
static Status values_repeat(bool *answer, const Table *table, size_t index) {
    SCOPED_POOL(scratch);
    Numbering numbering;
    const size_t most = 2 * (size_t)TRIAL_ROWS;
    const uint64_t highest_key = UINT64_MAX / divide_up(table->rows, TRIAL_ROWS);
    size_t present = 0, tried = 0;
    TRY(numbering_start(&scratch, &numbering, min_size(most, table->rows)));
    for (size_t row = 0; row < table->rows && tried < most; row++) {
        const double value = table->values[row * table->column_count + index];
        if (isnan(value)) continue;
        present++;
        if (key_of(value) > highest_key) continue;
        number_of(&numbering, key_of(value));
        tried++;
    }
    // If the share holds no value at all, there are only a few.
    *answer = present && 100 * (tried - numbering.count) >= LEAST_REPEAT_PERCENT * tried;
    return OK;
}

Status groups_number(Pool *pool, Groups *groups, const Table *table, size_t index) {
    SCOPED_POOL(scratch);
    Numbering numbering;
    TRY(numbering_start(&scratch, &numbering, table->rows));
    TRY(POOL_ALLOC(pool, &groups->of_row, table->rows));
    for (size_t row = 0; row < table->rows; row++) {
        const double value = table->values[row * table->column_count + index];
        groups->of_row[row] =
            (double)(isnan(value) ? numbering.count++ : number_of(&numbering, key_of(value)));
    }
    groups->count = numbering.count;
    if (groups->count == 1) *groups = (Groups){0};
    return OK;
}

Status groups_find(Pool *pool, Groups *groups, const Table *table, size_t index) {
    bool repeats;
    *groups = (Groups){0};
    TRY(values_repeat(&repeats, table, index));
    return repeats ? groups_number(pool, groups, table, index) : OK;
}

Status table_is_fixed_in_groups(bool *answer, const Table *table, size_t index) {
    SCOPED_POOL(scratch);
    double *fixed; // each group's value
    TRY(POOL_ALLOC(&scratch, &fixed, table->groups.count));
    for (size_t group = 0; group < table->groups.count; group++)
        fixed[group] = NAN;
    *answer = table->groups.count > 0;
    for (size_t row = 0; *answer && row < table->rows; row++) {
        const double value = table->values[row * table->column_count + index];
        double *own = &fixed[(size_t)table->groups.of_row[row]];
        if (isnan(*own)) *own = value;
        *answer = isnan(value) || value == *own;
    }
    return OK;
}

Status table_column_values(ColumnValues *values, const Table *table, size_t index) {
    bool is_personal = table->groups.count >= MANY_GROUPS;
    if (table->groups.count && !is_personal)
        TRY(table_is_fixed_in_groups(&is_personal, table, index));
    *values = (ColumnValues){table->values + index, table->rows, table->column_count,
                             is_personal ? table->groups.of_row : NULL};
    return OK;
}
