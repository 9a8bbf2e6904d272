#include "data/output/hdf5_layout.h"

#include <string.h>

#include "data/formats/hdf5_file.h"

// A type is one message in its dataset's header. Each member takes more than 40 bytes of that.
enum { LARGEST_TYPE_BYTES = 65528, MOST_MEMBERS = LARGEST_TYPE_BYTES / 40 };

static bool is_text(const Column *column) {
    return column->kind == COLUMN_CATEGORY || column_holds_moments(column) ||
           column->kind == COLUMN_TEXT;
}

static bool is_whole(const Column *column) {
    return (column->kind == COLUMN_IDENTIFIER || column->kind == COLUMN_INTEGER) &&
           column->missing_share == 0;
}

static size_t cell_bytes(const Column *column) {
    if (!is_text(column)) return sizeof(double);
    size_t longest = column_holds_moments(column) ? strlen("1970-01-01 00:00:00.000") : 1;
    for (size_t i = 0; i < column->category_count; i++)
        longest = max_size(longest, strlen(column->categories[i]));
    return column->missing_text ? max_size(longest, strlen(column->missing_text)) : longest;
}

static Status make_text_type(Pool *pool, hid_t *type, size_t bytes) {
    TRY(hdf5_keep(pool, type, H5Tcopy(H5T_C_S1)));
    TRY_HDF5(H5Tset_size(*type, bytes));
    TRY_HDF5(H5Tset_strpad(*type, H5T_STR_NULLPAD));
    TRY_HDF5(H5Tset_cset(*type, H5T_CSET_UTF8));
    return OK;
}

static Status make_cell_type(Pool *pool, hid_t *type, const Column *column) {
    if (is_text(column)) return make_text_type(pool, type, cell_bytes(column));
    *type = is_whole(column) ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
    return OK;
}

static bool has_column(const Codec *codec, const char *name) {
    for (size_t i = 0; i < codec->value_count; i++)
        if (strcmp(codec->columns[i].name, name) == 0) return true;
    return false;
}

// pandas leaves its index without a name, which HDF5 does not allow.
static Status name_column(Pool *pool, const char **name, const Codec *codec, size_t index) {
    *name = codec->columns[index].name;
    if (**name) return OK;
    *name = "index";
    while (has_column(codec, *name))
        TRY(pool_format(pool, name, "%s_", *name));
    return OK;
}

static Status make_row_type(Pool *pool, hid_t *row_type, const Hdf5Layout *layout) {
    const Codec *codec = layout->codec;
    TRY(hdf5_keep(pool, row_type, H5Tcreate(H5T_COMPOUND, layout->offsets[codec->value_count])));
    for (size_t i = 0; i < codec->value_count; i++) {
        SCOPED_POOL(scratch);
        const char *name;
        hid_t type;
        TRY(name_column(&scratch, &name, codec, i));
        TRY(make_cell_type(&scratch, &type, &codec->columns[i]));
        TRY_HDF5(H5Tinsert(*row_type, name, layout->offsets[i], type));
    }
    return OK;
}

static Status plan_group(Pool *pool, Hdf5Layout *layout, const char *group) {
    const Codec *codec = layout->codec;
    layout->is_group = true;
    layout->array_count = codec->value_count;
    TRY(POOL_ALLOC(pool, &layout->arrays, layout->array_count));
    for (size_t i = 0; i < codec->value_count; i++) {
        Hdf5Array *array = &layout->arrays[i];
        const char *name;
        TRY(name_column(pool, &name, codec, i));
        if (strchr(name, '/') || strcmp(name, ".") == 0) {
            array->column_name = name;
            TRY(pool_format(pool, &array->path, "%s/#column %zu", group, i + 1));
        } else {
            TRY(pool_format(pool, &array->path, "%s/%s", group, name));
        }
        array->row_bytes = cell_bytes(&codec->columns[i]);
        TRY(make_cell_type(pool, &array->type, &codec->columns[i]));
    }
    return OK;
}

static Status plan_table(Pool *pool, Hdf5Layout *layout, const char *name) {
    const Codec *codec = layout->codec;
    if (codec->value_count > MOST_MEMBERS) return plan_group(pool, layout, name);
    TRY(POOL_ALLOC(pool, &layout->offsets, codec->value_count + 1));
    for (size_t i = 0; i < codec->value_count; i++)
        layout->offsets[i + 1] = layout->offsets[i] + cell_bytes(&codec->columns[i]);
    layout->arrays->row_bytes = layout->offsets[codec->value_count];
    TRY(make_row_type(pool, &layout->arrays->type, layout));
    size_t type_bytes = 0;
    TRY_HDF5(H5Tencode(layout->arrays->type, NULL, &type_bytes));
    return type_bytes > LARGEST_TYPE_BYTES ? plan_group(pool, layout, name) : OK;
}

Status hdf5_layout_plan(Pool *pool, Hdf5Layout *layout, const Codec *codec, const char *name) {
    *layout = (Hdf5Layout){.codec = codec, .array_count = 1};
    TRY(POOL_ALLOC(pool, &layout->arrays, 1));
    layout->arrays->path = name;
    if (codec->columns) return plan_table(pool, layout, name);
    layout->arrays->row_bytes = codec->value_count * value_types[codec->type].bytes;
    return hdf5_memory_type(pool, &layout->arrays->type, codec->type);
}

Status hdf5_layout_make_room(Pool *pool, Hdf5Layout *layout, size_t rows) {
    for (Hdf5Array *array = layout->arrays; array < layout->arrays + layout->array_count; array++)
        TRY(pool_alloc(pool, &array->rows, rows, array->row_bytes));
    return OK;
}

static void pack_cell(char *cell, size_t bytes, const Column *column, double value) {
    if (is_text(column)) {
        char buffer[CELL_BYTES];
        strncpy(cell, column_format(buffer, column, value), bytes);
        return;
    }
    double aligned; // a cell after a text may not be
    values_narrow(&aligned, &value, is_whole(column) ? VALUE_INT64 : VALUE_FLOAT64, 1);
    memcpy(cell, &aligned, sizeof aligned);
}

static char *row_of(const Hdf5Array *array, size_t row) {
    return array->rows + row * array->row_bytes;
}

static void pack_table_row(const Hdf5Layout *layout, size_t row, const double *values) {
    const Codec *codec = layout->codec;
    const size_t *offsets = layout->offsets;
    for (size_t i = 0; i < codec->value_count; i++) {
        if (layout->is_group)
            pack_cell(row_of(&layout->arrays[i], row), layout->arrays[i].row_bytes,
                      &codec->columns[i], values[i]);
        else
            pack_cell(row_of(layout->arrays, row) + offsets[i], offsets[i + 1] - offsets[i],
                      &codec->columns[i], values[i]);
    }
}

void hdf5_layout_pack(const Hdf5Layout *layout, const double *values, size_t rows) {
    const Codec *codec = layout->codec;
    for (size_t row = 0; row < rows; row++, values += codec->value_count) {
        if (codec->columns)
            pack_table_row(layout, row, values);
        else
            codec_values_to_stored(row_of(layout->arrays, row), codec, values, codec->type);
    }
}
