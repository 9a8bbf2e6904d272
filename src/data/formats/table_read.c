// Reads a table in any format. Labels may also be a plain array of numbers.
#include "data/formats/source.h"
#include "data/tables/column_choice.h"

static Status read_array(Pool *pool, Table *table, const Request *request) {
    SCOPED_POOL(scratch);
    Source *source;
    char *stored;
    int *choices;
    const char *name = request->location.text;
    if (request->location.format->joins_files) return FAIL("%s holds images, not labels", name);
    TRY(source_open(&scratch, &source, request));
    const size_t count = shape_values(&source->shape);
    if (source->shape.axes > 1 || count > MAX_COLUMNS)
        return FAIL("a condition is a number or a vector of up to %d, but %s has rows of %s",
                    MAX_COLUMNS, name, shape_text(&source->shape).text);
    *table = (Table){.column_count = count, .rows = source->count};
    TRY(POOL_ALLOC(pool, &table->columns, count));
    TRY(POOL_ALLOC(pool, &table->values, table->rows * count));
    TRY(POOL_ALLOC(&scratch, &stored, table->rows * source->sample_bytes));
    TRY(source_fetch(source, stored, (Range){0, table->rows}));
    source_widen(source, table->values, stored, (Range){0, table->rows});
    for (size_t i = 0; i < table->rows * count; i++)
        if (!isfinite(table->values[i]))
            return FAIL("%s has no number for sample %zu (counting from 0)", name, i / count);
    for (size_t i = 0; i < count; i++) {
        table->columns[i] = (Column){"label", .condition = -1};
        if (count > 1) TRY(pool_format(pool, &table->columns[i].name, "label%zu", i + 1));
        table_find_precision(table, i, source->type);
    }
    // Inference finds that whole numbers are integers, and whether they are people's.
    TRY(column_choices_find(&scratch, &choices, table, request));
    for (size_t i = 0; i < count; i++)
        if (choices[i] != CHOICE_DROP && !value_type_is_whole(source->type))
            choices[i] = COLUMN_REAL;
        else if (choices[i] == COLUMN_CATEGORY)
            choices[i] = COLUMN_INTEGER;
    return table_settle(pool, table, choices, request);
}

Status table_read(Pool *pool, Table *table, const Request *request) {
    bool is_table;
    TRY(location_holds_table(&is_table, &request->location));
    if (!is_table) return read_array(pool, table, request);
    *table = (Table){0};
    return status_in(request->location.format->read_table(pool, table, request), "cannot read %s",
                     request->location.text);
}
