#include "data/formats/csv_dialect.h"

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
    for (size_t i = 0; i < record->count; texts += fields[i++].length + 1) {
        fields[i] = (Field){texts, record->fields[i].length};
        memcpy(texts, record->fields[i].text, fields[i].length);
    }
    head->records[head->count++] = (Record){fields, record->count, record->line};
    head->fields += record->count;
    return OK;
}

static Status read_head(Pool *pool, Head *head, const char *path, char delimiter) {
    *head = (Head){.pool = pool};
    const Status status =
        csv_visit(path, delimiter, HEAD_RECORDS, (Visitor){keep_record, .context = head});
    for (size_t i = 0; i < head->count; i++) {
        size_t agreeing = 0;
        for (size_t k = 0; k < head->count; k++)
            agreeing += head->records[k].count == head->records[i].count &&
                        (head->records[k].fields->text[0] != '#' || k + 1 == head->count);
        if (agreeing < head->agreeing ||
            (agreeing == head->agreeing && head->records[i].count < head->width))
            continue;
        head->width = head->records[i].count;
        head->agreeing = agreeing;
    }
    return status;
}

static bool is_value(const char *text) {
    return cell_is_number_or_date(text) || cell_is_code(text);
}

static bool holds_only_numbers(const Record *record) {
    CellNumber number;
    for (size_t i = 0; i < record->count; i++)
        if (!cell_to_number(&number, record->fields[i].text, '.') &&
            !cell_is_missing(record->fields[i].text))
            return false;
    return true;
}

// Text holds blanks, so they separate only numbers, or labels from the image file before them.
static bool may_be_cut_at_blanks(const Record *record, const Request *request) {
    return holds_only_numbers(record) ||
           (request->is_labels && cell_is_image_name(record->fields->text));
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
        if (head->width < 2 || 4 * head->agreeing <= 5 * best) continue;
        const Record *last = &head->records[head->count - 1];
        if (*candidate == ' ' && (best || !may_be_cut_at_blanks(last, request))) continue;
        best = head->agreeing;
        *delimiter = *candidate;
    }
    TRY(read_head(pool, head, path, *delimiter));
    return head->count ? OK : FAIL("it has no rows");
}

// What a column looks like below the record that may be the header.
typedef struct {
    size_t present, values, whole, repeats_of_first;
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
        profile.values += is_value(text);
        profile.whole += !text[strspn(text, "+-0123456789")];
        profile.repeats_of_first += strcmp(text, head->records[first].fields[column].text) == 0;
        profile.has_repeats |= above && strcmp(text, above) == 0;
        above = text;
    }
    return profile;
}

// The header of the classes Spam and Ham may well be spam.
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

static Verdict judge_first_record(const Head *head, size_t first, const Request *request) {
    enum { ENOUGH_ROWS = 20 };
    const Record *record = &head->records[first];
    size_t numeric = 0, odd_numbers = 0, odd_texts = 0, repeated = 0, numbered = 0;
    for (size_t i = 0; i < record->count; i++) {
        const char *text = record->fields[i].text;
        const Profile below = profile_below(head, first, i);
        const bool is_whole = *text && !text[strspn(text, "0123456789")];
        numbered += is_whole && strtoul(text, NULL, 10) + !*record->fields->text == i;
        if (cell_is_missing(text)) continue;
        if (column_known(request, text) && request->known->has_header && !below.repeats_of_first &&
            !is_value(text))
            return IS_HEADER;
        if (is_class(request->labels_of, text) || is_personal(head, first, i)) return IS_DATA;
        if (first + 1 == head->count && is_value(text)) return IS_DATA; // the only record
        if (2 * below.values > below.present) {
            if (!is_value(text)) return IS_HEADER;
            numeric++;
            odd_numbers += is_whole && below.whole == 0 && below.present >= ENOUGH_ROWS;
        } else {
            repeated += below.repeats_of_first > 0;
            odd_texts +=
                !below.repeats_of_first && below.has_repeats && below.present >= ENOUGH_ROWS;
        }
    }
    if (numbered + !*record->fields->text == record->count && odd_numbers)
        return IS_HEADER; // pandas
    if (numeric == 0) return repeated ? IS_DATA : IS_HEADER;
    return (odd_numbers == numeric && numeric > 1) || (odd_texts && !repeated) ? IS_UNCLEAR
                                                                               : IS_DATA;
}

// A spreadsheet pads a title to the width of the table.
static bool is_title(const Head *head, size_t index) {
    const Record *record = &head->records[index];
    if (index + 1 == head->count) return false;
    if (record->count != head->width) return true;
    size_t filled = 0;
    for (size_t i = 0; i < record->count; i++)
        filled += record->fields[i].length > 0;
    const Record *next = record + 1;
    if (next->count != head->width) return record->fields->text[0] == '#';
    const bool is_sparse = record->fields->length && filled < record->count && filled <= 2;
    if (is_value(record->fields->text) || (!is_sparse && record->count > 2)) return false;
    // The next record must be a better header: full of names, above numbers if this one is full.
    size_t names = 0, above_numbers = 0;
    for (size_t i = 0; i < next->count; i++) {
        const Profile below = profile_below(head, index + 1, i);
        names += !is_value(next->fields[i].text) && !below.repeats_of_first;
        above_numbers += 2 * below.values > below.present && !cell_is_missing(next->fields[i].text);
    }
    if (names < next->count) return false;
    return (is_sparse && filled == 1) || (above_numbers && (is_sparse || record->count == 1));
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
        units += below.present && below.values == below.present &&
                 (!cell_is_missing(text) || *text == '-');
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
            points += with_point && !with_comma;
            commas += with_comma && !with_point;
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
        const bool is_guarded = field->text[0] == '\'' && cell_is_formula(field->text + 1);
        const size_t skipped = i == 0 && strncmp(field->text, "# ", 2) == 0 ? 2 : is_guarded;
        TRY(text_to_utf8(pool, &dialect->names[i], field->text + skipped, field->length - skipped));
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
    const Verdict verdict = chosen == HEADER_AUTO  ? judge_first_record(head, first, request)
                            : chosen == HEADER_YES ? IS_HEADER
                                                   : IS_DATA;
    if (verdict == IS_UNCLEAR)
        return FAIL_USAGE("line %zu could be a header or data; say which with --header yes or no",
                          record->line);
    if (verdict == IS_DATA && first > 0 && chosen == HEADER_AUTO &&
        record[-1].fields->text[0] != '#')
        return FAIL(
            "line %zu has %zu field%s, but line %zu has %zu; correct the header, or if that "
            "is a title and there is no header, use --header no",
            record[-1].line, record[-1].count, record[-1].count == 1 ? "" : "s", record->line,
            record->count);
    if (verdict == IS_HEADER) TRY(copy_names(pool, dialect, record));
    dialect->first_line = record->line + (verdict == IS_HEADER);
    if (verdict == IS_HEADER && is_units(head, first + 1)) {
        log_note("line %zu of %s is taken for units, and passed over", record[1].line, path);
        dialect->first_line = record[1].line + 1;
    }
    return choose_point(&dialect->point, head, first + (verdict == IS_HEADER), dialect->delimiter);
}
