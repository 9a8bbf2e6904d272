// Most cells of most tables are short, plain numbers.
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "data/values/cell.h"

// As cell_to_number(), for up to 8 digits and a point. Gives false for anything else. The text must
// have CELL_PADDING.
// The bytes are all handled at once, with no branch that depends on where the point is.
static inline bool cell_to_short_number(CellNumber *number, const char *text, size_t length,
                                        char point) {
    static const double powers[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    const uint64_t ones = 0x0101010101010101, tops = 0x80 * ones;
    const bool is_negative = *text == '-';
    text += is_negative;
    length -= is_negative;
    if (length - 1 >= 8 || (text[0] == '0' && text[1] >= '0')) return false;
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    // The last character goes to the highest byte, with zeros before the first.
    bytes = (le64toh(bytes) ^ '0' * ones) << (64 - 8 * length);
    const uint64_t others = (bytes | ((bytes & ~tops) + (0x80 - 10) * ones)) & tops; // not digits
    int places = 0;
    if (others) {
        const int at = __builtin_ctzll(others) - 7;
        if (others & (others - 1) || (uint8_t)(bytes >> at) != (point ^ '0') || length == 1)
            return false;
        const uint64_t before = ((uint64_t)1 << at) - 1;
        bytes = (bytes & ~before << 8) | (bytes & before) << 8;
        places = 7 - at / 8;
    }
    const int spare = bytes ? __builtin_clzll(bytes) / 8 : 0; // zeros at the end
    number->digits = bytes ? 8 - __builtin_ctzll(bytes) / 8 - spare : 0;
    number->decimals = places - spare;
    number->prefix = number->suffix = NULL;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
    const int mantissa = (int)(uint32_t)(bytes * 10000 + (bytes >> 32));
    number->value = (is_negative ? -mantissa : mantissa) / powers[places];
    return true;
}
