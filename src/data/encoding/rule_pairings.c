// Finds categories that decide another column, and states of two columns that never go together.
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "data/encoding/rule_finders.h"
#include "data/values/value_type.h"

enum {
    MOST_STATES = MAX_CATEGORIES + 2, // with unknown and missing
    MOST_PAIRINGS = 4 * MOST_STATES,
    MOST_CELLS = 1 << 14, // of a table of two columns' states; more would each be too rare to judge
    MOST_LEADERS = 4,     // that are listed as deciding one column
    MOST_EXCLUSIONS = 16, // between a column and those before it
    WORD_BITS = 64,
};

// What can differ between two rows of a column.
typedef enum { IN_VALUE, IN_BEING_MISSING, IN_BEING_ZERO, ASPECT_COUNT } Aspect;

// A column in the probe.
typedef struct {
    double *states; // distinct, in rising order
    size_t state_count;
    uint16_t *of_row; // indices of states
    // A bit for each row that differs from the one after it, or NULL if none does. A column decides
    // an aspect of another only if that changes nowhere else, which rules out most pairs at once.
    uint64_t *changes[ASPECT_COUNT];
    size_t leaders, exclusions;
    bool is_twin; // its states are those of an earlier column by other names
} Profile;

// The word of a column's changes that has the most. Its bits are all set if there are none at all.
typedef struct {
    uint64_t bits;
    size_t word;
} Telltale;

typedef struct {
    const RuleSearch *search;
    // The same changes, packed so that a wide table's pairs are sifted in a few instructions each.
    uint64_t *leading_changes;           // [words x width], and 0 for a column that cannot lead
    Telltale (*telltales)[ASPECT_COUNT]; // [width]
    Profile *profiles;                   // [width]
    size_t words;                        // of each set of changes
    Pairing *pairings;                   // [MOST_PAIRINGS]
    double *cells;                       // [MOST_CELLS]
} Comparing;

static Status list_states(Pool *pool, Profile *profile, const Column *column, const double *values,
                          size_t rows) {
    double states[MOST_STATES];
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        const double state = pairing_state(column, values[row]);
        const size_t at = values_search(states, count, state);
        if (at < count && states[at] == state) continue;
        if (count == MOST_STATES) return OK;
        memmove(states + at + 1, states + at, (count++ - at) * sizeof state);
        states[at] = state;
    }
    if (count < 2) return OK;
    profile->state_count = count;
    TRY(POOL_ALLOC(pool, &profile->states, count));
    TRY(POOL_ALLOC(pool, &profile->of_row, rows));
    memcpy(profile->states, states, count * sizeof *states);
    for (size_t row = 0; row < rows; row++)
        profile->of_row[row] = values_search(states, count, pairing_state(column, values[row]));
    return OK;
}

// Categories that a model does not know share one value, and withheld ones are missing.
static bool stands_for_many(const Column *column, double value) {
    if (column->kind != COLUMN_CATEGORY) return false;
    return isnan(value) ? column->withheld != NULL : value == column->category_count;
}

static Status mark_changes(Pool *pool, Profile *profile, const Column *column, const double *values,
                           size_t rows) {
    for (size_t row = 0; row + 1 < rows; row++) {
        const double a = pairing_value(values[row]), b = pairing_value(values[row + 1]);
        const bool differs[ASPECT_COUNT] = {
            [IN_VALUE] = a != b || stands_for_many(column, values[row]),
            [IN_BEING_MISSING] = isinf(a) != isinf(b),
            [IN_BEING_ZERO] = column->kind != COLUMN_CATEGORY && (a == 0) != (b == 0)};
        for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
            if (!differs[aspect]) continue;
            if (!profile->changes[aspect])
                TRY(POOL_ALLOC(pool, &profile->changes[aspect], divide_up(rows, WORD_BITS)));
            profile->changes[aspect][row / WORD_BITS] |= 1ULL << row % WORD_BITS;
        }
    }
    return OK;
}

static Status make_profiles(Pool *pool, const Comparing *comparing) {
    const RuleSearch *search = comparing->search;
    const Rows probe = search->probe;
    double *values;
    TRY(POOL_ALLOC(pool, &values, probe.count));
    for (size_t i = 0; i < probe.width; i++) {
        if (!column_is_learned(&search->columns[i])) continue;
        for (size_t row = 0; row < probe.count; row++)
            values[row] = row_at(probe, row)[i];
        TRY(list_states(pool, &comparing->profiles[i], &search->columns[i], values, probe.count));
        TRY(mark_changes(pool, &comparing->profiles[i], &search->columns[i], values, probe.count));
    }
    return OK;
}

static bool can_lead(const Comparing *comparing, size_t column) {
    return comparing->profiles[column].state_count &&
           column_is_choice(&comparing->search->columns[column]);
}

static Telltale telltale_of(const uint64_t *changes, size_t words) {
    if (!changes) return (Telltale){UINT64_MAX, 0};
    size_t best = 0;
    for (size_t word = 1; word < words; word++)
        if (__builtin_popcountll(changes[word]) > __builtin_popcountll(changes[best])) best = word;
    return (Telltale){changes[best], best};
}

static Status pack_changes(Pool *pool, Comparing *comparing) {
    const size_t width = comparing->search->all.width, words = comparing->words;
    TRY(POOL_ALLOC(pool, &comparing->leading_changes, words * width));
    TRY(POOL_ALLOC(pool, &comparing->telltales, width));
    for (size_t i = 0; i < width; i++) {
        const Profile *profile = &comparing->profiles[i];
        for (size_t word = 0; word < words && can_lead(comparing, i); word++)
            comparing->leading_changes[word * width + i] = profile->changes[IN_VALUE][word];
        for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
            comparing->telltales[i][aspect] = telltale_of(profile->changes[aspect], words);
    }
    return OK;
}

static bool passes_sieve(const Comparing *comparing, size_t leader, size_t column) {
    const uint64_t *leading = comparing->leading_changes + leader;
    const size_t width = comparing->search->all.width;
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        const Telltale telltale = comparing->telltales[column][aspect];
        if ((telltale.bits & ~leading[telltale.word * width]) == 0) return true;
    }
    return false;
}

static bool may_decide(const Comparing *comparing, size_t leader, size_t column, Aspect aspect) {
    const uint64_t *leading = comparing->profiles[leader].changes[IN_VALUE];
    const uint64_t *following = comparing->profiles[column].changes[aspect];
    if (!following) return false;
    for (size_t word = 0; word < comparing->words; word++)
        if (following[word] & ~leading[word]) return false;
    return true;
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
        if (rule->pairing_count == MOST_STATES) return false;
        memmove(rule->pairings + at + 1, rule->pairings + at,
                (rule->pairing_count++ - at) * sizeof found);
        rule->pairings[at] = found;
    }
    return true;
}

static Status try_deciding(bool *decides, const Comparing *comparing, size_t leader,
                           size_t column) {
    const RuleSearch *search = comparing->search;
    Profile *profile = &comparing->profiles[column];
    Rule rule = {RULE_DECIDES, column, .leader = leader, .pairings = comparing->pairings};
    const Column *leading = &search->columns[leader];
    double evidence = 0;
    *decides = profile->leaders < MOST_LEADERS &&
               collect_decided(&rule, &evidence, leading, witnesses(search, leader, column)) &&
               evidence >= search->convincing &&
               collect_decided(&rule, &evidence, leading, search->all);
    if (!*decides) return OK;
    profile->leaders++;
    return rules_add(search, rule);
}

// How often each state of the leader goes with each of the column.
typedef struct {
    const double *cells; // [leading_count x count]
    size_t leading_count, count;
    double of_leading[MOST_STATES], of_state[MOST_STATES], rows;
} CrossTable;

static double cell_at(const CrossTable *table, size_t leading, size_t state) {
    return table->cells[leading * table->count + state];
}

static void cross(CrossTable *table, const Comparing *comparing, const Rule *rule) {
    const Profile *leading = &comparing->profiles[rule->leader];
    const Profile *following = &comparing->profiles[rule->column];
    const size_t rows = witnesses(comparing->search, rule->leader, rule->column).count;
    table->cells = comparing->cells;
    table->leading_count = leading->state_count;
    table->count = following->state_count;
    table->rows = (double)rows;
    memset(comparing->cells, 0, table->leading_count * table->count * sizeof *table->cells);
    memset(table->of_leading, 0, table->leading_count * sizeof *table->of_leading);
    memset(table->of_state, 0, table->count * sizeof *table->of_state);
    for (size_t row = 0; row < rows; row++)
        comparing->cells[leading->of_row[row] * table->count + following->of_row[row]]++;
    for (size_t i = 0; i < table->leading_count; i++)
        for (size_t j = 0; j < table->count; j++) {
            table->of_leading[i] += cell_at(table, i, j);
            table->of_state[j] += cell_at(table, i, j);
        }
}

// Minus the logarithm of the chance that two unrelated sets of rows have none in common, at least.
// It is capped by the smaller set: a handful of rows that agree show a habit, but not yet a rule.
static double apart_evidence(const CrossTable *table, double a, double b) {
    if (a == 0 || b == 0) return 0;
    return fmin(a, b) * fmin(1, -log1p(-fmax(a, b) / table->rows));
}

// Whether the leader says exactly where the column has the state. Leading values that are too rare
// to show that by themselves show it together.
static bool decides_state(const CrossTable *table, size_t state, double convincing) {
    const double share = table->of_state[state] / table->rows;
    double evidence = 0;
    for (size_t i = 0; i < table->leading_count; i++) {
        const double rows = table->of_leading[i], cell = cell_at(table, i, state);
        if (cell > 0 && cell < rows) return false;
        if (rows > 0) evidence += (rows - 1) * (cell > 0 ? 1 - share : share);
    }
    return evidence >= convincing;
}

static void list_absent(Rule *rule, const Comparing *comparing, const CrossTable *table) {
    const RuleSearch *search = comparing->search;
    const double *leading = comparing->profiles[rule->leader].states;
    const double *states = comparing->profiles[rule->column].states;
    const bool is_number = search->columns[rule->column].kind != COLUMN_CATEGORY;
    bool is_decided[MOST_STATES];
    for (size_t j = 0; j < table->count; j++)
        is_decided[j] = (isinf(states[j]) || (is_number && states[j] == 0)) &&
                        decides_state(table, j, search->convincing);
    for (size_t i = 0; i < table->leading_count; i++) {
        const double rows = table->of_leading[i];
        bool has_one_state = false;
        for (size_t j = 0; j < table->count && rows > 0; j++)
            if (cell_at(table, i, j) == rows)
                has_one_state = is_decided[j] ||
                                apart_evidence(table, rows, table->rows - table->of_state[j]) >=
                                    search->convincing;
        for (size_t j = 0; j < table->count && rule->pairing_count < MOST_PAIRINGS; j++)
            if (cell_at(table, i, j) == 0 &&
                (has_one_state || is_decided[j] ||
                 apart_evidence(table, rows, table->of_state[j]) >= search->convincing))
                rule->pairings[rule->pairing_count++] = (Pairing){leading[i], states[j]};
    }
}

static void strike_out_seen(Rule *rule, const RuleSearch *search) {
    for (size_t i = 0; i < search->all.count && rule->pairing_count; i++) {
        const double *row = row_at(search->all, i);
        if (!rule_is_broken(rule, search->columns, row)) continue;
        const Pairing seen = {rule_leading(rule, row),
                              pairing_state(&search->columns[rule->column], row[rule->column])};
        const size_t at = rule_find_pairing(rule, seen);
        memmove(rule->pairings + at, rule->pairings + at + 1,
                (--rule->pairing_count - at) * sizeof seen);
    }
}

// Categories lead numbers, and numbers with few values lead those with many.
static bool leads_better(const Column *a, const Column *b) {
    if (a->kind == COLUMN_CATEGORY || b->kind == COLUMN_CATEGORY) return b->kind != COLUMN_CATEGORY;
    return column_is_choice(a) && !column_is_choice(b);
}

static Status try_excluding(const Comparing *comparing, size_t first, size_t second) {
    const RuleSearch *search = comparing->search;
    Profile *earlier = &comparing->profiles[first], *later = &comparing->profiles[second];
    const size_t cells = earlier->state_count * later->state_count;
    if (!cells || cells > MOST_CELLS || earlier->is_twin || later->is_twin ||
        later->exclusions == MOST_EXCLUSIONS)
        return OK;
    const bool is_swapped = leads_better(&search->columns[second], &search->columns[first]);
    Rule rule = {RULE_EXCLUDES, is_swapped ? first : second, .leader = is_swapped ? second : first,
                 .pairings = comparing->pairings};
    rule.leads_by_state = !column_is_choice(&search->columns[rule.leader]);
    CrossTable table;
    cross(&table, comparing, &rule);
    list_absent(&rule, comparing, &table);
    strike_out_seen(&rule, search);
    if (!rule.pairing_count) return OK;
    later->exclusions++;
    later->is_twin =
        table.count == table.leading_count && rule.pairing_count == cells - table.count;
    return rules_add(search, rule);
}

// `is_worth_crossing` becomes true if the leader may say where the column is missing or zero.
static Status try_leading(bool *decides, bool *is_worth_crossing, const Comparing *comparing,
                          size_t leader, size_t column) {
    if (!can_lead(comparing, leader)) return OK;
    if (may_decide(comparing, leader, column, IN_VALUE))
        TRY(try_deciding(decides, comparing, leader, column));
    *is_worth_crossing = *is_worth_crossing ||
                         may_decide(comparing, leader, column, IN_BEING_MISSING) ||
                         may_decide(comparing, leader, column, IN_BEING_ZERO);
    return OK;
}

static Status compare(const Comparing *comparing, size_t first, size_t second) {
    const RuleSearch *search = comparing->search;
    // What holds of a twin has been said of the column that it repeats.
    if (comparing->profiles[first].is_twin && comparing->profiles[second].is_twin) return OK;
    const size_t group = search->notes[first].flag_group;
    if (group && group == search->notes[second].flag_group) return OK;
    bool forwards = false, backwards = false, is_worth_crossing = second - first <= search->reach;
    TRY(try_leading(&forwards, &is_worth_crossing, comparing, first, second));
    TRY(try_leading(&backwards, &is_worth_crossing, comparing, second, first));
    if (forwards && backwards) comparing->profiles[second].is_twin = true;
    if (forwards || backwards || !is_worth_crossing) return OK;
    return try_excluding(comparing, first, second);
}

Status find_pairing_rules(const RuleSearch *search) {
    SCOPED_POOL(scratch);
    const size_t width = search->all.width;
    Comparing comparing = {search, .words = divide_up(search->probe.count, WORD_BITS)};
    TRY(POOL_ALLOC(&scratch, &comparing.profiles, width));
    TRY(POOL_ALLOC(&scratch, &comparing.pairings, MOST_PAIRINGS));
    TRY(POOL_ALLOC(&scratch, &comparing.cells, MOST_CELLS));
    TRY(make_profiles(&scratch, &comparing));
    TRY(pack_changes(&scratch, &comparing));
    for (size_t second = 0; second < width; second++)
        for (size_t first = second; first-- > 0;)
            if (second - first <= search->reach || passes_sieve(&comparing, first, second) ||
                passes_sieve(&comparing, second, first))
                TRY(compare(&comparing, first, second));
    return OK;
}
