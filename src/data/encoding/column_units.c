#include "data/encoding/column_units.h"

#include <math.h>
#include <string.h>

enum { MOST_WRITTEN_DECIMALS = 9 };

static bool same_sign(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

bool columns_may_share_a_unit(const Column *a, const Column *b) {
    if (!column_is_number(a) || !column_is_number(b)) return false;
    if (column_holds_moments(a) || column_holds_moments(b)) return a->kind == b->kind;
    return same_sign(a->prefix, b->prefix) && same_sign(a->suffix, b->suffix);
}

double column_grain(const Column *column) {
    if (column->kind != COLUMN_REAL) return column->step;
    return column->decimals <= MOST_WRITTEN_DECIMALS ? pow(10, -column->decimals) : 0;
}
