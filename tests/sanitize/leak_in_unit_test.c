#include <criterion/criterion.h>

#include "base/pool.h"

Test(planted, a_pool_is_not_released) {
    for (int i = 0; i < 100; i++) {
        Pool pool = {0};
        float *values;
        cr_assert(POOL_ALLOC(&pool, &values, 10) == OK);
    }
}
