// Which hundred years a column's years of two digits stand for. Bit y of `years` is set for year y.
#pragma once

#include <stdbool.h>
#include <stdint.h>

int century_first_year(const uint64_t years[2], const char *header);

// Whether the hundred years from `first` and those from `other` give each of them alike.
bool centuries_agree(const uint64_t years[2], int first, int other);
