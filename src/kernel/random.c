#include "kernel/random.h"

#include <math.h>
#include <stdbool.h>

#include "base/numbers.h"
#include "kernel/simd.h"

enum { BLOCK = 4 * SIMD_FLOATS }; // values from one vector of counters

typedef struct {
    uint32_t a, b, c, d;
} Words;

ALWAYS_INLINE Words philox(RandomStream stream, uint64_t counter) {
    Words x = {counter, counter >> 32, stream.round, stream.round >> 32 | stream.purpose << 24};
    // The constants are those of Salmon et al. 2011.
    uint32_t key_low = stream.seed, key_high = stream.seed >> 32;
#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
        const uint64_t left = 0xD2511F53ULL * x.a, right = 0xCD9E8D57ULL * x.c;
        x = (Words){right >> 32 ^ x.b ^ key_low, right, left >> 32 ^ x.d ^ key_high, left};
        key_low += 0x9E3779B9;
        key_high += 0xBB67AE85;
    }
    return x;
}

ALWAYS_INLINE float open_unit(uint32_t bits) {
    return ((float)(int32_t)(bits >> 9) + 0.5f) * 0x1p-23f;
}

// Box-Muller. The angle is drawn in a half turn and doubled.
ALWAYS_INLINE void to_normal_pair(float *x, float *y) {
    const float radius = sqrtf(-2 * simd_log(*x));
    float sine, cosine;
    simd_sincos(&sine, &cosine, (*y - 0.5f) * 3.14159265f);
    *x = radius * (1 - 2 * sine * sine);
    *y = radius * 2 * sine * cosine;
}

VECTORISED static void draw_block(float *restrict out, RandomStream stream, uint64_t block,
                                  bool normal) {
    for (uint32_t lane = 0; lane < SIMD_FLOATS; lane++) {
        const Words words = philox(stream, block * SIMD_FLOATS + lane);
        out[lane] = open_unit(words.a);
        out[lane + SIMD_FLOATS] = open_unit(words.b);
        out[lane + 2 * SIMD_FLOATS] = open_unit(words.c);
        out[lane + 3 * SIMD_FLOATS] = open_unit(words.d);
    }
    if (!normal) return;
    for (int i = 0; i < BLOCK / 2; i++)
        to_normal_pair(&out[i], &out[i + BLOCK / 2]);
}

static void draw(float *out, RandomStream stream, uint64_t first, size_t count, bool normal) {
    for (size_t done = 0; done < count;) {
        float block[BLOCK];
        const size_t skipped = (first + done) % BLOCK;
        const size_t taken = min_size(BLOCK - skipped, count - done);
        draw_block(block, stream, (first + done) / BLOCK, normal);
        memcpy(out + done, block + skipped, taken * sizeof *out);
        done += taken;
    }
}

void random_uniform(float *out, RandomStream stream, uint64_t first, size_t count) {
    draw(out, stream, first, count, false);
}

void random_normal(float *out, RandomStream stream, uint64_t first, size_t count) {
    draw(out, stream, first, count, true);
}

uint64_t random_bits(RandomStream stream, uint64_t index) {
    const Words words = philox(stream, index);
    return (uint64_t)words.b << 32 | words.a;
}

// A Feistel network permutes the next power of two; values past `count` go through it again.
uint64_t random_permuted(RandomStream stream, uint64_t index, uint64_t count) {
    enum { ROUNDS = 8, FEWEST_BITS = 4 }; // fewer bits would reach too few of the permutations
    int bits = FEWEST_BITS;
    while (bits < 63 && count > 1ULL << bits)
        bits++;
    const uint64_t key = random_bits(stream, count);
    do {
        for (int round = 0, low_bits = bits / 2; round < ROUNDS; round++) {
            const int high_bits = bits - low_bits;
            const uint64_t low = index & ((1ULL << low_bits) - 1);
            uint64_t mixed = (key + (low << 4 | round)) * 0x9E3779B97F4A7C15;
            mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
            index = low << high_bits | (index >> low_bits ^ mixed >> (64 - high_bits));
            low_bits = high_bits;
        }
    } while (index >= count);
    return index;
}
