#include "nn/pieces.h"

#include <string.h>

#include "nn/walk.h"

// Two orders of summing often round one result alike, but not this many in a row.
enum { FEWEST_RESULTS_COMPARED = 256 };

size_t next_piece_rows(size_t rows, size_t block_rows) {
    return block_rows % (2 * rows) == 0 ? 2 * rows : block_rows;
}

// A slot of the pass serves as a piece.
static Status run_piece(Pass *pass, size_t l, size_t block_rows, size_t piece_rows, size_t piece) {
    pass->slot_rows = piece_rows;
    gemm_expect_pieces(block_rows / piece_rows);
    const Status status =
        walk_layer_in(pass, l, (Range){piece, 1}, pass->network->layers[l].activation);
    gemm_expect_pieces(1);
    return status;
}

typedef struct {
    Pass *pass;
    size_t layer, block_rows;
    uint64_t round;
} Trial;

static void fill_inputs(const Trial *trial) {
    const Network *network = trial->pass->network;
    const Layer *layer = &network->layers[trial->layer];
    for (int i = 0; i < layer->operation->inputs; i++) {
        const size_t floats = trial->block_rows * extent_floats(layer->in[i]);
        random_normal(trial->pass->stages[layer->inputs[i]].values,
                      (RandomStream){trial->round, RANDOM_NOISE, i}, 0, floats);
    }
}

// `whole` is [block_rows x the layer's floats].
static Status compare_pieces(bool *are_same, const Trial *trial, size_t piece_rows,
                             const float *whole) {
    Pass *pass = trial->pass;
    const size_t floats = piece_rows * extent_floats(pass->network->layers[trial->layer].out);
    if (pass->network->layers[trial->layer].operation->works_in_place) fill_inputs(trial);
    *are_same = true;
    for (size_t piece = 0; *are_same && piece < trial->block_rows / piece_rows; piece++) {
        TRY(run_piece(pass, trial->layer, trial->block_rows, piece_rows, piece));
        const float *results = pass_values(pass, trial->layer, piece);
        *are_same = memcmp(results, whole + piece * floats, floats * sizeof *whole) == 0;
    }
    return OK;
}

// A size must pass every round, so the rounds start again when one fails.
static Status find_for_layer(size_t *piece_rows, Trial trial, float *whole) {
    const size_t floats = extent_floats(trial.pass->network->layers[trial.layer].out);
    const size_t rounds = divide_up(FEWEST_RESULTS_COMPARED, floats);
    *piece_rows = 1;
    for (size_t passed = 0; passed < rounds && *piece_rows < trial.block_rows; trial.round++) {
        fill_inputs(&trial);
        TRY(run_piece(trial.pass, trial.layer, trial.block_rows, trial.block_rows, 0));
        memcpy(whole, pass_values(trial.pass, trial.layer, 0),
               trial.block_rows * floats * sizeof *whole);
        for (bool are_same = false; !are_same && *piece_rows < trial.block_rows;) {
            TRY(compare_pieces(&are_same, &trial, *piece_rows, whole));
            if (are_same) continue;
            *piece_rows = next_piece_rows(*piece_rows, trial.block_rows);
            passed = 0;
        }
        passed++;
    }
    return OK;
}

// A skip holds what earlier runs left, which may be so large that it hides a difference.
static void clear_skip(Pass *pass, const Layer *layer, size_t block_rows) {
    if (layer->skip == NO_LAYER) return;
    memset(pass->stages[layer->skip].values, 0,
           block_rows * extent_floats(layer->out) * sizeof(float));
}

Status pieces_find(size_t *piece_rows, Pass *pass, size_t block_rows) {
    const Network *network = pass->network;
    SCOPED_POOL(scratch);
    float *whole;
    TRY(POOL_ALLOC(&scratch, &whole, block_rows * widest_layer(network)));
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        piece_rows[l] = 1; // the other operations see one sample at a time
        if (!layer->operation->takes_batches || pass->stages[l].is_applied_early) continue;
        clear_skip(pass, layer, block_rows);
        if (layer != last_layer(network) && pass->stages[l + 1].is_applied_early)
            clear_skip(pass, layer + 1, block_rows);
        TRY(find_for_layer(&piece_rows[l], (Trial){pass, l, block_rows, 0}, whole));
    }
    return OK;
}

Status pieces_forward(Pass *pass, const size_t *piece_rows, size_t block_rows, Range rows) {
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const size_t end = divide_up(range_end(rows), piece_rows[l]);
        for (size_t piece = rows.first / piece_rows[l]; piece < end; piece++)
            TRY(run_piece(pass, l, block_rows, piece_rows[l], piece));
    }
    return OK;
}
