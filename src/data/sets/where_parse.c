// Names and values may hold commas and signs, as the category "<=50K" does. So a test starts only
// where a column's name is followed by a sign, and its value runs on to the start of the next.
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "data/sets/where.h"
#include "data/values/cell.h"
#include "data/values/names.h"

// The longer spellings come first.
static const struct {
    const char *sign;
    Relation relation;
} signs[] = {{"==", EQUAL}, {"!=", UNEQUAL}, {"<=", AT_MOST}, {">=", AT_LEAST},
             {"=", EQUAL},  {"<", BELOW},    {">", ABOVE}};

static const char *const joints[] = {",", ";", "&&", "&", " and "};
static const char sign_letters[] = "=!<>", blanks[] = " \t";

typedef struct {
    Pool *pool;
    const Codec *codec;
    const char **names; // of the columns
} Parser;

// The start of a test.
typedef struct {
    size_t column;
    Relation relation;
    const char *sign, *value; // in the text; NULL if no test starts here
} Head;

// A copy of start..end without the blanks or quotes around it.
static Status copy_bare(Pool *pool, const char **bare, const char *start, const char *end) {
    while (start < end && strchr(blanks, *start))
        start++;
    while (end > start && strchr(blanks, end[-1]))
        end--;
    if (end - start >= 2 && strchr("'\"", *start) && end[-1] == *start) {
        start++;
        end--;
    }
    return pool_format(pool, bare, "%.*s", (int)(end - start), start);
}

// Takes the longest name that fits.
static Status find_head(Head *head, const Parser *parser, const char *text) {
    SCOPED_POOL(scratch);
    *head = (Head){0};
    for (const char *at = text; (at = strpbrk(at, sign_letters)); at++) {
        size_t sign = 0;
        while (sign < COUNT_OF(signs) &&
               strncmp(at, signs[sign].sign, strlen(signs[sign].sign)) != 0)
            sign++;
        if (sign == COUNT_OF(signs)) continue;
        const char *name;
        TRY(copy_bare(&scratch, &name, text, at));
        const size_t column = names_find(parser->names, parser->codec->value_count, name);
        if (column < parser->codec->value_count)
            *head = (Head){column, signs[sign].relation, at, at + strlen(signs[sign].sign)};
    }
    return OK;
}

static Status refuse_head(const Parser *parser, const char *text) {
    const char *sign = strpbrk(text, "=<>"), *name;
    if (!sign) return FAIL_USAGE("a test is COLUMN=VALUE, or has !=, <, <=, > or >= in it");
    if (sign > text && sign[-1] == '!') sign--;
    TRY(copy_bare(parser->pool, &name, text, sign));
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < parser->codec->value_count; i++)
        suggestion_consider(&suggestion, parser->names[i]);
    if (suggestion.nearest)
        return FAIL_USAGE("there is no column '%s'; did you mean '%s'?", name, suggestion.nearest);
    return FAIL_USAGE("there is no column '%s'; wgan_dist info lists the columns", name);
}

// The length of the joint that starts here, or 0.
static size_t joint_length(const char *text) {
    for (size_t i = 0; i < COUNT_OF(joints); i++)
        if (strncasecmp(text, joints[i], strlen(joints[i])) == 0) return strlen(joints[i]);
    return 0;
}

// Finds where a value ends, and the head of the test after it if there is one.
static Status find_end(const char **end, Head *next, const Parser *parser, const char *value) {
    *next = (Head){0};
    for (*end = value; **end; ++*end) {
        if (joint_length(*end)) TRY(find_head(next, parser, *end + joint_length(*end)));
        if (next->value) break;
    }
    return OK;
}

static bool means_missing(const Column *column, const char *text) {
    return !*text || cell_is_missing(text) || strcasecmp(text, "missing") == 0 ||
           (column->missing_text && strcmp(text, column->missing_text) == 0);
}

static Status refuse_category(const Column *column, const char *text) {
    enum { MOST_LISTED = 30 };
    SCOPED_POOL(scratch);
    Suggestion suggestion = {.typed = text};
    const char *list = "";
    for (size_t i = 0; i < column->category_count; i++) {
        suggestion_consider(&suggestion, column->categories[i]);
        if (i < MOST_LISTED)
            TRY(pool_format(&scratch, &list, "%s%s%s", list, i ? ", " : "", column->categories[i]));
    }
    if (column->category_count <= MOST_LISTED)
        return FAIL_USAGE("'%s' is not one of the categories of '%s': %s", text, column->name,
                          list);
    if (suggestion.nearest)
        return FAIL_USAGE("'%s' is not one of the categories of '%s'; did you mean '%s'?", text,
                          column->name, suggestion.nearest);
    return FAIL_USAGE("'%s' is not one of the categories of '%s': %s, ...", text, column->name,
                      list);
}

static Status read_date(RowTest *test, const Column *column, const char *text) {
    if (!cell_to_date(&test->low, text, YEAR_FIRST)) {
        double day_first = NAN, month_first = NAN;
        const bool fits_day_first = cell_to_date(&day_first, text, DAY_FIRST);
        const bool fits_month_first = cell_to_date(&month_first, text, MONTH_FIRST);
        if (!fits_day_first && !fits_month_first)
            return FAIL_USAGE("'%s' holds dates such as 2024-03-31, which '%s' is not",
                              column->name, text);
        if (fits_day_first && fits_month_first && day_first != month_first)
            return FAIL_USAGE("'%s' may have its day or its month first; write it as 2024-03-31",
                              text);
        test->low = fits_day_first ? day_first : month_first;
    }
    const bool is_whole_day = !strchr(text, ':') && fmod(test->low, DAY_SECONDS) == 0;
    test->high = is_whole_day ? nextafter(test->low + DAY_SECONDS, -INFINITY) : test->low;
    return OK;
}

static Status read_value(RowTest *test, const Column *column, const char *text) {
    const size_t category = names_find(column->categories, column->category_count, text);
    if (category < column->category_count)
        test->low = (double)category;
    else if (means_missing(column, text))
        test->low = NAN;
    else if (column->kind == COLUMN_CATEGORY)
        return refuse_category(column, text);
    else if (column->kind == COLUMN_DATE && moment_form_has_days(column->form))
        return read_date(test, column, text);
    else if (!column_parse(&test->low, column, text))
        return FAIL_USAGE("'%s' holds %ss, which '%s' is not", column->name,
                          column_holds_moments(column) ? column_kind_names[column->kind] : "number",
                          text);
    test->high = test->low;
    return OK;
}

// What looks like a bad value may be a good one and a test of a mistyped column.
static Status blame_value(Status status, const Parser *parser, const char *text) {
    for (const char *at = text; status != OK && *at; at++)
        if (joint_length(at) && strpbrk(at, "=<>"))
            return refuse_head(parser, at + joint_length(at));
    return status;
}

static Status read_test(RowTest *test, const Parser *parser, Head head, const char *end) {
    const Column *column = &parser->codec->columns[head.column];
    const bool needs_order = head.relation != EQUAL && head.relation != UNEQUAL;
    const char *text;
    *test = (RowTest){head.column, head.relation, NAN, NAN};
    if (!column_is_learned(column))
        return FAIL_USAGE("'%s' holds identifiers or free text, which the model does not learn",
                          column->name);
    if (needs_order && column->kind == COLUMN_CATEGORY)
        return FAIL_USAGE("'%s' holds categories, which have no order; test it with = or !=, also "
                          "before a name that starts with a sign, as in '%s=%.*s'",
                          column->name, column->name, (int)(end - head.sign), head.sign);
    TRY(copy_bare(parser->pool, &text, head.value, end));
    TRY(blame_value(read_value(test, column, text), parser, text));
    if (needs_order && isnan(test->low))
        return FAIL_USAGE("nothing is above or below a missing value");
    return OK;
}

static Status read_tests(Where *where, const Parser *parser) {
    Head head, next;
    TRY(find_head(&head, parser, where->text));
    if (!head.value) return refuse_head(parser, where->text);
    for (; head.value; head = next) {
        const char *end;
        TRY(find_end(&end, &next, parser, head.value));
        TRY(read_test(&where->tests[where->count++], parser, head, end));
    }
    return OK;
}

Status where_parse(Pool *pool, Where *where, const Codec *codec, const char *text) {
    if (!codec->columns)
        return FAIL_USAGE("--where tests the columns of a table, and this model was not trained on "
                          "one; --label chooses a conditional model's class or numbers");
    SCOPED_POOL(scratch);
    Parser parser = {&scratch, codec, NULL};
    *where = (Where){.text = text};
    TRY(POOL_ALLOC(pool, &where->tests, strlen(text))); // each has a sign
    TRY(POOL_ALLOC(&scratch, &parser.names, codec->value_count));
    for (size_t i = 0; i < codec->value_count; i++)
        parser.names[i] = codec->columns[i].name;
    return status_in(read_tests(where, &parser), "--where '%s'", text);
}
