// Summaries and conditions as a detector reads them: by their rank among real and generated samples
// together. Nothing here depends on which is which.
#pragma once

#include <stdint.h>

#include "metric/detector/detector.h"

enum { MOST_BINS = 64 };

// Each array has a value for each row.
typedef struct {
    bool is_discrete;
    // A number's equal shares of the rows, or a category's commonest levels and then all others.
    // Missing values have the last bin.
    uint8_t *bins;
    size_t bin_count;
    float *scores; // near a normal score; 0 if missing; for a category, that of its level's count
    float *ties;   // how common the row's exact value is, from 0 to 1
    bool has_ties, has_missing;
} Clue;

typedef struct {
    Clue *all; // those of the conditions come first
    size_t count, condition_count, rows;
    // Of arrays: [rows x cell_count] means of blocks, near unit scale.
    float *cells;
    size_t cell_count;
} Clues;

Status clues_gather(Pool *pool, Clues *clues, const Lineup *lineup);
