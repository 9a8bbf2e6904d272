// Forgets to release a pool, if it is given an argument.
#include "base/pool.h"
#include "comm/comm.h"

int main(int argc, char **argv) {
    (void)argv;
    static Pool pool;
    float *values;
    TRY(comm_start());
    for (int i = 0; i < 100; i++) {
        TRY(POOL_ALLOC(&pool, &values, 10));
        if (argc == 1) pool_release(&pool);
        pool = (Pool){0};
    }
    return comm_finish();
}
