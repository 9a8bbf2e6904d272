// A uniform random number with the precision of a double, for choices among very many things.
#pragma once

#include "kernel/random.h"

// In [0, 1), from the top 53 bits.
static inline double random_share(RandomStream stream, uint64_t index) {
    return (double)(random_bits(stream, index) >> 11) * 0x1p-53;
}
