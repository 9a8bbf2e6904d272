// Stands in for src/comm in libwgan.so, which is always one rank, so that it needs no MPI. Only
// what sampling and scoring can reach is here.
#include "comm/comm.h"

int comm_size(void) {
    return 1;
}

// NOLINTNEXTLINE(readability-non-const-parameter): comm.h declares it so
Status comm_sum(double *values, size_t count) {
    (void)values;
    (void)count;
    return OK;
}
