#include "data/tables/rare_text.h"

#include "data/tables/groups.h"
#include "data/tables/header_meaning.h"
#include "data/tables/text_look.h"
#include "data/values/cell.h"

typedef enum { TEXT_LABEL, TEXT_PRIVATE_IF_RARE, TEXT_PRIVATE } Privacy;

static Privacy privacy_of(const char *text, HeaderMeaning header) {
    const TextLook look = text_look(text);
    if (look == LOOK_EMAIL) return TEXT_PRIVATE;
    if (header.subject == HEADER_THING || header.subject == HEADER_THING_KEY ||
        cell_is_image_name(text))
        return TEXT_LABEL;
    if (look == LOOK_NUMBER || look == LOOK_IP_ADDRESS) return TEXT_PRIVATE;
    const bool may_be_personal = look == LOOK_ADDRESS || look == LOOK_CODE ||
                                 (look == LOOK_FULL_NAME && text_is_surely_name(text));
    return may_be_personal || header.names_remarks || text_is_prose(text) ? TEXT_PRIVATE_IF_RARE
                                                                          : TEXT_LABEL;
}

static Status count_people(Headcount *headcounts, const Table *table, size_t index) {
    ColumnValues column;
    TRY(table_column_values(&column, table, index));
    for (size_t row = 0; row < column.rows; row++) {
        const double category = column.values[row * column.stride];
        if (!isnan(category)) headcount_add(&headcounts[(size_t)category], person_of(&column, row));
    }
    return OK;
}

// Where a third of the rare values are remarks, people type freely, and the others are remarks too.
static void judge_rare(Privacy *privacy, const Headcount *headcounts, size_t count) {
    size_t rare = 0, rare_remarks = 0;
    for (size_t i = 0; i < count; i++) {
        if (headcount_is_crowd(&headcounts[i])) continue;
        rare++;
        if (privacy[i] != TEXT_LABEL) rare_remarks++;
    }
    const bool is_free_text = 3 * rare_remarks >= rare;
    for (size_t i = 0; i < count; i++)
        if (!headcount_is_crowd(&headcounts[i]) && (is_free_text || privacy[i] != TEXT_LABEL))
            privacy[i] = TEXT_PRIVATE;
}

static void remove_private(Table *table, size_t index, const Privacy *privacy, bool is_label) {
    Column *column = &table->columns[index];
    const size_t count = column->category_count;
    double renumbered[MAX_CATEGORIES];
    size_t kept = 0, missing = 0;
    for (size_t i = 0; i < count; i++) {
        if (privacy[i] == TEXT_PRIVATE) continue;
        renumbered[i] = (double)kept;
        column->categories[kept++] = column->categories[i];
    }
    if (kept == count) return;
    for (size_t i = 0; i < count; i++)
        if (privacy[i] == TEXT_PRIVATE) renumbered[i] = is_label ? (double)kept : NAN;
    column->withheld = "rare or personal texts";
    if (kept == 0) column->kind = COLUMN_TEXT;
    if (is_label) column->categories[kept++] = CLASS_OF_WITHHELD;
    column->category_count = kept;
    column->high = (double)kept - 1;
    for (size_t row = 0; row < table->rows; row++) {
        double *value = &table->values[row * table->column_count + index];
        if (!isnan(*value)) *value = renumbered[(size_t)*value];
        if (isnan(*value)) missing++;
    }
    column->missing_share = (double)missing / (double)table->rows;
    if (missing && !column->missing_text) column->missing_text = "";
}

Status table_withhold_rare_text(Table *table, size_t index, bool is_label) {
    const Column *column = &table->columns[index];
    const HeaderMeaning header = header_meaning(column->name);
    Privacy privacy[MAX_CATEGORIES];
    bool has_doubts = false;
    for (size_t i = 0; i < column->category_count; i++) {
        privacy[i] = privacy_of(column->categories[i], header);
        has_doubts |= privacy[i] != TEXT_LABEL;
    }
    if (!has_doubts) return OK;
    SCOPED_POOL(scratch);
    Headcount *headcounts;
    TRY(POOL_ALLOC(&scratch, &headcounts, column->category_count));
    TRY(count_people(headcounts, table, index));
    judge_rare(privacy, headcounts, column->category_count);
    remove_private(table, index, privacy, is_label);
    return OK;
}
