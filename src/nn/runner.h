// One thread's means to run a trained network on a block of rows. Private to inference.c.
#pragma once

#include "nn/inference.h"
#include "nn/pass.h"

// Whether a caller is going through a sequence in order, and with one condition.
typedef struct {
    uint64_t seed;
    size_t next_row, calls_in_order;
    float *condition; // [condition_width]
} Habit;

typedef struct Runner Runner;
struct Runner {
    Pass pass;
    Range block;        // the last that was run, whose inputs and outputs are still there
    size_t *piece_rows; // for each layer; NULL until runner_run_rows() first needs them
    Habit habit;
    Pool pool;
    Runner *next_idle;
};

// A product's rounding depends on its shape. So rows always go through in whole blocks, each row in
// the place that its index gives it and each block on one thread, however many are wanted.
size_t full_block_rows(const Network *network);
size_t block_of_row(const Network *network, size_t row);
Range rows_of_block(const Network *network, size_t block);

// Takes an idle runner, if possible the one that ran `block` last, or else makes one.
Status runner_borrow(Runner **runner, const Network *network, Trained trained, Range block);
void runner_return(Runner *runner, Runners *idle);

Status runner_run(Runner *runner, Range block);

// Feeds and runs only `feed->rows` of a full block. They get the same bits as from runner_run().
Status runner_run_rows(Runner *runner, Range block, const Feed *feed);
