// Finds categories that decide another column, or that rule out some of its states.
#include <math.h>
#include <string.h>

#include "data/encoding/rule_finders.h"
#include "data/values/value_type.h"

enum {
    MOST_PAIRINGS = MAX_CATEGORIES + 2, // with unknown and missing
    FEW_LEVELS = 64,                    // a column of numbers with no more may lead too
};

// The distinct values of a column of the probe, or its distinct states.
typedef struct {
    size_t count; // 0 if there are more than FEW_LEVELS
    double values[FEW_LEVELS];
    uint8_t *of_row;
} Levels;

typedef double Reading(const Column *column, double value);

static double as_value(const Column *column, double value) {
    (void)column;
    return pairing_value(value);
}

static Status find_levels(Pool *pool, Levels *levels, const RuleSearch *search, size_t index,
                          Reading *read) {
    const Column *column = &search->columns[index];
    const Rows probe = search->probe;
    size_t count = 0;
    for (size_t row = 0; row < probe.count; row++) {
        const double value = read(column, row_at(probe, row)[index]);
        const size_t at = values_search(levels->values, count, value);
        if (at < count && levels->values[at] == value) continue;
        if (count == FEW_LEVELS) return OK;
        memmove(levels->values + at + 1, levels->values + at, (count++ - at) * sizeof value);
        levels->values[at] = value;
    }
    levels->count = count;
    TRY(POOL_ALLOC(pool, &levels->of_row, probe.count));
    for (size_t row = 0; row < probe.count; row++)
        levels->of_row[row] =
            values_search(levels->values, count, read(column, row_at(probe, row)[index]));
    return OK;
}

// Categories that a model does not know share one value, and withheld ones are missing.
static bool stands_for_many(const Column *column, double value) {
    if (column->kind != COLUMN_CATEGORY) return false;
    return isnan(value) ? column->withheld != NULL : value == column->category_count;
}

// Adds the rows' pairings to the rule. False if a leading value has two. `evidence` gains the
// rows that repeat a pairing where an unrelated row would not have.
static bool collect_decided(Rule *rule, double *evidence, const Column *leader, Rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        const double *row = row_at(rows, i);
        const Pairing found = {pairing_value(row[rule->leader]), pairing_value(row[rule->column])};
        if (stands_for_many(leader, row[rule->leader])) continue;
        const size_t at = rule_find_pairing(rule, (Pairing){found.leading, -INFINITY});
        if (at < rule->pairing_count && rule->pairings[at].leading == found.leading) {
            if (rule->pairings[at].following != found.following) return false;
            if (pairing_value(row_after(rows, i)[rule->column]) != found.following) ++*evidence;
            continue;
        }
        if (rule->pairing_count == MOST_PAIRINGS) return false;
        memmove(rule->pairings + at + 1, rule->pairings + at,
                (rule->pairing_count++ - at) * sizeof found);
        rule->pairings[at] = found;
    }
    return true;
}

static bool decides(Rule *rule, const RuleSearch *search) {
    const Column *leader = &search->columns[rule->leader];
    double evidence = 0;
    rule->kind = RULE_DECIDES;
    rule->pairing_count = 0;
    return collect_decided(rule, &evidence, leader, search->probe) &&
           evidence >= search->convincing && collect_decided(rule, &evidence, leader, search->all);
}

// Lists the pairs that the probe lacks, though independent columns would have had many.
static void list_absent(Rule *rule, const RuleSearch *search, const Levels *leading,
                        const Levels *states) {
    bool occurs[FEW_LEVELS][FEW_LEVELS] = {{false}};
    double of_leading[FEW_LEVELS] = {0}, of_state[FEW_LEVELS] = {0};
    for (size_t row = 0; row < search->probe.count; row++) {
        occurs[leading->of_row[row]][states->of_row[row]] = true;
        of_leading[leading->of_row[row]]++;
        of_state[states->of_row[row]]++;
    }
    for (size_t i = 0; i < leading->count; i++)
        for (size_t j = 0; j < states->count && rule->pairing_count < MOST_PAIRINGS; j++) {
            const double expected = of_leading[i] * of_state[j] / search->probe.count;
            if (!occurs[i][j] && expected >= search->convincing)
                rule->pairings[rule->pairing_count++] =
                    (Pairing){leading->values[i], states->values[j]};
        }
}

static bool excludes(Rule *rule, const RuleSearch *search, const Levels *leading,
                     const Levels *states) {
    rule->kind = RULE_EXCLUDES;
    rule->pairing_count = 0;
    if (leading->count < 2 || states->count < 2) return false;
    list_absent(rule, search, leading, states);
    for (size_t i = 0; i < search->all.count && rule->pairing_count; i++) {
        const double *row = row_at(search->all, i);
        if (!rule_is_broken(rule, search->columns, row)) continue;
        const Pairing seen = {pairing_value(row[rule->leader]),
                              pairing_state(&search->columns[rule->column], row[rule->column])};
        const size_t at = rule_find_pairing(rule, seen);
        memmove(rule->pairings + at, rule->pairings + at + 1,
                (--rule->pairing_count - at) * sizeof seen);
    }
    return rule->pairing_count > 0;
}

typedef struct {
    Levels values, states;
} ColumnLevels;

// At most one rule for two columns, but for two that decide each other.
static Status compare(const RuleSearch *search, const ColumnLevels *levels, Pairing *room,
                      size_t first, size_t second) {
    Rule both_ways[] = {{.leader = first, .column = second, .pairings = room},
                        {.leader = second, .column = first, .pairings = room}};
    const size_t rules_before = search->rules->count;
    for (Rule *rule = both_ways; rule < both_ways + COUNT_OF(both_ways); rule++) {
        const bool can_lead = search->columns[rule->leader].kind == COLUMN_CATEGORY ||
                              levels[rule->leader].values.count > 0;
        if (can_lead && decides(rule, search)) TRY(rules_add(search, *rule));
    }
    for (Rule *rule = both_ways; rule < both_ways + COUNT_OF(both_ways); rule++)
        if (search->rules->count == rules_before &&
            search->columns[rule->leader].kind == COLUMN_CATEGORY &&
            excludes(rule, search, &levels[rule->leader].values, &levels[rule->column].states))
            TRY(rules_add(search, *rule));
    return OK;
}

Status find_pairing_rules(const RuleSearch *search) {
    SCOPED_POOL(scratch);
    const size_t width = search->all.width;
    ColumnLevels *levels;
    Pairing *room;
    TRY(POOL_ALLOC(&scratch, &levels, width));
    TRY(POOL_ALLOC(&scratch, &room, MOST_PAIRINGS));
    for (size_t column = 0; column < width; column++) {
        TRY(find_levels(&scratch, &levels[column].values, search, column, as_value));
        TRY(find_levels(&scratch, &levels[column].states, search, column, pairing_state));
    }
    for (size_t second = 0; second < width; second++)
        for (size_t first = columns_within_reach(search, second).first; first < second; first++)
            if (column_is_learned(&search->columns[first]) &&
                column_is_learned(&search->columns[second]))
                TRY(compare(search, levels, room, first, second));
    return OK;
}
