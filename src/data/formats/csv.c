// Tables as delimited text: CSV, TSV and their relatives, in one file or several.
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "data/formats/csv_dialect.h"
#include "data/formats/csv_records.h"
#include "data/tables/column_reader.h"
#include "data/values/names.h"

enum { TRIAL_RECORDS = 1000, HUGE_PAGES_FROM = 4 << 20 };

typedef struct {
    Pool *pool;
    Table *table;
    size_t capacity; // values
    const Location *location;
    CsvDialect *dialects; // of each file
    size_t first_line;    // of the file being read, and 0 once that is reached
    ColumnReader *readers;
    size_t totals;     // records of this file that are labelled like a total
    size_t total_line; // of the last record if that is one, or 0
} Reading;

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    (void)path;
    const bool is_utf16 = memcmp(start, "\xFF\xFE", 2) == 0 || memcmp(start, "\xFE\xFF", 2) == 0;
    return is_utf16 || !memchr(start, 0, SIGNATURE_BYTES);
}

static bool is_labelled_total(const Record *record) {
    static const char *const labels[] = {"total", "totals",  "total:", "grand total",
                                         "sum",   "average", "mean"};
    const char *text = record->fields->text;
    if (record->count == 1 || *text < 'A') return false; // which spares numbers the comparisons
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcasecmp(text, labels[i]) == 0) return true;
    return false;
}

static Status make_room(Reading *reading, size_t rows) {
    Table *table = reading->table;
    const size_t needed = (table->rows + rows) * table->column_count;
    if (needed <= reading->capacity) return OK;
    TRY(POOL_GROW(reading->pool, &table->values, &reading->capacity, needed));
    // Faulting in small pages takes a fifth of the time. This is only a hint.
    const size_t lead = (uintptr_t)table->values % (size_t)sysconf(_SC_PAGESIZE);
    const size_t bytes = reading->capacity * sizeof *table->values;
    if (bytes >= HUGE_PAGES_FROM)
        (void)madvise((char *)table->values - lead, lead + bytes, MADV_HUGEPAGE);
    return OK;
}

static Status add_row(void *context, const Record *record) {
    Reading *reading = context;
    Table *table = reading->table;
    if (record->line < reading->first_line) return OK;
    reading->first_line = 0;
    if (record->count != table->column_count)
        return FAIL("line %zu has %zu field%s, but the table has %zu columns%s", record->line,
                    record->count, record->count == 1 ? "" : "s", table->column_count,
                    record->count > table->column_count
                        ? "; put quotes around text that holds the separator"
                        : "");
    reading->total_line = is_labelled_total(record) ? record->line : 0;
    if (reading->total_line) reading->totals++;
    TRY(make_room(reading, 1));
    double *row = table->values + table->rows++ * table->column_count;
    return column_readers_add(reading->readers, row, record);
}

static Status create_ahead(Pool *pool, Reading **created, size_t columns) {
    TRY(POOL_ALLOC(pool, created, 1));
    Reading *ahead = *created;
    ahead->pool = pool;
    TRY(POOL_ALLOC(pool, &ahead->table, 1));
    ahead->table->column_count = columns;
    TRY(POOL_ALLOC(pool, &ahead->table->columns, columns));
    return POOL_ALLOC(pool, &ahead->readers, columns);
}

static Status start_ahead(Pool *pool, void **own, void *context) {
    const Reading *reading = context;
    const size_t count = reading->table->column_count;
    Reading *ahead = *own;
    if (!ahead) TRY(create_ahead(pool, &ahead, count));
    *own = ahead;
    ahead->table->rows = ahead->totals = 0;
    for (size_t i = 0; i < count; i++)
        column_reader_copy(&ahead->readers[i], &ahead->table->columns[i], &reading->readers[i]);
    return OK;
}

// Rows that were read ahead are taken if they have changed nothing but the table's length.
static Status offer_rows(bool *accepted, void *context, const void *own) {
    Reading *reading = context;
    const Reading *ahead = own;
    Table *table = reading->table;
    const size_t rows = ahead->table->rows, count = table->column_count;
    *accepted = rows && !reading->first_line && !ahead->totals;
    for (size_t i = 0; i < count; i++)
        *accepted &= column_reader_agrees(&ahead->readers[i], &reading->readers[i]);
    if (!*accepted) return OK;
    TRY(make_room(reading, rows));
    memcpy(table->values + table->rows * count, ahead->table->values,
           rows * count * sizeof(double));
    table->rows += rows;
    reading->total_line = 0;
    return OK;
}

static Status in_file(Status status, const Location *location, size_t file) {
    return location->path_count > 1 ? status_in(status, "%s", location->paths[file]) : status;
}

static Status read_file(Reading *reading, size_t file, size_t most) {
    const Visitor visitor = {add_row, reading, &(ReadingAhead){start_ahead, offer_rows}};
    reading->first_line = reading->dialects[file].first_line;
    reading->totals = reading->total_line = 0;
    TRY(csv_visit(reading->location->paths[file], reading->dialects[file].delimiter, most,
                  visitor));
    if (most < SIZE_MAX || reading->totals != 1 || !reading->total_line) return OK;
    return FAIL("line %zu looks like a total of the rows above it; remove it, or move it up if it "
                "is a sample",
                reading->total_line);
}

// Reads the first `most` records of each file until no column changes its mind.
static Status read_until_settled(Reading *reading, size_t most) {
    const Location *location = reading->location;
    for (bool must_repeat = true; must_repeat;) {
        reading->table->rows = 0;
        for (size_t i = 0; i < reading->table->column_count; i++)
            column_reader_rewind(&reading->readers[i]);
        for (size_t file = 0; file < location->path_count; file++)
            TRY(in_file(read_file(reading, file, most), location, file));
        must_repeat = false;
        for (size_t i = 0; i < reading->table->column_count; i++)
            must_repeat |= column_reader_must_repeat(&reading->readers[i]);
    }
    return OK;
}

static bool have_same_header(const CsvDialect *a, const CsvDialect *b) {
    if (a->column_count != b->column_count) return false;
    for (size_t i = 0; a->names && b->names && i < a->column_count; i++)
        if (strcmp(a->names[i], b->names[i]) != 0 &&
            names_find(a->names, a->column_count, b->names[i]) != i)
            return false;
    return true;
}

static Status name_columns(Pool *pool, Table *table, const CsvDialect *dialect,
                           const Codec *known) {
    table->column_count = dialect->column_count;
    table->has_header = dialect->names != NULL;
    TRY(POOL_ALLOC(pool, &table->columns, table->column_count));
    for (size_t i = 0; i < table->column_count; i++) {
        const char **name = &table->columns[i].name;
        if (dialect->names)
            *name = dialect->names[i];
        else if (known && known->value_count == table->column_count)
            *name = known->columns[i].name;
        else
            TRY(pool_format(pool, name, "column%zu", i + 1));
    }
    return OK;
}

static Status read_table(Pool *pool, Table *table, const Request *request) {
    const Location *location = &request->location;
    SCOPED_POOL(scratch);
    Reading reading = {pool, table, .location = location};
    TRY(POOL_ALLOC(&scratch, &reading.dialects, location->path_count));
    for (size_t file = 0; file < location->path_count; file++) {
        TRY(in_file(csv_find_dialect(pool, &reading.dialects[file], location->paths[file], request),
                    location, file));
        if (!have_same_header(reading.dialects, &reading.dialects[file]))
            return FAIL("%s has other columns than %s", location->paths[file], location->paths[0]);
    }
    int *choices;
    TRY(name_columns(pool, table, reading.dialects, request->known));
    TRY(column_choices_find(&scratch, &choices, table, request));
    TRY(POOL_ALLOC(&scratch, &reading.readers, table->column_count));
    for (size_t i = 0; i < table->column_count; i++)
        column_reader_start(&reading.readers[i], pool, &table->columns[i], choices[i], request,
                            reading.dialects->point);

    TRY(read_until_settled(&reading, TRIAL_RECORDS)); // so that one full pass is usually enough
    TRY(read_until_settled(&reading, SIZE_MAX));
    if (table->rows == 0) return FAIL("it has a header but no rows");
    for (size_t i = 0; i < table->column_count; i++)
        TRY(column_reader_finish(&reading.readers[i], table->values + i, table->rows,
                                 table->column_count));
    return table_settle(pool, table, choices, request);
}

const Format csv_format = {"a text table", ".csv .tsv ", recognises, .read_table = read_table};
