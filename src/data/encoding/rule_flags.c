// Finds runs of flags of which no row has more than one set, such as a category in one-hot columns.
#include <stdint.h>
#include <string.h>

#include "data/encoding/rule_finders.h"

enum { WORD_BITS = 64 };

typedef struct {
    size_t column, set_count;
    uint64_t *rows; // a bit for each row of the table
    bool is_grouped;
} Flag;

typedef struct {
    const RuleSearch *search;
    Flag *all;
    size_t count, words;
    uint64_t *taken; // [words], the rows in which a flag of the run is set
    RuleTerm *terms; // room for every flag
} Flags;

static bool is_flag(const RuleSearch *search, size_t column) {
    for (size_t i = 0; i < search->all.count; i++) {
        const double value = row_at(search->all, i)[column];
        if (value != 0 && value != 1) return false;
    }
    return true;
}

static Status list_flags(Pool *pool, Flags *flags) {
    const Rows rows = flags->search->all;
    for (size_t column = 0; column < rows.width; column++) {
        if (!is_flag(flags->search, column)) continue;
        Flag *flag = &flags->all[flags->count++];
        flag->column = column;
        TRY(POOL_ALLOC(pool, &flag->rows, flags->words));
    }
    for (size_t i = 0; i < rows.count; i++)
        for (Flag *flag = flags->all; flag < flags->all + flags->count; flag++) {
            if (!flag_is_set(row_at(rows, i)[flag->column])) continue;
            flag->rows[i / WORD_BITS] |= 1ULL << i % WORD_BITS;
            flag->set_count++;
        }
    return OK;
}

static bool are_spelled_alike(const Column *a, const Column *b) {
    if (a->category_count != b->category_count) return false;
    for (size_t i = 0; i < a->category_count; i++)
        if (strcmp(a->categories[i], b->categories[i]) != 0) return false;
    return true;
}

static bool can_join(const Flags *flags, const Flag *first, const Flag *flag) {
    const Column *columns = flags->search->columns;
    if (flag->is_grouped || !are_spelled_alike(&columns[first->column], &columns[flag->column]))
        return false;
    for (size_t word = 0; word < flags->words; word++)
        if (flags->taken[word] & flag->rows[word]) return false;
    return true;
}

// Takes flags from `first` on until two are set in one row.
static Status try_run(Flags *flags, Flag *first, bool must_cover_all) {
    const RuleSearch *search = flags->search;
    const double rows = (double)search->all.count;
    Rule rule = {RULE_ONE_OF, first->column, flags->terms, .term_count = 0};
    double covered = 0, chance_clashes = 0;
    Flag *end = first;
    memset(flags->taken, 0, flags->words * sizeof *flags->taken);
    for (; end < flags->all + flags->count && can_join(flags, first, end); end++) {
        if (end->set_count == 0) continue;
        for (size_t word = 0; word < flags->words; word++)
            flags->taken[word] |= end->rows[word];
        chance_clashes += (double)end->set_count * covered / rows *
                          witness_share(search, first->column, end->column);
        covered += (double)end->set_count;
        rule.terms[rule.term_count++] = (RuleTerm){end->column, 1};
    }
    if (chance_clashes < search->convincing || (must_cover_all && covered < rows)) return OK;
    rule.column = rule.terms->column;
    rule.constant = covered == rows ? 1 : 0;
    for (Flag *flag = first; flag < end; flag++)
        flag->is_grouped = true;
    for (size_t i = 0; i < rule.term_count; i++)
        search->notes[rule.terms[i].column].flag_group = search->rules->count + 1;
    search->notes[rule.terms[rule.term_count - 1].column].is_a_sum = covered == rows;
    return rules_add(search, rule);
}

Status find_flag_rules(const RuleSearch *search) {
    SCOPED_POOL(scratch);
    Flags flags = {search, .words = divide_up(search->all.count, WORD_BITS)};
    TRY(POOL_ALLOC(&scratch, &flags.all, search->all.width));
    TRY(POOL_ALLOC(&scratch, &flags.terms, search->all.width));
    TRY(POOL_ALLOC(&scratch, &flags.taken, flags.words));
    TRY(list_flags(&scratch, &flags));
    // Whole groups go first, since a rare flag beside one may avoid some of its flags by luck.
    for (size_t i = 0; i < flags.count; i++)
        TRY(try_run(&flags, &flags.all[i], true));
    for (size_t i = 0; i < flags.count; i++)
        TRY(try_run(&flags, &flags.all[i], false));
    return OK;
}
