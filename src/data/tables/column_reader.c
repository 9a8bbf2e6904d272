#include "data/tables/column_reader.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "data/tables/century.h"
#include "data/tables/header_meaning.h"
#include "data/tables/identifiers.h"
#include "data/values/cell_signs.h"
#include "data/values/names.h"
#include "data/values/short_number.h"

enum {
    AS_NUMBER,
    AS_NUMBER_WITH_OTHER_POINT,
    AS_YEAR_FIRST, // these three are in the order of DateOrder
    AS_DAY_FIRST,
    AS_MONTH_FIRST,
    AS_TIME,
    AS_CATEGORY,
    AS_KEY, // a number that tells only which cells are equal
    AS_NOTHING,
};

enum { MANY_NUMBERS = 12 }; // with more distinct ones, text among them is taken for a mistake

enum { FEW_LABELS = 18 }; // bits of 64, which about 20 hashes set

static bool keeps_labels(const Request *request, int choice, const char *name) {
    const Condition *known = request->labels_of;
    if (!request->is_labels || choice != CHOICE_INFER) return false;
    return !known || names_find(known->names + condition_first_number(known), known->numbers,
                                name) == known->numbers;
}

void column_reader_start(ColumnReader *reader, Pool *pool, Column *column, int choice,
                         const Request *request, char point) {
    // The first reading to try for each choice, and the last.
    static const int readings[][2] = {
        [COLUMN_REAL] = {AS_NUMBER, AS_NUMBER_WITH_OTHER_POINT},
        [COLUMN_INTEGER] = {AS_NUMBER, AS_NUMBER_WITH_OTHER_POINT},
        [COLUMN_DATE] = {AS_YEAR_FIRST, AS_MONTH_FIRST},
        [COLUMN_TIME] = {AS_TIME, AS_TIME},
        [COLUMN_CATEGORY] = {AS_CATEGORY, AS_CATEGORY},
        [COLUMN_IDENTIFIER] = {AS_KEY, AS_KEY},
        [COLUMN_TEXT] = {AS_NOTHING, AS_NOTHING},
        [CHOICE_DAY_FIRST] = {AS_DAY_FIRST, AS_DAY_FIRST},
        [CHOICE_MONTH_FIRST] = {AS_MONTH_FIRST, AS_MONTH_FIRST},
        [CHOICE_DROP] = {AS_NOTHING, AS_NOTHING},
        [CHOICE_UNWANTED] = {AS_NUMBER, AS_CATEGORY},
        [CHOICE_INFER] = {AS_NUMBER, AS_CATEGORY},
    };
    const Column *known = column_known(request, column->name);
    const char *own = request->options->missing;
    if (!own && known) own = known->missing_text;
    CellNumber number;
    const bool own_is_number = own && cell_to_number(&number, own, '.');
    const int read_as = column_choice_reads_keys(choice, column->name) ? COLUMN_IDENTIFIER : choice;
    *reader = (ColumnReader){.pool = pool,
                             .column = column,
                             .choice = choice,
                             .own_missing = own,
                             .known_missing = known ? known->missing_text : NULL,
                             .own_missing_value = own_is_number ? number.value : NAN,
                             .point = point,
                             .known = known,
                             .keeps_labels = keeps_labels(request, choice, column->name),
                             .first_year = POSIX_FIRST_YEAR,
                             .reading = readings[read_as][0],
                             .last_reading = readings[read_as][1]};
    if (choice == COLUMN_TIME) reader->expected_time = FORM_COMPACT_TIME;
    if (known && known->first_year) reader->first_year = known->first_year;
    if (known && known->form == FORM_MINUTES_SECONDS) reader->expected_time = known->form;
}

void column_reader_rewind(ColumnReader *reader) {
    *reader->column = (Column){reader->column->name, .decimals = -FULL_PRECISION, .condition = -1};
    reader->must_repeat = reader->has_values = reader->order_is_proven = false;
    reader->seen = (Seen){0};
}

static char point_of(const ColumnReader *reader) {
    const char other_point = reader->point == ',' ? '.' : ',';
    return reader->reading == AS_NUMBER ? reader->point : other_point;
}

static void note_precision(Column *column, const CellNumber *number) {
    if (number->decimals > column->decimals && number->value != 0)
        column->decimals = number->decimals;
    if (number->digits > column->digits) column->digits = number->digits;
}

// False where worded amounts are taken as labels.
static bool note_worded(ColumnReader *reader, const char *text) {
    reader->seen.worded_values |= 1ull << (uint64_t)-dictionary_key(text, strlen(text)) % 64;
    return !reader->keeps_labels;
}

static bool read_number(ColumnReader *reader, double *value, const char *text) {
    Column *column = reader->column;
    CellNumber number;
    if (!cell_to_number(&number, text, point_of(reader))) {
        if (reader->choice == CHOICE_INFER || !cell_is_code(text)) return false;
        number = (CellNumber){strtod(text, NULL),
                              .digits = (int)min_size(strlen(text), DBL_DECIMAL_DIG)};
    }
    if (number.prefix || number.suffix) {
        if (cell_has_unit(&number) && !note_worded(reader, text)) return false;
        if (!column->prefix && !column->suffix) {
            column->prefix = number.prefix;
            column->suffix = number.suffix;
        }
        // One sign may stand on either side, but amounts in two units cannot be compared.
        if (!signs_agree(column->prefix ? column->prefix : column->suffix,
                         number.prefix ? number.prefix : number.suffix))
            return false;
    }
    *value = number.value;
    if (number.value != reader->own_missing_value) note_precision(column, &number);
    return isfinite(number.value);
}

static bool read_date(ColumnReader *reader, double *value, const char *text) {
    CellMoment date;
    double other;
    if (!cell_read_date(&date, text, reader->reading - AS_YEAR_FIRST, reader->first_year))
        return false;
    if (reader->keeps_labels && date.form != FORM_FULL) return false;
    *value = date.seconds;
    reader->seen.forms |= 1u << date.form;
    if (date.short_year >= 0)
        reader->seen.short_years[date.short_year / 64] |= 1ull << date.short_year % 64;
    // Dates with dots have the day first everywhere that they are written.
    if (reader->reading == AS_DAY_FIRST && !reader->order_is_proven)
        reader->order_is_proven =
            !cell_to_date(&other, text, MONTH_FIRST) || text[strspn(text, "0123456789")] == '.';
    return true;
}

static bool read_time(ColumnReader *reader, double *value, const char *text) {
    CellMoment time;
    if (reader->keeps_labels || !cell_read_time(&time, text, reader->expected_time)) return false;
    *value = time.seconds;
    reader->seen.forms |= 1u << time.form;
    reader->seen.passes_a_day |= time.form == FORM_HOURS_MINUTES && time.seconds > DAY_SECONDS;
    return !time.is_worded || note_worded(reader, text);
}

static bool read_value(ColumnReader *reader, double *value, const char *text) {
    if (reader->reading < AS_YEAR_FIRST) return read_number(reader, value, text);
    return reader->reading < AS_TIME ? read_date(reader, value, text)
                                     : read_time(reader, value, text);
}

static ColumnKind kind_of_values(const ColumnReader *reader) {
    if (reader->reading < AS_YEAR_FIRST) return COLUMN_REAL;
    return reader->reading < AS_TIME ? COLUMN_DATE : COLUMN_TIME;
}

static Status add_category(ColumnReader *reader, double *value, const char *text, size_t length) {
    const size_t guard = cell_guard_length(text);
    text += guard;
    length -= guard;
    if (reader->dictionary && dictionary_find(reader->dictionary, value, text, length)) return OK;
    if (reader->is_copy) return FAIL("a new category");
    if (!reader->dictionary) TRY(dictionary_create(reader->pool, &reader->dictionary));
    return dictionary_add(reader->dictionary, value, text, length);
}

static Status add_missing(ColumnReader *reader, double *value, const char *text) {
    *value = NAN;
    if (reader->column->missing_text) return OK;
    if (reader->is_copy) return FAIL("a first missing value");
    return pool_format(reader->pool, &reader->column->missing_text, "%s", text);
}

// Long texts are no spelling of a missing value, which spares most identifiers the comparisons.
static bool is_missing_key(const ColumnReader *reader, const char *text) {
    if (reader->own_missing && strcmp(text, reader->own_missing) == 0) return true;
    return !isdigit((unsigned char)*text) && strnlen(text, sizeof "missing") < sizeof "missing" &&
           cell_is_missing(text);
}

Status column_reader_add(ColumnReader *reader, double *value, const char *text, size_t length,
                         size_t line) {
    while (reader->reading < AS_CATEGORY) {
        const bool is_read = read_value(reader, value, text);
        if (is_read && *value != reader->own_missing_value) {
            reader->has_values = true;
            return OK;
        }
        const bool is_own = reader->own_missing && strcmp(text, reader->own_missing) == 0;
        if (is_read || is_own || cell_is_missing(text)) return add_missing(reader, value, text);
        if (reader->reading == reader->last_reading)
            return FAIL(
                "line %zu: '%.40s' in column '%s' is not a %s", line, text, reader->column->name,
                reader->reading < AS_YEAR_FIRST ? "number"
                                                : column_kind_names[kind_of_values(reader)]);
        if (line > reader->stray_line) {
            snprintf(reader->stray, sizeof reader->stray, "%s", text);
            reader->stray_line = line;
        }
        reader->has_codes |= cell_is_code(text);
        reader->must_repeat |= reader->has_values || reader->column->missing_text;
        reader->reading++;
    }
    if (reader->reading == AS_CATEGORY) return add_category(reader, value, text, length);
    *value = reader->reading == AS_KEY && !is_missing_key(reader, text)
                 ? dictionary_key(text, length)
                 : NAN;
    return OK;
}

Status column_readers_add(ColumnReader *readers, double *row, const Record *record) {
    for (size_t i = 0; i < record->count; i++) {
        ColumnReader *reader = &readers[i];
        const Field field = record->fields[i];
        CellNumber number;
        if (reader->reading >= AS_YEAR_FIRST || !isnan(reader->own_missing_value) ||
            !cell_to_short_number(&number, field.text, field.length, point_of(reader))) {
            TRY(column_reader_add(reader, &row[i], field.text, field.length, record->line));
            continue;
        }
        row[i] = number.value;
        reader->has_values = true;
        note_precision(reader->column, &number);
    }
    return OK;
}

void column_reader_copy(ColumnReader *copy, Column *column, const ColumnReader *reader) {
    *column = *reader->column;
    *copy = *reader;
    copy->column = column;
    copy->is_copy = true;
}

static bool have_seen_alike(Seen a, Seen b) {
    return a.forms == b.forms && a.short_years[0] == b.short_years[0] &&
           a.short_years[1] == b.short_years[1] && a.worded_values == b.worded_values &&
           a.passes_a_day == b.passes_a_day;
}

bool column_reader_agrees(const ColumnReader *copy, const ColumnReader *reader) {
    const Column *theirs = copy->column, *own = reader->column;
    return copy->reading == reader->reading && copy->has_values == reader->has_values &&
           copy->order_is_proven == reader->order_is_proven && theirs->decimals <= own->decimals &&
           theirs->digits <= own->digits && theirs->prefix == own->prefix &&
           theirs->suffix == own->suffix && have_seen_alike(copy->seen, reader->seen);
}

static bool has_short_years(const ColumnReader *reader) {
    return reader->seen.short_years[0] || reader->seen.short_years[1];
}

// 45:10 is in minutes beside 1:03:45, and so is 3:45 beside 3:45.2.
static bool has_minutes_read_as_hours(Seen seen) {
    if (!(seen.forms & 1u << FORM_HOURS_MINUTES)) return false;
    return (seen.forms & 1u << FORM_MINUTES_SECONDS) ||
           ((seen.forms & 1u << FORM_FULL) && seen.passes_a_day);
}

bool column_reader_must_repeat(ColumnReader *reader) {
    if (reader->must_repeat || reader->reading >= AS_CATEGORY) return reader->must_repeat;
    // A few worded amounts, such as 1 day and 2 days, are labels and keep their spelling.
    const int worded = __builtin_popcountll(reader->seen.worded_values);
    if (worded && worded <= FEW_LABELS && reader->last_reading == AS_CATEGORY) {
        reader->reading = AS_CATEGORY;
        reader->has_codes = true;
        return true;
    }
    if (reader->expected_time != FORM_MINUTES_SECONDS && has_minutes_read_as_hours(reader->seen)) {
        reader->expected_time = FORM_MINUTES_SECONDS;
        return true;
    }
    if (!has_short_years(reader) || (reader->known && reader->known->first_year)) return false;
    const int before = reader->first_year;
    reader->first_year = century_first_year(reader->seen.short_years, reader->column->name);
    return !centuries_agree(reader->seen.short_years, before, reader->first_year);
}

// A column of several forms is written in full, but for the hours that some races last.
static MomentForm form_of(Seen seen) {
    if (seen.forms & 1u << FORM_MINUTES_SECONDS) return FORM_MINUTES_SECONDS;
    return __builtin_popcountll(seen.forms) == 1 ? __builtin_ctzll(seen.forms) : FORM_FULL;
}

static const char *find_text(const Dictionary *dictionary, const char *text) {
    for (size_t i = 0; text && i < dictionary_count(dictionary); i++)
        if (strcasecmp(dictionary_text(dictionary, i), text) == 0)
            return dictionary_text(dictionary, i);
    return NULL;
}

// Only one spelling is taken as missing: beside empty cells, NA is more likely Namibia.
static const char *find_missing_text(const ColumnReader *reader) {
    const char *found = find_text(reader->dictionary, reader->known_missing);
    if (!found) found = find_text(reader->dictionary, reader->own_missing);
    for (size_t i = 0; !found && i < MISSING_SPELLINGS_OF_TEXT; i++)
        found = find_text(reader->dictionary, missing_spellings[i]);
    return found;
}

// Text among many numbers is a slip, unless the numbers are such as telephone numbers.
static Status refuse_stray_text(const ColumnReader *reader, const char *const *texts,
                                size_t count) {
    enum { NUMBER_PERCENT = 80, MOST_WORDED_LABELS = 40 };
    const char *name = reader->column->name;
    size_t numbers = 0;
    for (size_t i = 0; i < count; i++) {
        const CellSort sort = cell_sort(texts[i]);
        if (sort == CELL_WORDED_AMOUNT ? count > MOST_WORDED_LABELS : sort != CELL_TEXT) numbers++;
    }
    if (reader->has_codes || numbers <= MANY_NUMBERS || 100 * numbers < NUMBER_PERCENT * count ||
        (header_is_about_people(header_meaning(name)) && identifiers_in_texts(name, texts, count)))
        return OK;
    return FAIL("line %zu: '%s' is not like the numbers or dates in the rest of column '%s'; "
                "correct it, declare it with --missing, or use --columns '%s=category' "
                "(or identifier)",
                reader->stray_line, reader->stray, name, name);
}

// With too many texts for categories, the column keeps the first of them to be judged by, and its
// values serve as keys.
static void keep_as_text(ColumnReader *reader, double *values, size_t rows, size_t stride) {
    Column *column = reader->column;
    column->kind = COLUMN_TEXT;
    double missing;
    if (!column->missing_text ||
        !dictionary_find(reader->dictionary, &missing, column->missing_text,
                         strlen(column->missing_text)))
        return;
    for (size_t row = 0; row < rows; row++)
        if (values[row * stride] == missing) values[row * stride] = NAN;
}

static Status finish_text(ColumnReader *reader, double *values, size_t rows, size_t stride) {
    Column *column = reader->column;
    const size_t distinct = dictionary_count(reader->dictionary);
    TRY(dictionary_compose(reader->dictionary, reader->known));
    column->missing_text = find_missing_text(reader);
    if (reader->choice != COLUMN_CATEGORY) {
        TRY(POOL_ALLOC(reader->pool, &column->categories, distinct));
        for (size_t i = 0; i < distinct; i++)
            column->categories[i] = dictionary_text(reader->dictionary, i);
        column->category_count = distinct;
        TRY(refuse_stray_text(reader, column->categories, distinct));
        if (distinct > (column->missing_text ? MAX_CATEGORIES + 1 : MAX_CATEGORIES)) {
            keep_as_text(reader, values, rows, stride);
            return OK;
        }
    }
    return dictionary_finish(reader->pool, column, reader->dictionary, values, rows, stride);
}

Status column_reader_finish(ColumnReader *reader, double *values, size_t rows, size_t stride) {
    Column *column = reader->column;
    if (reader->reading == AS_CATEGORY) return finish_text(reader, values, rows, stride);
    if (reader->reading == AS_DAY_FIRST && !reader->order_is_proven &&
        reader->choice != CHOICE_DAY_FIRST)
        return FAIL_USAGE("the dates in column '%s' could have the day or the month first; say "
                          "which with --columns '%s=dmy' or mdy",
                          column->name, column->name);
    column->kind = kind_of_values(reader);
    column->form = form_of(reader->seen);
    if (has_short_years(reader)) column->first_year = reader->first_year;
    return OK;
}
