#include "data/formats/csv_dialect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "data/formats/csv_records.h"
#include "data/tables/column_choice.h"
#include "data/tables/header_meaning.h"
#include "data/tables/text_look.h"
#include "data/values/cell.h"
#include "data/values/names.h"
#include "data/values/text.h"

enum { HEAD_RECORDS = 500, HEAD_FIELDS = 1 << 18 };
enum { HEADER_AUTO, HEADER_NO, HEADER_YES }; // the choices of --header

// The first records, as one delimiter cuts them.
typedef struct {
    Pool *pool;
    Record records[HEAD_RECORDS];
    size_t count, fields;
    size_t width, agreeing; // the commonest number of fields, and how many records have it
} Head;

static Status keep_record(void *context, const Record *record) {
    Head *head = context;
    if (head->fields > HEAD_FIELDS) return OK;
    size_t bytes = 0;
    for (size_t i = 0; i < record->count; i++)
        bytes += record->fields[i].length + 1;
    Field *fields;
    char *texts;
    TRY(POOL_ALLOC(head->pool, &fields, record->count));
    TRY(POOL_ALLOC(head->pool, &texts, bytes));
    for (size_t i = 0; i < record->count; i++) {
        fields[i] = (Field){texts, record->fields[i].length};
        memcpy(texts, record->fields[i].text, fields[i].length);
        texts += fields[i].length + 1;
    }
    head->records[head->count++] = (Record){fields, record->count, record->line};
    head->fields += record->count;
    return OK;
}

static bool is_comment(const Record *record) {
    return record->fields->text[0] == '#';
}

// Comments do not count, unless the records end with one.
static size_t count_of_width(const Head *head, size_t width) {
    size_t count = 0;
    for (size_t i = 0; i < head->count; i++) {
        const Record *record = &head->records[i];
        if (record->count == width && (!is_comment(record) || i + 1 == head->count)) count++;
    }
    return count;
}

static Status read_head(Pool *pool, Head *head, const char *path, char delimiter) {
    *head = (Head){.pool = pool};
    const Status status =
        csv_visit(path, delimiter, HEAD_RECORDS, (Visitor){keep_record, .context = head});
    for (size_t i = 0; i < head->count; i++) {
        const size_t width = head->records[i].count, agreeing = count_of_width(head, width);
        if (agreeing < head->agreeing || (agreeing == head->agreeing && width < head->width))
            continue;
        head->width = width;
        head->agreeing = agreeing;
    }
    return status;
}

static bool is_value(const char *text) {
    return cell_sort(text) != CELL_TEXT || cell_is_code(text);
}

static bool holds_only_numbers(const Record *record) {
    CellNumber number;
    for (size_t i = 0; i < record->count; i++)
        if (!cell_to_number(&number, record->fields[i].text, '.') &&
            !cell_is_missing(record->fields[i].text))
            return false;
    return true;
}

// Whether the fields are the words of one date, amount, name or address.
static bool is_one_cell(const Record *record) {
    char line[128] = "";
    for (size_t i = 0, used = 0; i < record->count; i++) {
        used += snprintf(line + used, sizeof line - used, i ? " %s" : "%s", record->fields[i].text);
        if (used >= sizeof line) return false;
    }
    const TextLook look = text_look(line);
    return is_value(line) || look == LOOK_ADDRESS || look == LOOK_FULL_NAME;
}

// A column of text has lines of many lengths, or a header of another.
static bool holds_codes(const Head *head) {
    enum { FEWEST_RECORDS = 3 };
    size_t records = 0, whole_cells = 0;
    bool has_digits = false;
    for (const Record *record = head->records; record < head->records + head->count; record++) {
        if (is_comment(record)) continue;
        if (record->count != head->width) return false;
        records++;
        if (is_one_cell(record)) whole_cells++;
        for (size_t i = 0; i < record->count; i++)
            has_digits |= text_count_digits(record->fields[i].text) > 0;
    }
    return records >= FEWEST_RECORDS && 4 * whole_cells < records &&
           (has_digits || head->width > 2);
}

// Text holds blanks, so they separate only numbers, codes, or labels from the image file before
// them.
static bool may_be_cut_at_blanks(const Head *head, const Request *request) {
    const Record *last = &head->records[head->count - 1];
    if (holds_only_numbers(last)) return true;
    if (request->is_labels) return cell_is_image_name(last->fields->text);
    return (!request->known || request->known->value_count > 1) && holds_codes(head);
}

// Commas come late because they are also decimal marks. A wrong delimiter may upset the quoting,
// so failures count only for the one that is chosen.
static Status choose_delimiter(Pool *pool, Head *head, char *delimiter, const char *path,
                               const Request *request) {
    size_t best = 0;
    *delimiter = ',';
    for (const char *candidate = "\t;|, "; *candidate; candidate++) {
        SCOPED_POOL(scratch);
        (void)read_head(&scratch, head, path, *candidate);
        const bool is_clearly_better = 4 * head->agreeing > 5 * best; // by over a quarter
        if (head->width < 2 || !is_clearly_better) continue;
        if (*candidate == ' ' && (best || !may_be_cut_at_blanks(head, request))) continue;
        best = head->agreeing;
        *delimiter = *candidate;
    }
    TRY(read_head(pool, head, path, *delimiter));
    return head->count ? OK : FAIL("it has no rows");
}

// What a column looks like below the record that may be the header.
typedef struct {
    size_t present, values, numbers, whole, repeats_of_first;
    bool has_repeats;
} Profile;

static Profile profile_below(const Head *head, size_t first, size_t column) {
    Profile profile = {0};
    const char *above = NULL;
    for (size_t i = first + 1; i < head->count; i++) {
        if (head->records[i].count != head->width) continue;
        const char *text = head->records[i].fields[column].text;
        if (cell_is_missing(text)) continue;
        profile.present++;
        if (is_value(text)) profile.values++;
        if (cell_sort(text) == CELL_NUMBER) profile.numbers++;
        if (!text[strspn(text, "+-0123456789")]) profile.whole++;
        if (strcmp(text, head->records[first].fields[column].text) == 0) profile.repeats_of_first++;
        profile.has_repeats |= above && strcmp(text, above) == 0;
        above = text;
    }
    return profile;
}

static bool is_numeric(Profile profile) {
    return 2 * profile.values > profile.present;
}

static bool is_digits(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

// A header may spell one of its classes in another letter case, as "pass" does above Pass and Fail.
static bool is_class(const Condition *condition, const char *text) {
    if (!condition) return false;
    const size_t found = condition_find_class(condition, text);
    return found < condition->classes && (strcmp(condition->class_names[found], text) == 0 ||
                                          names_compare(condition->names[0], text) != 0);
}

// Without this, the first person in a table of nothing but text would become its header.
static bool is_personal(const Head *head, size_t first, size_t column) {
    enum { COMPARED_ROWS = 10 };
    const char *text = head->records[first].fields[column].text;
    if (is_value(text) || header_meaning(text).subject != HEADER_NEUTRAL) return false;
    const TextLook look = text_look(text);
    if (look == LOOK_PLAIN) return false;
    size_t compared = 0, alike = 0;
    for (size_t i = first + 1; i < head->count && compared < COMPARED_ROWS; i++) {
        if (head->records[i].count != head->width) continue;
        const char *below = head->records[i].fields[column].text;
        compared++;
        if (!cell_is_number_or_date(below) && text_look(below) == look) alike++;
    }
    return 3 * alike > compared;
}

typedef enum { IS_DATA, IS_HEADER, IS_UNCLEAR } Verdict;

// pandas names columns 0, 1, 2 and on, after an empty name for its index.
static bool is_numbered_by_pandas(const Record *record) {
    const size_t first = record->fields->length ? 0 : 1;
    for (size_t i = first; i < record->count; i++) {
        const char *text = record->fields[i].text;
        if (!is_digits(text) || strtoul(text, NULL, 10) != i - first) return false;
    }
    return true;
}

// A field is odd if it does not fit the column below it: a whole number above fractions, or a text
// that never comes again above texts that do.
static Verdict judge_first_record(const Head *head, size_t first, const Request *request) {
    enum { ENOUGH_ROWS = 20 };
    const Record *record = &head->records[first];
    size_t numeric = 0, odd_numbers = 0;
    bool has_odd_text = false, has_repeated_text = false;
    for (size_t i = 0; i < record->count; i++) {
        const char *text = record->fields[i].text;
        if (cell_is_missing(text)) continue;
        const Profile below = profile_below(head, first, i);
        const bool has_enough = below.present >= ENOUGH_ROWS;
        if (column_known(request, text) && request->known->has_header && !below.repeats_of_first &&
            !is_value(text))
            return IS_HEADER;
        if (is_class(request->labels_of, text) || is_personal(head, first, i)) return IS_DATA;
        if (first + 1 == head->count && is_value(text)) return IS_DATA; // the only record
        if (is_numeric(below)) {
            // Months, hours or doses may name columns of plain numbers.
            const bool is_other_sort =
                cell_sort(text) > CELL_NUMBER && below.numbers == below.values;
            if (!is_value(text) || is_other_sort) return IS_HEADER;
            numeric++;
            if (is_digits(text) && below.whole == 0 && has_enough) odd_numbers++;
        } else {
            has_repeated_text |= below.repeats_of_first > 0;
            has_odd_text |= !below.repeats_of_first && below.has_repeats && has_enough;
        }
    }
    if (odd_numbers && is_numbered_by_pandas(record)) return IS_HEADER;
    if (numeric == 0) return has_repeated_text ? IS_DATA : IS_HEADER;
    const bool all_numbers_are_odd = odd_numbers == numeric && numeric > 1;
    return all_numbers_are_odd || (has_odd_text && !has_repeated_text) ? IS_UNCLEAR : IS_DATA;
}

// A spreadsheet pads a title to the width of the table.
static bool is_title(const Head *head, size_t index) {
    const Record *record = &head->records[index];
    if (index + 1 == head->count) return false;
    if (record->count != head->width) return true;
    size_t filled = 0;
    for (size_t i = 0; i < record->count; i++)
        if (record->fields[i].length) filled++;
    const Record *next = record + 1;
    if (next->count != head->width) return is_comment(record);
    const bool is_sparse = record->fields->length && filled < record->count && filled <= 2;
    if (is_value(record->fields->text) || (!is_sparse && record->count > 2)) return false;
    // The next record must be a better header: full of names, above numbers if this one is full.
    bool is_above_numbers = false;
    for (size_t i = 0; i < next->count; i++) {
        const Profile below = profile_below(head, index + 1, i);
        if (is_value(next->fields[i].text) || below.repeats_of_first) return false;
        is_above_numbers |= is_numeric(below) && !cell_is_missing(next->fields[i].text);
    }
    return (is_sparse && filled == 1) || (is_above_numbers && (is_sparse || record->count == 1));
}

// Such as kg or - above every column of numbers, right under the header.
static bool is_units(const Head *head, size_t index) {
    const Record *record = &head->records[index];
    if (index >= head->count || record->count != head->width) return false;
    size_t units = 0;
    for (size_t i = 0; i < record->count; i++) {
        const char *text = record->fields[i].text;
        const Profile below = profile_below(head, index, i);
        if (is_value(text) || below.repeats_of_first) return false;
        const bool is_above_values = below.present && below.values == below.present;
        if (is_above_values && (!cell_is_missing(text) || *text == '-')) units++;
    }
    return units > 1;
}

static Status choose_point(char *point, const Head *head, size_t first, char delimiter) {
    size_t points = 0, commas = 0;
    const Record *unclear = NULL;
    for (const Record *record = head->records + first; record < head->records + head->count;
         record++)
        for (size_t i = 0; i < record->count; i++) {
            CellNumber number;
            const char *text = record->fields[i].text;
            const bool with_point = cell_to_number(&number, text, '.');
            const bool with_comma = cell_to_number(&number, text, ',');
            if (with_point && !with_comma) points++;
            if (with_comma && !with_point) commas++;
            if (with_point && with_comma && strchr(text, ',') && !unclear) unclear = record;
        }
    *point = commas > points || (!points && unclear && delimiter == ';') ? ',' : '.';
    if (points || commas || !unclear || delimiter == ';' || delimiter == ',') return OK;
    return FAIL("line %zu: the commas in its numbers could be decimal marks or group thousands; "
                "save it with decimal points and no grouping",
                unclear->line);
}

static Status copy_names(Pool *pool, CsvDialect *dialect, const Record *header) {
    TRY(POOL_ALLOC(pool, &dialect->names, header->count));
    for (size_t i = 0; i < header->count; i++) {
        const Field *field = &header->fields[i];
        const bool is_commented = i == 0 && strncmp(field->text, "# ", 2) == 0; // as by NumPy
        const size_t skipped = is_commented ? 2 : cell_guard_length(field->text);
        TRY(text_to_utf8(pool, &dialect->names[i], field->text + skipped, field->length - skipped));
        TRY(text_compose(pool, &dialect->names[i]));
    }
    return OK;
}

Status csv_find_dialect(Pool *pool, CsvDialect *dialect, const char *path, const Request *request) {
    SCOPED_POOL(scratch);
    Head *head;
    *dialect = (CsvDialect){0};
    TRY(POOL_ALLOC(&scratch, &head, 1));
    TRY(choose_delimiter(&scratch, head, &dialect->delimiter, path, request));
    size_t first = 0;
    while (is_title(head, first))
        first++;
    const Record *record = &head->records[first];
    head->width = dialect->column_count = record->count;

    const int chosen = request->options->header;
    Verdict verdict = chosen == HEADER_YES ? IS_HEADER : IS_DATA;
    if (chosen == HEADER_AUTO) verdict = judge_first_record(head, first, request);
    if (verdict == IS_UNCLEAR)
        return FAIL_USAGE("line %zu could be a header or data; say which with --header yes or no",
                          record->line);
    if (verdict == IS_DATA && first > 0 && chosen == HEADER_AUTO && !is_comment(record - 1))
        return FAIL(
            "line %zu has %zu field%s, but line %zu has %zu; correct the header, or if that "
            "is a title and there is no header, use --header no",
            record[-1].line, record[-1].count, record[-1].count == 1 ? "" : "s", record->line,
            record->count);
    if (verdict == IS_DATA) {
        dialect->first_line = record->line;
        return choose_point(&dialect->point, head, first, dialect->delimiter);
    }
    TRY(copy_names(pool, dialect, record));
    dialect->first_line = record->line + 1;
    if (is_units(head, first + 1)) {
        log_note("line %zu of %s is taken for units, and passed over", record[1].line, path);
        dialect->first_line = record[1].line + 1;
    }
    return choose_point(&dialect->point, head, first + 1, dialect->delimiter);
}
