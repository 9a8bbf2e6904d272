#include "data/sets/name_column.h"

#include <string.h>

#include "data/formats/csv_dialect.h"
#include "data/formats/csv_records.h"
#include "data/sets/name_index.h"
#include "data/values/text.h"

enum { HEAD_ROWS = 32, MOST_CANDIDATES = 8 };
enum { HEADER_YES = 2 }; // of DataOptions.header
// With fewer files, a column of labels may hold all their numbers by chance.
enum { FEWEST_NUMBERED_FILES = 10 };

// The cells of one column. Each file's first record is among them, whether it is a header or not.
typedef struct {
    size_t column;
    const char **cells;
    size_t count, capacity;
    bool has_extensions;
} Cells;

typedef struct {
    Pool *pool;
    const Location *location;
    CsvDialect *dialects; // of each file
    size_t *file_starts;  // the index of each file's first cell
    size_t file;          // that is being read
    Cells *columns;
    size_t column_count;
} Reading;

static Status add_cell(Pool *pool, Cells *cells, const char *text) {
    TRY(POOL_GROW(pool, &cells->cells, &cells->capacity, cells->count + 1));
    return text_to_utf8(pool, &cells->cells[cells->count++], text, strlen(text));
}

static Status add_record(void *context, const Record *record) {
    const Reading *reading = context;
    const CsvDialect *dialect = &reading->dialects[reading->file];
    // The table's reader reports records of another length.
    if (record->line < dialect->first_line || record->count != dialect->column_count) return OK;
    for (Cells *cells = reading->columns; cells < reading->columns + reading->column_count; cells++)
        TRY(add_cell(reading->pool, cells, record->fields[cells->column].text));
    return OK;
}

static Status read_file(Reading *reading, size_t file, size_t most_records) {
    const CsvDialect *dialect = &reading->dialects[file];
    reading->file = file;
    reading->file_starts[file] = reading->columns->count;
    for (Cells *cells = reading->columns; cells < reading->columns + reading->column_count; cells++)
        TRY(add_cell(reading->pool, cells, dialect->names[cells->column]));
    return csv_visit(reading->location->paths[file], dialect->delimiter, most_records,
                     (Visitor){.visit = add_record, .context = reading});
}

static bool is_row_index(const char *heading) {
    return !*heading || strcmp(heading, "Unnamed: 0") == 0; // as pandas and R write it
}

static bool is_headed_as_names(const char *heading) {
    static const char *const words[] = {"file", "name", "path", "image", "img", "photo", "picture"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(heading, words[i])) return true;
    return strcasecmp(heading, "id") == 0;
}

// Names seldom repeat, and are not fractions.
static bool could_be_bare_names(const Cells *head) {
    size_t repeats = 0;
    for (size_t i = 1; i < head->count; i++) {
        const char *cell = head->cells[i];
        if (strchr(cell, '.') && !cell[strspn(cell, "+-.eE0123456789")]) return false;
        size_t earlier = 1;
        while (earlier < i && strcmp(head->cells[earlier], cell) != 0)
            earlier++;
        if (earlier < i) repeats++;
    }
    return 4 * repeats <= head->count;
}

// Looks at the first rows of every column, and keeps only the columns worth reading in full.
static Status choose_candidates(Reading *reading, bool *holds_no_labels) {
    const size_t width = reading->dialects->column_count;
    Cells *heads, *chosen;
    TRY(POOL_ALLOC(reading->pool, &heads, width));
    TRY(POOL_ALLOC(reading->pool, &chosen, MOST_CANDIDATES));
    for (size_t i = 0; i < width; i++)
        heads[i].column = i;
    reading->columns = heads;
    reading->column_count = width;
    TRY(read_file(reading, 0, HEAD_ROWS));

    bool any_has_extensions = false;
    for (Cells *head = heads; head < heads + width; head++) {
        for (size_t i = 0; i < head->count; i++)
            head->has_extensions |= name_has_file_extension(head->cells[i]);
        any_has_extensions |= head->has_extensions;
        holds_no_labels[head->column] =
            head->has_extensions || (head->column == 0 && is_row_index(head->cells[0]));
    }
    size_t count = 0;
    for (const Cells *head = heads; head < heads + width && count < MOST_CANDIDATES; head++)
        if (any_has_extensions ? head->has_extensions : width > 1 && could_be_bare_names(head))
            chosen[count++] = (Cells){head->column, .has_extensions = head->has_extensions};
    reading->columns = chosen;
    reading->column_count = count;
    return OK;
}

static Status count_named_files(size_t *named, const char *const *cells, size_t count,
                                SampleFiles files) {
    SCOPED_POOL(scratch);
    NameIndex *index;
    TRY(name_index_create(&scratch, &index, cells, count));
    *named = 0;
    for (size_t i = 0; i < files.count; i++) {
        bool is_named;
        TRY(name_index_knows(&is_named, index, files.paths[i]));
        if (is_named) ++*named;
    }
    return OK;
}

static bool holds_only_whole_numbers(const Cells *cells) {
    for (size_t i = 1; i < cells->count; i++)
        if (cells->cells[i][strspn(cells->cells[i], "0123456789")]) return false;
    return true;
}

// Gives 0 for a column that does not name the files, and otherwise the more the surer that is.
static Status rate_candidate(size_t *rating, const Cells *cells, SampleFiles files) {
    size_t named;
    TRY(count_named_files(&named, cells->cells, cells->count, files));
    const bool says_so = cells->has_extensions || is_headed_as_names(cells->cells[0]);
    bool names_files = cells->has_extensions || 2 * named >= files.count;
    if (!says_so && holds_only_whole_numbers(cells))
        names_files = named == files.count && files.count >= FEWEST_NUMBERED_FILES;
    *rating = 0;
    if (names_files) *rating = says_so ? 1 + files.count + named : named;
    return OK;
}

static Status starts_with_header(bool *answer, const Cells *cells, SampleFiles files) {
    const char *first = cells->cells[0];
    size_t named = 0;
    if (!cells->has_extensions && *first) TRY(count_named_files(&named, &first, 1, files));
    const bool is_number = *first && !first[strspn(first, "0123456789")] && !cells->has_extensions;
    *answer = !name_has_file_extension(first) && named == 0 && !is_number;
    return OK;
}

static Status take_names(Pool *pool, NameColumn *column, const Reading *reading, const Cells *cells,
                         SampleFiles files) {
    TRY(starts_with_header(&column->has_header, cells, files));
    column->heading = cells->cells[0];
    if (!column->has_header)
        TRY(pool_format(pool, &column->heading, "column%zu", cells->column + 1));
    column->holds_no_labels[cells->column] = true;
    TRY(POOL_ALLOC(pool, &column->names, cells->count));
    for (size_t i = 0, file = 0; i < cells->count; i++) {
        const bool starts_file =
            file < reading->location->path_count && i == reading->file_starts[file];
        if (starts_file) file++;
        if (!starts_file || !column->has_header) column->names[column->rows++] = cells->cells[i];
    }
    return OK;
}

Status name_column_find(Pool *pool, NameColumn *column, const Request *labels, SampleFiles files) {
    const Location *location = &labels->location;
    Reading reading = {.pool = pool, .location = location};
    Request with_header = *labels;
    with_header.options = &(DataOptions){.header = HEADER_YES};
    *column = (NameColumn){0};
    TRY(POOL_ALLOC(pool, &reading.dialects, location->path_count));
    TRY(POOL_ALLOC(pool, &reading.file_starts, location->path_count));
    for (size_t file = 0; file < location->path_count; file++) {
        TRY(csv_find_dialect(pool, &reading.dialects[file], location->paths[file], &with_header));
        // The table's reader reports files that differ.
        if (reading.dialects[file].column_count != reading.dialects->column_count) return OK;
    }
    column->column_count = reading.dialects->column_count;
    TRY(POOL_ALLOC(pool, &column->holds_no_labels, column->column_count));
    TRY(choose_candidates(&reading, column->holds_no_labels));
    if (reading.column_count == 0) return OK;
    for (size_t file = 0; file < location->path_count; file++)
        TRY(read_file(&reading, file, SIZE_MAX));

    const Cells *best = NULL;
    size_t best_rating = 0;
    for (const Cells *cells = reading.columns; cells < reading.columns + reading.column_count;
         cells++) {
        size_t rating;
        TRY(rate_candidate(&rating, cells, files));
        if (rating <= best_rating) continue;
        best = cells;
        best_rating = rating;
    }
    return best ? take_names(pool, column, &reading, best, files) : OK;
}
