#include "data/encoding/rule_statements.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "data/encoding/column_units.h"
#include "data/values/names.h"
#include "data/values/text.h"

typedef struct {
    Pool *pool;
    const char *at;
    const Column *columns;
    Rows rows;
} Reader;

static void skip_blanks(Reader *reader) {
    reader->at += strspn(reader->at, " \t");
}

static bool is_at_end(Reader *reader) {
    skip_blanks(reader);
    return *reader->at == '\0';
}

// The length of `word` if the text goes on with it, in any case, and not in the middle of a word.
static size_t match(const Reader *reader, const char *word) {
    char start[4 * CELL_BYTES];
    const size_t length = strlen(word);
    if (!length || length >= sizeof start || length > strlen(reader->at)) return 0;
    *(char *)mempcpy(start, reader->at, length) = '\0';
    const bool goes_on =
        isalnum((unsigned char)word[length - 1]) && isalnum((unsigned char)reader->at[length]);
    return !goes_on && names_compare(start, word) == 0 ? length : 0;
}

static bool take(Reader *reader, const char *word) {
    skip_blanks(reader);
    const size_t length = match(reader, word);
    reader->at += length;
    return length > 0;
}

// Names may hold blanks and signs, so the longest one that fits counts.
typedef struct {
    size_t index, length;
} BestName;

static void consider(BestName *best, const Reader *reader, const char *name, size_t index) {
    const size_t length = match(reader, name);
    const bool is_exact = length > 0 && strncmp(reader->at, name, length) == 0;
    if (length > best->length || (length == best->length && is_exact))
        *best = (BestName){index, length};
}

static bool take_column(Reader *reader, size_t *column) {
    BestName best = {0};
    skip_blanks(reader);
    for (size_t i = 0; i < reader->rows.width; i++)
        consider(&best, reader, reader->columns[i].name, i);
    reader->at += best.length;
    *column = best.index;
    return best.length > 0;
}

static Status expected(Reader *reader, const char *what) {
    if (is_at_end(reader)) return FAIL_USAGE("it ends where %s should come", what);
    return FAIL_USAGE("'%s' does not start with %s", reader->at, what);
}

static Status read_column(Reader *reader, size_t *column) {
    if (!take_column(reader, column)) return expected(reader, "the name of a column");
    if (column_is_learned(&reader->columns[*column])) return OK;
    return FAIL_USAGE("'%s' is not learned", reader->columns[*column].name);
}

static bool take_number(Reader *reader, double *number) {
    char *end;
    *number = strtod(reader->at, &end);
    if (end == reader->at || !isfinite(*number)) return false;
    reader->at = end;
    return true;
}

// Reads "2 * name", "name" or "2" into a sum that has room for it.
static Status read_term(Reader *reader, Rule *sum, double sign) {
    double factor = 1;
    size_t column;
    Reader ahead = *reader;
    if (!take_column(&ahead, &column) && take_number(reader, &factor) && !take(reader, "*")) {
        sum->constant += sign * factor;
        return OK;
    }
    TRY(read_column(reader, &column));
    const char *name = reader->columns[column].name;
    if (!column_is_number(&reader->columns[column]))
        return FAIL_USAGE("'%s' holds no numbers or dates", name);
    for (size_t i = 0; i < sum->term_count; i++)
        if (sum->terms[i].column == column) return FAIL_USAGE("it names '%s' twice", name);
    if (factor != 0) sum->terms[sum->term_count++] = (RuleTerm){column, sign * factor};
    return OK;
}

static Status read_side(Reader *reader, Rule *sum, double sign) {
    bool is_subtracted = take(reader, "-");
    do {
        TRY(read_term(reader, sum, is_subtracted ? -sign : sign));
        is_subtracted = take(reader, "-");
    } while (is_subtracted || take(reader, "+"));
    return OK;
}

static size_t count_breaks(const Reader *reader, const Rule *rule) {
    size_t breaks = 0;
    for (size_t i = 0; i < reader->rows.count; i++)
        if (rule_is_broken(rule, reader->columns, row_at(reader->rows, i))) breaks++;
    return breaks;
}

// An equation allows for rounding if that explains most of the rows that break it.
static void choose_tolerance(const Reader *reader, Rule *rule) {
    rule->tolerance = rule_tolerance(rule, reader->columns, ROUNDING_OF_DOUBLES);
    if (rule->kind != RULE_LINEAR) return;
    Rule rounded = *rule;
    rounded.tolerance = rule_tolerance(rule, reader->columns, ROUNDING_OF_DIGITS);
    if (2 * count_breaks(reader, &rounded) < count_breaks(reader, rule)) *rule = rounded;
}

// From "0 <= or = the sum" to a rule for the first of its columns that is added.
static Status isolate_column(Rule *rule) {
    size_t term = 0;
    while (term < rule->term_count && rule->terms[term].factor < 0)
        term++;
    if (rule->term_count < 2 || term == rule->term_count)
        return FAIL_USAGE("it must compare a column with at least one other");
    const RuleTerm isolated = rule->terms[term];
    memmove(rule->terms + term, rule->terms + term + 1,
            (--rule->term_count - term) * sizeof isolated);
    rule->column = isolated.column;
    rule->constant = -rule->constant / isolated.factor + 0.0;
    for (size_t i = 0; i < rule->term_count; i++)
        rule->terms[i].factor /= -isolated.factor;
    return OK;
}

static Status read_comparison(Reader *reader, Rule *rule) {
    TRY(POOL_ALLOC(reader->pool, &rule->terms, strlen(reader->at)));
    const double left_sign = strstr(reader->at, "<=") ? -1 : 1;
    TRY(read_side(reader, rule, left_sign));
    if (take(reader, ">=") || take(reader, "<="))
        rule->kind = RULE_AT_LEAST;
    else if (take(reader, "==") || take(reader, "="))
        rule->kind = RULE_LINEAR;
    else
        return expected(reader, ">=, <=, = or 'decides'");
    TRY(read_side(reader, rule, -left_sign));
    TRY(isolate_column(rule));
    choose_tolerance(reader, rule);
    return OK;
}

static int compare_pairings(const void *a, const void *b) {
    if (pairing_comes_before(*(const Pairing *)a, *(const Pairing *)b)) return -1;
    return pairing_comes_before(*(const Pairing *)b, *(const Pairing *)a) ? 1 : 0;
}

// Each value of the leader decides for the value that it most often goes with.
static Status pair_by_majority(const Reader *reader, Rule *rule) {
    const size_t rows = reader->rows.count;
    Pairing *all;
    TRY(POOL_ALLOC(reader->pool, &all, rows));
    for (size_t i = 0; i < rows; i++) {
        const double *row = row_at(reader->rows, i);
        all[i] = (Pairing){pairing_value(row[rule->leader]), pairing_value(row[rule->column])};
    }
    qsort(all, rows, sizeof *all, compare_pairings);
    rule->pairings = all; // the winners go to the front, over rows that have been counted
    for (size_t first = 0, end = 0, most = 0; first < rows; first = end) {
        while (end < rows && !pairing_comes_before(all[first], all[end]))
            end++;
        if (first == 0 || all[first].leading != all[rule->pairing_count - 1].leading) {
            rule->pairing_count++;
            most = 0;
        }
        if (end - first > most) all[rule->pairing_count - 1] = all[first];
        most = max_size(most, end - first);
    }
    return OK;
}

static Status read_decision(Reader *reader, Rule *rule, size_t leader) {
    const char *name = reader->columns[leader].name;
    *rule = (Rule){.kind = RULE_DECIDES, .leader = leader};
    if (!column_is_choice(&reader->columns[leader]))
        return FAIL_USAGE("'%s' is no category; --columns '%s=category' makes it one", name, name);
    TRY(read_column(reader, &rule->column));
    return pair_by_majority(reader, rule);
}

static Status read_state(Reader *reader, size_t *index, double *state) {
    TRY(read_column(reader, index));
    const Column *column = &reader->columns[*index];
    if (!take(reader, "=")) return expected(reader, "=");
    BestName best = {0};
    skip_blanks(reader);
    for (size_t i = 0; i < column->category_count; i++)
        consider(&best, reader, column->categories[i], i);
    reader->at += best.length;
    *state = (double)best.index;
    if (best.length) return OK;
    *state = pairing_value(NAN);
    if (take(reader, "missing")) return OK;
    if (column_is_choice(column)) {
        if (column->kind != COLUMN_CATEGORY && take_number(reader, state)) return OK;
        return expected(reader, "a value of the column");
    }
    *state = take(reader, "0") ? STATE_ZERO : STATE_NOT_ZERO;
    if (*state == STATE_ZERO || take(reader, "nonzero")) return OK;
    return expected(reader, "0, 'nonzero' or 'missing'");
}

static Status read_exclusion(Reader *reader, Rule *rule) {
    *rule = (Rule){.kind = RULE_EXCLUDES, .pairing_count = 1};
    TRY(POOL_ALLOC(reader->pool, &rule->pairings, 1));
    TRY(read_state(reader, &rule->leader, &rule->pairings->leading));
    if (!take(reader, "and")) return expected(reader, "'and'");
    rule->leads_by_state = !column_is_choice(&reader->columns[rule->leader]);
    return read_state(reader, &rule->column, &rule->pairings->following);
}

static Status read_rule(Reader *reader, Rule *rule) {
    Reader ahead = *reader;
    size_t leader;
    if (take_column(&ahead, &leader) && take(&ahead, "decides")) {
        *reader = ahead;
        TRY(read_decision(reader, rule, leader));
    } else if (take(reader, "never")) {
        TRY(read_exclusion(reader, rule));
    } else {
        TRY(read_comparison(reader, rule));
    }
    if (!is_at_end(reader)) return FAIL_USAGE("'%s' is left over", reader->at);
    if (rule_has_leader(rule) && rule->leader == rule->column)
        return FAIL_USAGE("it needs two different columns");
    const size_t breaks = count_breaks(reader, rule);
    if (2 * breaks < reader->rows.count) return OK;
    return FAIL_USAGE("%zu of the %zu rows break it", breaks, reader->rows.count);
}

static Status read_names(Reader *reader, Rule *names) {
    TRY(POOL_ALLOC(reader->pool, &names->terms, strlen(reader->at)));
    do {
        size_t column;
        if (!take_column(reader, &column)) return expected(reader, "the name of a column");
        names->terms[names->term_count++] = (RuleTerm){column, 1};
    } while (take(reader, "and"));
    return is_at_end(reader) ? OK : expected(reader, "'and'");
}

// A column may itself be called "no of rooms".
static bool take_no(Reader *reader) {
    Reader named = *reader;
    size_t column;
    const bool is_a_name = take_column(&named, &column) && named.at > reader->at + strlen("no");
    return !is_a_name && take(reader, "no");
}

static Status read_statement(Pool *pool, RuleStatements *statements, Reader *reader) {
    Rule rule = {0};
    if (strcmp(reader->at, "none") == 0) {
        statements->drops_all = true;
        return OK;
    }
    if (take_no(reader)) {
        TRY(read_names(reader, &rule));
        return rules_append(pool, &statements->dropped, rule);
    }
    TRY(read_rule(reader, &rule));
    return rules_append(pool, &statements->added, rule);
}

Status rule_statements_read(Pool *pool, RuleStatements *statements, const char *text,
                            const Column *columns, Rows rows) {
    SCOPED_POOL(scratch);
    char **items;
    size_t count = 0;
    *statements = (RuleStatements){0};
    if (text) TRY(text_split(&scratch, &items, &count, text));
    for (size_t i = 0; i < count; i++) {
        Reader reader = {&scratch, items[i], columns, rows};
        if (is_at_end(&reader)) continue;
        TRY(status_in(read_statement(pool, statements, &reader), "--rules '%s'", items[i]));
    }
    return OK;
}

static bool names_column(const Rule *rule, size_t column) {
    for (size_t i = 0; i < rule->term_count; i++)
        if (rule->terms[i].column == column) return true;
    return rule->column == column || (rule_has_leader(rule) && rule->leader == column);
}

static bool names_all_terms(const Rule *rule, const Rule *other) {
    for (size_t i = 0; i < other->term_count; i++)
        if (!names_column(rule, other->terms[i].column)) return false;
    return true;
}

bool rule_is_dropped(const RuleStatements *statements, const Rule *rule) {
    for (size_t i = 0; i < statements->dropped.count; i++)
        if (names_all_terms(rule, &statements->dropped.all[i])) return true;
    return statements->drops_all;
}

static bool is_stated_again(const RuleStatements *statements, const Rule *found) {
    const Rules *added = &statements->added;
    for (const Rule *rule = added->all; rule < added->all + added->count; rule++) {
        if (rule->kind != found->kind || rule->term_count != found->term_count) continue;
        if (rule->kind == RULE_LINEAR && names_column(found, rule->column) &&
            names_all_terms(found, rule))
            return true;
        if (rule->kind != RULE_EXCLUDES && rule->column == found->column &&
            rule->leader == found->leader && names_all_terms(found, rule))
            return true;
    }
    return false;
}

Status rule_statements_apply(Pool *pool, Rules *rules, const RuleStatements *statements) {
    const Rules found = *rules;
    *rules = (Rules){.capacity = statements->added.count + found.count};
    TRY(POOL_ALLOC(pool, &rules->all, rules->capacity));
    for (size_t i = 0; i < statements->added.count; i++)
        rules->all[rules->count++] = statements->added.all[i];
    for (size_t i = 0; i < found.count; i++)
        if (!rule_is_dropped(statements, &found.all[i]) &&
            !is_stated_again(statements, &found.all[i]))
            rules->all[rules->count++] = found.all[i];
    return OK;
}
