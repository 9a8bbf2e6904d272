// Running a few rows of a block, with the bits that they have in the whole block.
//
// How a product rounds depends on its shape, in ways that only its library knows. So each layer is
// tried on random inputs, to find the smallest pieces of the block that change none of its results.
#pragma once

#include "nn/pass.h"

// Pieces have a power of two of rows that divides the block's, or are the whole block.
size_t next_piece_rows(size_t rows, size_t block_rows);

// Fills piece_rows[layer_count]. This costs a few blocks, and overwrites all values of the pass.
Status pieces_find(size_t *piece_rows, Pass *pass, size_t block_rows);

// Runs the pieces that hold `rows` of the block. Its other rows are left with meaningless values.
Status pieces_forward(Pass *pass, const size_t *piece_rows, size_t block_rows, Range rows);
