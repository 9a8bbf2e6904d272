#include "report/tell_text.h"

#include <ctype.h>
#include <math.h>

#include "base/clock.h"
#include "metric/wording.h"

static const double NOTABLE_SHIFT = 0.25;  // of the real spread
static const double NOTABLE_SPREAD = 1.25; // times the real one, or that much less
static const double MOST_OF_A_GAP = 0.6;   // for one value, or missing ones, to be the whole story

Status selection_clause(Pool *pool, const char **text, const Evaluation *e, Selection selection) {
    TRY(selection_describe(pool, text, &e->model->codec->condition, selection));
    return pool_format(pool, text, "%s is %s", e->part_names[selection.part], *text);
}

Status selection_heading(Pool *pool, const char **text, const Evaluation *e, Selection selection) {
    const Condition *condition = &e->model->codec->condition;
    TRY(selection_describe(pool, text, condition, selection));
    if (condition->classes && selection.part == 0) return OK;
    return pool_format(pool, text, "%s %s", e->part_names[selection.part], *text);
}

// Enough for two figures to differ.
static int digits_to_tell(double a, double b) {
    enum { USUAL = 3, MOST = 8 };
    const double needed = 1 + ceil(log10(fmax(fabs(a), fabs(b)) / fabs(a - b)));
    return a == b ? USUAL : (int)fmin(fmax(needed, USUAL), MOST);
}

static Status spell(Pool *pool, const char **text, const Summary *summary, double value,
                    int digits) {
    char cell[CELL_BYTES];
    if (summary->notation == AS_CATEGORY || summary->notation == AS_DATE)
        return pool_format(pool, text, "%s", column_format(cell, summary->column, value));
    if (summary->notation == AS_DURATION)
        return pool_format(pool, text, "%s%s", value < 0 ? "-" : "", duration_of(fabs(value)).text);
    if (summary->notation == AS_SHARE)
        return pool_format(pool, text, "%s%%", figure_with_digits(100 * value, digits).text);
    return pool_format(pool, text, "%s", figure_with_digits(value, digits).text);
}

static Status tell_shares(Pool *pool, const char **text, const char *statement, double generated,
                          double real) {
    return pool_format(pool, text, "%s in %s of samples and %s of real data", statement,
                       percent_of(generated).text, percent_of(real).text);
}

static Status tell_of_value(Pool *pool, const char **text, const Summary *summary,
                            const Tell *tell) {
    enum { EXACT_DIGITS = 7 };
    const double generated = tell->generated.at_value, real = tell->real.at_value;
    if (summary->notation == AS_FLAG && tell->value == 0)
        return tell_shares(pool, text, summary->name, 1 - generated, 1 - real);
    if (summary->notation == AS_FLAG)
        return tell_shares(pool, text, summary->name, generated, real);
    TRY(spell(pool, text, summary, tell->value, EXACT_DIGITS));
    TRY(pool_format(pool, text, "%s is %s", summary->name, *text));
    return tell_shares(pool, text, *text, generated, real);
}

static Status tell_of_shift(Pool *pool, const char **text, const Summary *summary,
                            const Trend *trend, const Tell *tell) {
    const double shift = tell->generated.middle - tell->real.middle;
    const double real = tell->real.median;
    if (trend->is_log && summary->notation == AS_NUMBER && !summary->column &&
        tell->generated.median > 0)
        return pool_format(pool, text, "is %s times the real one",
                           figure_with_digits(exp(shift), digits_to_tell(exp(shift), 1)).text);
    const char *ours, *theirs;
    const int digits = digits_to_tell(tell->generated.median, real);
    TRY(spell(pool, &ours, summary, tell->generated.median, digits));
    TRY(spell(pool, &theirs, summary, real, digits));
    return pool_format(pool, text, "is typically %s, against %s in real data", ours, theirs);
}

static Status tell_of_spread(Pool *pool, const char **text, const Summary *summary,
                             const Trend *trend, const Tell *tell) {
    if (tell->generated.spread == 0) return pool_format(pool, text, "hardly varies");
    if (tell->real.spread > 0)
        return pool_format(pool, text, "varies %s times as much as in real data",
                           figure_with_digits(tell->generated.spread / tell->real.spread, 2).text);
    const char *amount = NULL, *constant;
    if (trend->is_log)
        TRY(pool_format(pool, &amount, "%s", percent_of(tell->generated.spread).text));
    else
        TRY(spell(pool, &amount, summary, tell->generated.spread, 2));
    TRY(spell(pool, &constant, summary, tell->real.median, 5));
    return pool_format(pool, text, "varies by %s, though real data keeps it at %s", amount,
                       constant);
}

// The logarithms of samples that are not positive would make nonsense of their spread.
static bool has_a_spread(const Tell *tell) {
    const double widest_log_spread = 10;
    return tell->generated.spread < widest_log_spread;
}

static Status tell_of_shape(Pool *pool, const char **text, const Summary *summary,
                            const Trend *trend, const Tell *tell) {
    const Portrait *real = &tell->real, *generated = &tell->generated;
    const bool is_spread_wrong = (!trend->is_log || has_a_spread(tell)) &&
                                 (generated->spread > NOTABLE_SPREAD * real->spread ||
                                  real->spread > NOTABLE_SPREAD * generated->spread);
    const bool is_shifted = fabs(generated->middle - real->middle) >
                            NOTABLE_SHIFT * fmax(real->spread, generated->spread);
    const char *shift, *spread;
    TRY(tell_of_shift(pool, &shift, summary, trend, tell));
    TRY(tell_of_spread(pool, &spread, summary, trend, tell));
    if (is_shifted && is_spread_wrong)
        return pool_format(pool, text, "%s %s, and %s", summary->name, shift, spread);
    if (is_shifted || is_spread_wrong)
        return pool_format(pool, text, "%s %s", summary->name, is_shifted ? shift : spread);
    return pool_format(pool, text, "%s has another distribution, which differs for %s of samples",
                       summary->name, percent_of(tell->gap).text);
}

static Status tell_clause(Pool *pool, const char **text, const Evaluation *e, const Tell *tell) {
    const Summary *summary = &e->yardstick.summaries.all[tell->summary];
    const Portrait *real = &tell->real, *generated = &tell->generated;
    const double missing_gap = fabs(real->missing - generated->missing);
    const double value_gap = fabs(real->at_value - generated->at_value);
    if (missing_gap > MOST_OF_A_GAP * tell->gap || isnan(real->median + generated->median)) {
        TRY(pool_format(pool, text, "%s is %s", summary->name,
                        summary->column ? "missing" : "undefined"));
        return tell_shares(pool, text, *text, generated->missing, real->missing);
    }
    const bool is_constant = real->at_value == 1;
    if (summary_is_discrete(summary) || (value_gap > MOST_OF_A_GAP * tell->gap && !is_constant))
        return tell_of_value(pool, text, summary, tell);
    return tell_of_shape(pool, text, summary, &e->yardstick.trends[tell->summary], tell);
}

Status tell_sentence(Pool *pool, const char **text, const Evaluation *e, const Tell *tell) {
    SCOPED_POOL(scratch);
    const char *clause, *where;
    TRY(tell_clause(&scratch, &clause, e, tell));
    if (!tell->is_everywhere) {
        TRY(selection_clause(&scratch, &where, e, tell->selection));
        return pool_format(pool, text, "Where %s, %s.", where, clause);
    }
    // The name of a user's column keeps its case.
    const bool starts_with_ours = e->model->codec->form.kind != DATA_TABLE;
    return pool_format(pool, text, "%c%s.", starts_with_ours ? toupper(*clause) : *clause,
                       clause + 1);
}
