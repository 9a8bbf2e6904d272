// What lets a plain loop be written once and still run at the speed of each CPU.
#pragma once

#include <stdint.h>
#include <string.h>

// Compiles a static function for each x86 vector width and picks one at load time, because login
// and compute nodes differ. The build turns fused multiply-add off, so all of them round alike.
// Keep `omp parallel` out of such a function: its body would be compiled only once.
#if defined(__x86_64__) && !defined(__clang_analyzer__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { SIMD_FLOATS = 16 }; // a cache line, and the widest vector

ALWAYS_INLINE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ALWAYS_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// libm's functions do not vectorise without -ffast-math. These do, and are good to 3e-7 relative.

// e^x = power * (1 + rest), for x up to 87.
ALWAYS_INLINE void simd_exp_parts(float *power, float *rest, float x) {
    x = x < -87.0f ? -87.0f : x;
    const float shifted = x * 1.44269504f + 0x1.8p23f; // the low bits hold round(x / ln 2)
    const float n = shifted - 0x1.8p23f;
    const float r = x - n * 0.693359375f + n * 2.12194440e-4f;
    const float tail = 1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f + r * (1 / 5040.0f)));
    *rest = r + r * r * (0.5f + r * (1 / 6.0f + r * tail));
    *power = float_from_bits((bits_of_float(shifted) + 127) << 23);
}

ALWAYS_INLINE float simd_exp(float x) {
    float power, rest;
    simd_exp_parts(&power, &rest, x);
    return power * rest + power;
}

ALWAYS_INLINE float simd_expm1(float x) {
    float power, rest;
    simd_exp_parts(&power, &rest, x);
    return power * rest + (power - 1);
}

ALWAYS_INLINE float simd_tanh(float x) {
    const float e = simd_expm1(2 * (x > 20.0f ? 20.0f : x));
    return e / (e + 2);
}

// Of an angle within a quarter turn of 0, where a short series is exact.
ALWAYS_INLINE void simd_sincos(float *sine, float *cosine, float angle) {
    const float q = angle * angle;
    const float sine_tail = 1 - q / 42 * (1 - q / 72 * (1 - q / 110));
    const float cosine_tail = 1 - q / 30 * (1 - q / 56 * (1 - q / 90 * (1 - q / 132)));
    *sine = angle * (1 - q / 6 * (1 - q / 20 * sine_tail));
    *cosine = 1 - q / 2 * (1 - q / 12 * cosine_tail);
}

// For positive, normal x.
ALWAYS_INLINE float simd_log(float x) {
    const int32_t exponent = (int32_t)(bits_of_float(x) - 0x3f3504f3) >> 23; // 0x3f3504f3: sqrt 1/2
    const float mantissa = float_from_bits(bits_of_float(x) - ((uint32_t)exponent << 23));
    const float s = (mantissa - 1) / (mantissa + 1), q = s * s;
    const float atanh = s * (1 + q * (1 / 3.0f + q * (1 / 5.0f + q * (1 / 7.0f + q * (1 / 9.0f)))));
    return 2 * atanh + (float)exponent * 0.693147181f;
}
