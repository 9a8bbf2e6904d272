#include "nn/runner.h"

#include <pthread.h>
#include <stdlib.h>

#include "nn/pieces.h"
#include "nn/walk.h"

// A block should repay starting its products, and not be too large for the cache.
enum { BLOCK_ROWS = 64, MOST_BLOCK_ROWS = 256, LEAST_PRODUCTS = 8 << 20, BLOCK_FLOATS = 2 << 20 };

// The first blocks end at rows 1, 4, 16 and so on, which makes a call for a few samples cheap.
enum { GROWTH = 4 };

struct Runners {
    Runner *first;
};

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER; // a default one cannot fail

size_t full_block_rows(const Network *network) {
    const bool is_tiny = network_products(network) * BLOCK_ROWS < LEAST_PRODUCTS;
    return min_size(is_tiny ? MOST_BLOCK_ROWS : BLOCK_ROWS,
                    divide_up(BLOCK_FLOATS, widest_layer(network)));
}

// How many of the growing blocks end at or before `row`.
static size_t small_blocks_before(size_t row) {
    size_t count = 0;
    for (size_t end = 1; end <= row; end *= GROWTH)
        count++;
    return count;
}

size_t block_of_row(const Network *network, size_t row) {
    const size_t full = full_block_rows(network);
    return small_blocks_before(min_size(row, full - 1)) + row / full;
}

Range rows_of_block(const Network *network, size_t block) {
    const size_t full = full_block_rows(network), last_small = small_blocks_before(full - 1);
    if (block > last_small) return (Range){(block - last_small) * full, full};
    size_t end = 1;
    while (block--)
        end *= GROWTH;
    return (Range){end / GROWTH, min_size(end, full) - end / GROWTH};
}

static Status fill_runner(Runner *runner, const Network *network, Trained trained) {
    size_t block_rows[MOST_BLOCK_ROWS];
    const size_t full = full_block_rows(network);
    size_t sizes = 0;
    for (size_t rows = 1; rows < full; rows = next_piece_rows(rows, full))
        block_rows[sizes++] = rows;
    for (size_t block = 0; block <= block_of_row(network, full); block++)
        block_rows[sizes++] = rows_of_block(network, block).count;
    TRY(POOL_ALLOC(&runner->pool, &runner->habit.condition, condition_width(&network->form)));
    return pass_create_for_inference(&runner->pool, &runner->pass, network, trained.parameters,
                                     trained.statistics, block_rows, sizes);
}

static void free_runner(Runner *runner) {
    pool_release(&runner->pool);
    free(runner);
}

static void free_runners(void *runners) {
    for (Runner *runner = ((Runners *)runners)->first, *next; runner; runner = next) {
        next = runner->next_idle;
        free_runner(runner);
    }
}

Status runners_create(Pool *pool, Runners **runners) {
    TRY(POOL_ALLOC(pool, runners, 1));
    return pool_adopt(pool, *runners, free_runners);
}

Status runner_borrow(Runner **runner, const Network *network, Trained trained, Range block) {
    (void)pthread_mutex_lock(&idle_lock);
    Runner **link = &trained.idle->first;
    for (Runner **other = link; *other; other = &(*other)->next_idle)
        if ((*other)->block.first == block.first) link = other;
    *runner = *link;
    if (*runner) *link = (*runner)->next_idle;
    (void)pthread_mutex_unlock(&idle_lock);
    if (*runner) return OK;

    *runner = calloc(1, sizeof **runner);
    if (!*runner) return FAIL("out of memory");
    const Status status = fill_runner(*runner, network, trained);
    if (status != OK) free_runner(*runner);
    return status;
}

void runner_return(Runner *runner, Runners *idle) {
    (void)pthread_mutex_lock(&idle_lock);
    runner->next_idle = idle->first;
    idle->first = runner;
    (void)pthread_mutex_unlock(&idle_lock);
}

Status runner_run(Runner *runner, Range block) {
    runner->block = block;
    runner->pass.slot_rows = block.count;
    return walk_forward(&runner->pass, 1);
}

Status runner_run_rows(Runner *runner, Range block, const Feed *feed) {
    Pass *pass = &runner->pass;
    runner->block = (Range){0};
    if (!runner->piece_rows) {
        size_t *piece_rows;
        TRY(POOL_ALLOC(&runner->pool, &piece_rows, pass->network->layer_count));
        TRY(pieces_find(piece_rows, pass, block.count));
        runner->piece_rows = piece_rows;
    }
    const Range rows = {feed->rows.first - block.first, feed->rows.count};
    pass_feed(pass, rows.first, feed);
    return pieces_forward(pass, runner->piece_rows, block.count, rows);
}
