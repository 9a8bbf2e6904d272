#include "data/sets/file_labels.h"

#include <math.h>
#include <string.h>

#include "base/log.h"
#include "data/sets/condition_fit.h"
#include "data/sets/name_index.h"
#include "data/tables/weight_column.h"
#include "data/values/names.h"

enum { HEADER_NO = 1, HEADER_YES }; // of DataOptions.header

// A table of labels, and the file name in each of its rows.
typedef struct {
    Table table;
    const char **names;
} NamedRows;

static bool have_same_labels(const Table *table, size_t row, size_t other) {
    const size_t width = table->column_count;
    return memcmp(table->values + row * width, table->values + other * width,
                  width * sizeof *table->values) == 0;
}

static Status fail_unnamed(const NamedRows *rows, const char *path) {
    return FAIL("it has no row for %s; its rows name files such as '%s'", path, rows->names[0]);
}

// Gives each file's row. Every row that is taken must differ from its file's path in the same
// number of folders, or else test/5.png would stand in for a missing train/5.png.
static Status find_rows(size_t *row_of_file, const NamedRows *rows, SampleFiles files) {
    SCOPED_POOL(scratch);
    NameIndex *index;
    size_t fewest_other_folders = SIZE_MAX, most_other_folders = 0, farthest_file = 0;
    TRY(name_index_create(&scratch, &index, rows->names, rows->table.rows));
    for (size_t file = 0; file < files.count; file++) {
        NameMatch match;
        TRY(name_index_find(&match, index, files.paths[file]));
        if (match.count == 0) return fail_unnamed(rows, files.paths[file]);
        for (size_t i = 1; i < match.count; i++)
            if (!have_same_labels(&rows->table, match.rows[0], match.rows[i]))
                return FAIL("its rows '%s' and '%s' could both mean %s, but have other labels",
                            rows->names[match.rows[0]], rows->names[match.rows[i]],
                            files.paths[file]);
        row_of_file[file] = match.rows[0];
        fewest_other_folders = min_size(fewest_other_folders, match.other_folders);
        if (match.other_folders > most_other_folders) {
            most_other_folders = match.other_folders;
            farthest_file = file;
        }
    }
    if (most_other_folders == fewest_other_folders) return OK;
    return FAIL("it has no row for %s; '%s' is in another folder", files.paths[farthest_file],
                rows->names[row_of_file[farthest_file]]);
}

static Status refuse_shared_rows(const size_t *row_of_file, const NamedRows *rows,
                                 SampleFiles files) {
    SCOPED_POOL(scratch);
    const char **taker; // of each row
    TRY(POOL_ALLOC(&scratch, &taker, rows->table.rows));
    for (size_t file = 0; file < files.count; file++) {
        const size_t row = row_of_file[file];
        if (taker[row])
            return FAIL("its row '%s' could mean %s or %s; give each file a row, with its folder "
                        "and extension",
                        rows->names[row], taker[row], files.paths[file]);
        taker[row] = files.paths[file];
    }
    return OK;
}

static void measure_column(Table *table, size_t index) {
    Column *column = &table->columns[index];
    column->low = column->high = NAN; // which fmin and fmax pass over
    for (size_t row = 0; row < table->rows; row++) {
        column->low = fmin(column->low, table->values[row * table->column_count + index]);
        column->high = fmax(column->high, table->values[row * table->column_count + index]);
    }
}

static Status put_in_file_order(Pool *pool, Table *table, const NamedRows *rows,
                                SampleFiles files) {
    SCOPED_POOL(scratch);
    size_t *row_of_file;
    TRY(POOL_ALLOC(&scratch, &row_of_file, files.count));
    TRY(find_rows(row_of_file, rows, files));
    TRY(refuse_shared_rows(row_of_file, rows, files));
    const size_t width = rows->table.column_count;
    *table = rows->table;
    table->rows = files.count;
    TRY(POOL_ALLOC(pool, &table->values, files.count * width));
    for (size_t file = 0; file < files.count; file++)
        memcpy(table->values + file * width, rows->table.values + row_of_file[file] * width,
               width * sizeof *table->values);
    if (table->groups.of_row) {
        TRY(POOL_ALLOC(pool, &table->groups.of_row, files.count));
        for (size_t file = 0; file < files.count; file++)
            table->groups.of_row[file] = rows->table.groups.of_row[row_of_file[file]];
    }
    for (size_t i = 0; i < width; i++)
        measure_column(table, i); // the spare rows must not count
    if (rows->table.rows > files.count)
        log_note("passed over %zu rows of the labels that name no sample, or one again",
                 rows->table.rows - files.count);
    return OK;
}

// Runs of checkpoint format 1 took such a column as a part of their condition, row by row.
static bool is_condition_of(const Codec *model, const char *heading) {
    if (!model || !model->drops_alpha) return false;
    const size_t width = condition_value_count(&model->condition);
    return names_find(model->condition.names, width, heading) < width;
}

// Leaves `names` NULL if no column holds them.
static Status read_text_table(Pool *pool, NamedRows *rows, const Request *labels, SampleFiles files,
                              const Codec *model) {
    NameColumn column;
    TRY(status_in(name_column_find(pool, &column, labels, files), "cannot read %s",
                  labels->location.text));
    const bool is_used = column.names && !is_condition_of(model, column.heading);
    if (!is_used) return condition_read_request(pool, &rows->table, labels);
    if (!memchr(column.holds_no_labels, false, column.column_count))
        return FAIL("%s names files, but has no column of labels", labels->location.text);

    DataOptions options = *labels->options;
    Request without_names = *labels;
    if (!options.header) options.header = column.has_header ? HEADER_YES : HEADER_NO;
    without_names.options = &options;
    without_names.drops = column.holds_no_labels;
    TRY(condition_read_request(pool, &rows->table, &without_names));
    rows->names = column.names;
    if (rows->table.rows == column.rows) return OK;
    return FAIL("cannot tell where the rows of %s start; give it one line of headings",
                labels->location.text);
}

static Status column_names_files(bool *answer, const Column *column, SampleFiles files) {
    *answer = column->category_count > 0 && name_has_file_extension(column->categories[0]);
    if (*answer || column->category_count < files.count) return OK;
    SCOPED_POOL(scratch);
    NameIndex *index;
    TRY(name_index_create(&scratch, &index, column->categories, column->category_count));
    return name_index_knows(answer, index, files.paths[0]);
}

// The reader keeps no texts of identifiers, so rows would be taken in order though they have names.
static Status refuse_unread_names(const Request *labels) {
    SCOPED_POOL(scratch);
    Table table;
    TRY(table_read(&scratch, &table, labels));
    for (const Column *column = table.columns; column < table.columns + table.column_count;
         column++)
        if (!column_is_learned(column))
            return FAIL("the column '%s' of %s may name the files, but cannot be matched to them "
                        "from HDF5; save the labels as CSV, or drop it with --columns '%s=drop'",
                        column->name, labels->location.text, column->name);
    return OK;
}

// In HDF5, a column of file names comes as categories. Leaves `names` NULL if there is none.
static Status read_other_table(Pool *pool, NamedRows *rows, const Request *labels,
                               SampleFiles files, const Codec *model) {
    Table *table = &rows->table;
    TRY(condition_read_request(pool, table, labels));
    for (size_t index = 0; index < table->column_count && table->column_count > 1; index++) {
        const Column *column = &table->columns[index];
        bool names_files;
        TRY(column_names_files(&names_files, column, files));
        if (!names_files || is_condition_of(model, column->name)) continue;
        TRY(POOL_ALLOC(pool, &rows->names, table->rows));
        for (size_t row = 0; row < table->rows; row++) {
            const double category = table->values[row * table->column_count + index];
            rows->names[row] = isnan(category) ? "" : column->categories[(size_t)category];
        }
        table_remove_column(table, index);
        return OK;
    }
    return refuse_unread_names(labels);
}

SampleFiles files_of_samples(const Source *source) {
    const Location *location = &source->request.location;
    if (location->format->joins_files)
        return (SampleFiles){source->array.files, source->array.file_count};
    if (source->file_is_a_sample || source->cutting.file_is_a_box)
        return (SampleFiles){location->paths, location->path_count};
    return (SampleFiles){0};
}

Status file_labels_read(Pool *pool, Table *table, const Request *labels, SampleFiles files,
                        const Codec *model) {
    NamedRows rows = {0};
    TRY(labels->location.format == &csv_format
            ? read_text_table(pool, &rows, labels, files, model)
            : read_other_table(pool, &rows, labels, files, model));
    *table = rows.table;
    if (!rows.names) return OK;
    const Status ordered = put_in_file_order(pool, table, &rows, files);
    if (labels->options->data_is_weights) return ordered; // its reader names the option
    return status_in(ordered, "--condition %s", labels->location.text);
}
