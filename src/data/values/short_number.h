// Most cells of most tables are short, plain numbers.
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "data/values/cell.h"

// The functions here hold up to 8 characters in the bytes of one word, the last in the highest, and
// handle them all at once, with no branch that depends on where the point is.
static const uint64_t byte_ones = 0x0101010101010101, byte_tops = 0x8080808080808080;

// A digit becomes its value, and the bytes before the first character are zero.
static inline uint64_t load_digits(const char *text, size_t length) {
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return (le64toh(bytes) ^ '0' * byte_ones) << (64 - 8 * length);
}

// The top bit of each byte that is over 9.
static inline uint64_t mark_non_digits(uint64_t bytes) {
    return (bytes | ((bytes & ~byte_tops) + (0x80 - 10) * byte_ones)) & byte_tops;
}

// Removes the byte that starts at bit `at`, and moves the earlier ones up.
static inline uint64_t remove_byte(uint64_t bytes, int at) {
    const uint64_t before = ((uint64_t)1 << at) - 1;
    return (bytes & ~before << 8) | (bytes & before) << 8;
}

// Joins neighbours into numbers of 2, then 4, then 8 digits.
static inline int join_digits(uint64_t bytes) {
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
    return (int)(uint32_t)(bytes * 10000 + (bytes >> 32));
}

// As cell_to_number(), for up to 8 digits and a point. Gives false for anything else. The text must
// have CELL_PADDING.
static inline bool cell_to_short_number(CellNumber *number, const char *text, size_t length,
                                        char point) {
    static const double powers[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    const bool is_negative = *text == '-';
    const size_t sign_length = is_negative ? 1 : 0;
    text += sign_length;
    length -= sign_length;
    const bool may_be_code = text[0] == '0' && text[1] >= '0';
    if (length == 0 || length > sizeof(uint64_t) || may_be_code) return false;
    uint64_t bytes = load_digits(text, length);
    const uint64_t others = mark_non_digits(bytes);
    int places = 0;
    if (others) {
        const int at = __builtin_ctzll(others) - 7;
        const bool has_several = others & (others - 1);
        if (has_several || (uint8_t)(bytes >> at) != (point ^ '0') || length == 1) return false;
        bytes = remove_byte(bytes, at);
        places = 7 - at / 8;
    }
    const int final_zeros = bytes ? __builtin_clzll(bytes) / 8 : 0;
    number->digits = bytes ? 8 - __builtin_ctzll(bytes) / 8 - final_zeros : 0;
    number->decimals = places - final_zeros;
    number->prefix = number->suffix = NULL;
    const int mantissa = join_digits(bytes);
    number->value = (is_negative ? -mantissa : mantissa) / powers[places];
    return true;
}
