#include "data/encoding/class_numbers.h"

#include "data/values/cell.h"

Status class_numbers_find(Pool *pool, double **numbers, const Condition *condition) {
    double *found;
    *numbers = NULL;
    TRY(POOL_ALLOC(pool, &found, condition->classes));
    for (size_t i = 0; i < condition->classes; i++) {
        CellNumber number;
        if (!cell_to_number(&number, condition->class_names[i], '.') || number.decimals > 0)
            return OK;
        found[i] = number.value;
    }
    *numbers = found;
    return OK;
}
