// A table in an HDF5 file: a vector of a compound type, or a group with a vector for each column.
// A vector of strings is a table of one column.
#include <string.h>

#include "data/formats/hdf5_conventions.h"
#include "data/formats/hdf5_file.h"
#include "data/tables/column_reader.h"
#include "data/values/text.h"

typedef struct {
    hid_t dataset, type;
    const char *member; // of a compound type, or NULL

    // A member's cells, in its own type, once read_members() has read them.
    const char *first_cell;
    size_t row_bytes;
} StoredColumn;

typedef struct {
    Pool *pool, *scratch;
    Table *table;
    StoredColumn *stored;
} Reading;

static bool is_complex(hid_t type) {
    return H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "r") == 0 &&
           H5Tget_member_index(type, "i") == 1;
}

Status hdf5_holds_table(bool *answer, const Location *location) {
    SCOPED_POOL(scratch);
    hid_t object;
    TRY(hdf5_open_object(&scratch, &object, location->paths[0], location->inner));
    *answer = H5Iget_type(object) == H5I_GROUP;
    if (*answer) return OK;
    SCOPED_HID(type, H5Dget_type(object));
    TRY_HDF5(type);
    const H5T_class_t class = H5Tget_class(type);
    *answer = class == H5T_STRING || (class == H5T_COMPOUND && !is_complex(type));
    return OK;
}

static Status add_column(Reading *reading, const char *name, StoredColumn stored) {
    Table *table = reading->table;
    SCOPED_HID(space, H5Dget_space(stored.dataset));
    TRY_HDF5(space);
    bool *unwritten;
    if (H5Sget_simple_extent_ndims(space) != 1) return FAIL("'%s' is not a vector", name);
    if (table->column_count == MAX_COLUMNS)
        return FAIL("it has more than %d columns, which is the limit", MAX_COLUMNS);
    table->rows = H5Sget_simple_extent_npoints(space);
    if (table->rows == 0) return FAIL("it has no rows");
    TRY(hdf5_find_unwritten(reading->scratch, &unwritten, stored.dataset));
    if (unwritten)
        return FAIL(
            "the rows of '%s' from %td were never written; cut the table to its true length", name,
            (bool *)memchr(unwritten, true, table->rows) - unwritten);
    reading->stored[table->column_count] = stored;
    Column *column = &table->columns[table->column_count++];
    column->condition = -1;
    TRY(text_to_utf8(reading->pool, &column->name, name, strlen(name)));
    return text_compose(reading->pool, &column->name);
}

// A name that cannot be that of a link, such as km/h, is kept in an attribute.
static Status find_column_name(Pool *pool, const char **name, hid_t dataset) {
    const htri_t is_renamed = H5Aexists(dataset, "column_name");
    TRY_HDF5(is_renamed);
    if (!is_renamed) return OK;
    SCOPED_HID(attribute, H5Aopen(dataset, "column_name", H5P_DEFAULT));
    TRY_HDF5(attribute);
    SCOPED_HID(type, H5Aget_type(attribute));
    TRY_HDF5(type);
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) return OK;
    char *text;
    TRY(POOL_ALLOC(pool, &text, H5Aget_storage_size(attribute) + 1));
    TRY_HDF5(H5Aread(attribute, type, text));
    *name = text;
    return OK;
}

static Status add_dataset(Reading *reading, hid_t group, const char *name) {
    StoredColumn stored = {0};
    if (hdf5_is_placeholder(group, name)) return OK;
    TRY(hdf5_keep(reading->scratch, &stored.dataset, H5Dopen2(group, name, H5P_DEFAULT)));
    TRY(hdf5_keep(reading->scratch, &stored.type, H5Dget_type(stored.dataset)));
    TRY(find_column_name(reading->scratch, &name, stored.dataset));
    return add_column(reading, name, stored);
}

static herr_t visit_dataset(hid_t group, const char *name, const H5L_info_t *link, void *reading) {
    (void)link;
    return add_dataset(reading, group, name) == OK ? H5_ITER_CONT : H5_ITER_STOP;
}

static void free_name(void *name) {
    (void)H5free_memory(name);
}

static Status list_columns(Reading *reading, hid_t object) {
    if (H5Iget_type(object) == H5I_GROUP) {
        SCOPED_HID(creation, H5Gget_create_plist(object));
        unsigned tracking = 0;
        TRY_HDF5(H5Pget_link_creation_order(creation, &tracking));
        const herr_t result = H5Literate(object, tracking ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME,
                                         H5_ITER_INC, NULL, visit_dataset, reading);
        TRY_HDF5(result);
        return result ? FAILED : OK;
    }
    hid_t type;
    TRY(hdf5_keep(reading->scratch, &type, H5Dget_type(object)));
    if (H5Tget_class(type) != H5T_COMPOUND)
        return add_column(reading, "label", (StoredColumn){.dataset = object, .type = type});
    for (int i = 0; i < H5Tget_nmembers(type); i++) {
        StoredColumn stored = {object, .member = H5Tget_member_name(type, i)};
        if (!stored.member) return FAIL("out of memory");
        TRY(pool_adopt(reading->scratch, (void *)stored.member, free_name));
        TRY(hdf5_keep(reading->scratch, &stored.type, H5Tget_member_type(type, i)));
        TRY(add_column(reading, stored.member, stored));
    }
    return OK;
}

static bool holds_numbers(const StoredColumn *stored) {
    const H5T_class_t class = H5Tget_class(stored->type);
    return class == H5T_INTEGER || class == H5T_FLOAT;
}

static Status check_types(const Reading *reading, const int *choices) {
    for (size_t i = 0; i < reading->table->column_count; i++) {
        const H5T_class_t class = H5Tget_class(reading->stored[i].type);
        const bool holds_text = class == H5T_STRING || class == H5T_ENUM;
        const char *name = reading->table->columns[i].name;
        if (choices[i] != CHOICE_DROP && !holds_text && !holds_numbers(&reading->stored[i]))
            return FAIL(
                "'%s' holds neither numbers nor text; leave it out with --columns '%s=drop'", name,
                name);
    }
    return OK;
}

// A dropped column of identifiers still tells which rows are about one person.
static bool is_wanted(const Reading *reading, const int *choices, size_t index) {
    if (choices[index] != CHOICE_DROP) return true;
    const H5T_class_t class = H5Tget_class(reading->stored[index].type);
    return (class == H5T_INTEGER || class == H5T_STRING) &&
           column_choice_reads_keys(choices[index], reading->table->columns[index].name);
}

// Reads all the wanted members of a compound type at once. Each read goes through the whole file,
// and takes HDF5 a time to prepare that grows with the square of the members.
static Status read_members(const Reading *reading, const int *choices) {
    const Table *table = reading->table;
    size_t row_bytes = 0, offset = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (is_wanted(reading, choices, i)) row_bytes += H5Tget_size(reading->stored[i].type);
    if (row_bytes == 0) return OK;
    char *rows;
    TRY(pool_alloc(reading->scratch, &rows, table->rows, row_bytes));
    SCOPED_HID(type, H5Tcreate(H5T_COMPOUND, row_bytes));
    TRY_HDF5(type);
    for (size_t i = 0; i < table->column_count; i++) {
        StoredColumn *stored = &reading->stored[i];
        if (!is_wanted(reading, choices, i)) continue;
        TRY_HDF5(H5Tinsert(type, stored->member, offset, stored->type));
        stored->first_cell = rows + offset;
        stored->row_bytes = row_bytes;
        offset += H5Tget_size(stored->type);
    }
    TRY_HDF5(H5Dread(reading->stored->dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows));
    return OK;
}

// Gives [rows] values of `memory_type`. Strings of variable length are the caller's to free.
static Status read_column(Pool *pool, void *address, const StoredColumn *stored, hid_t memory_type,
                          size_t rows) {
    const size_t stored_bytes = H5Tget_size(stored->type);
    char *values;
    TRY(pool_alloc(pool, &values, rows, max_size(H5Tget_size(memory_type), stored_bytes)));
    memcpy(address, &values, sizeof values);
    if (!stored->member) {
        TRY_HDF5(H5Dread(stored->dataset, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
        return OK;
    }
    for (size_t row = 0; row < rows; row++)
        memcpy(values + row * stored_bytes, stored->first_cell + row * stored->row_bytes,
               stored_bytes);
    if (H5Tequal(stored->type, memory_type) <= 0)
        TRY_HDF5(H5Tconvert(stored->type, memory_type, rows, values, NULL, H5P_DEFAULT));
    return OK;
}

// Gives [rows] values, with NaN where the file says that there is none, and the type that holds
// them.
static Status read_doubles(Pool *pool, double **values, ValueType *type, const StoredColumn *stored,
                           size_t rows) {
    const bool is_single =
        H5Tget_class(stored->type) == H5T_FLOAT && H5Tget_size(stored->type) <= sizeof(float);
    *type = is_single ? VALUE_FLOAT32 : VALUE_FLOAT64;
    TRY(read_column(pool, values, stored, H5T_NATIVE_DOUBLE, rows));
    return stored->member ? OK : hdf5_interpret(*values, type, rows, stored->dataset);
}

static Status read_numbers(Table *table, size_t index, const StoredColumn *stored,
                           double own_missing) {
    SCOPED_POOL(scratch);
    double *values;
    ValueType type;
    TRY(read_doubles(&scratch, &values, &type, stored, table->rows));
    for (size_t row = 0; row < table->rows; row++) {
        if (isinf(values[row]))
            return FAIL("row %zu of '%s' is infinite", row, table->columns[index].name);
        const double value = values[row] + 0.0; // turns -0 into 0
        table->values[row * table->column_count + index] = value == own_missing ? NAN : value;
    }
    table_find_precision(table, index, type == VALUE_FLOAT16 ? VALUE_FLOAT32 : type);
    return OK;
}

// A column's cells as text, whatever its type.
typedef struct {
    char *items;
    size_t item_bytes;
    hid_t type;
    H5T_class_t class;
    bool is_variable;
    size_t count;
} Cells;

static void free_strings(void *resource) {
    const Cells *cells = resource;
    for (size_t i = 0; i < cells->count; i++)
        (void)H5free_memory(((char **)cells->items)[i]);
}

static Status read_cells(Pool *pool, Cells **read, const StoredColumn *stored, size_t rows) {
    TRY(POOL_ALLOC(pool, read, 1));
    Cells *cells = *read;
    cells->class = H5Tget_class(stored->type);
    cells->is_variable = H5Tis_variable_str(stored->type) > 0;
    if (holds_numbers(stored)) {
        double *numbers;
        ValueType type;
        TRY(read_doubles(pool, &numbers, &type, stored, rows));
        cells->items = (char *)numbers;
        cells->item_bytes = sizeof *numbers;
        return OK;
    }
    TRY(hdf5_keep(pool, &cells->type, H5Tcopy(stored->type)));
    if (cells->class == H5T_STRING && !cells->is_variable) {
        TRY_HDF5(H5Tset_size(cells->type, H5Tget_size(stored->type) + 1));
        TRY_HDF5(H5Tset_strpad(cells->type, H5T_STR_NULLTERM));
    }
    cells->item_bytes = H5Tget_size(cells->type);
    TRY(read_column(pool, &cells->items, stored, cells->type, rows));
    cells->count = rows;
    return cells->is_variable ? pool_adopt(pool, cells, free_strings) : OK;
}

static const char *cell_text(char buffer[CELL_BYTES], const Cells *cells, size_t row) {
    const char *item = cells->items + row * cells->item_bytes;
    if (cells->is_variable) item = *(char *const *)item;
    if (cells->class == H5T_STRING) return item ? item : "";
    if (cells->class == H5T_ENUM)
        return H5Tenum_nameof(cells->type, item, buffer, CELL_BYTES) < 0 ? "" : buffer;
    const double number = *(const double *)item;
    if (isnan(number)) return "nan"; // whatever its sign
    snprintf(buffer, CELL_BYTES, "%.15g", number);
    return buffer;
}

static Status read_texts(Table *table, size_t index, const StoredColumn *stored,
                         ColumnReader *reader) {
    SCOPED_POOL(scratch);
    Cells *cells;
    TRY(read_cells(&scratch, &cells, stored, table->rows));
    do {
        column_reader_rewind(reader);
        for (size_t row = 0; row < table->rows; row++) {
            char buffer[CELL_BYTES];
            const char *text = cell_text(buffer, cells, row);
            TRY(column_reader_add(reader, &table->values[row * table->column_count + index], text,
                                  strlen(text), row + 1));
        }
    } while (column_reader_must_repeat(reader));
    return column_reader_finish(reader, table->values + index, table->rows, table->column_count);
}

Status hdf5_read_table(Pool *pool, Table *table, const Request *request) {
    const Location *location = &request->location;
    if (location->path_count > 1) return FAIL("a table in HDF5 must be in one file");
    SCOPED_POOL(scratch);
    Reading reading = {pool, &scratch, .table = table};
    hid_t object;
    int *choices;
    table->has_header = true;
    TRY(POOL_ALLOC(pool, &table->columns, MAX_COLUMNS));
    TRY(POOL_ALLOC(&scratch, &reading.stored, MAX_COLUMNS));
    TRY(hdf5_open_object(&scratch, &object, location->paths[0], location->inner));
    TRY(list_columns(&reading, object));
    TRY(column_choices_find(&scratch, &choices, table, request));
    TRY(check_types(&reading, choices));
    if (reading.stored->member) TRY(read_members(&reading, choices));
    TRY(pool_alloc(pool, &table->values, table->rows, table->column_count * sizeof(double)));
    for (size_t i = 0; i < table->column_count; i++) {
        const StoredColumn *stored = &reading.stored[i];
        ColumnReader reader;
        column_reader_start(&reader, pool, &table->columns[i], choices[i], request, '.');
        if (!is_wanted(&reading, choices, i)) continue;
        TRY(holds_numbers(stored) && choices[i] != COLUMN_CATEGORY
                ? read_numbers(table, i, stored, reader.own_missing_value)
                : read_texts(table, i, stored, &reader));
    }
    return table_settle(pool, table, choices, request);
}
