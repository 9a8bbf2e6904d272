// --crop: large boxes, seen as the pieces that cover them. Along each axis the pieces lie side by
// side, and the last is moved back to end where the box does.
#pragma once

#include "data/formats/format.h"

// Shapes are as stored, with any axis of channels. It is all zeros for data that is not cut.
typedef struct Cutting {
    Shape box, piece;
    ChannelAxis channel_axis;
    size_t per_box;
    bool file_is_a_box;
} Cutting;

// Makes the array's rows its pieces.
Status array_cut(Pool *pool, Array *array, Cutting *cutting, const Request *request);

// Where a piece lies in its box. `index` counts through all boxes.
Box cutting_piece(const Cutting *cutting, size_t index);

// The stored axis that one of a sample's axes is.
static inline int cutting_stored_axis(const Cutting *cutting, int axis) {
    return cutting->channel_axis == CHANNELS_FIRST ? axis + 1 : axis;
}

// The pieces at the two ends of a sample's axis, in line with piece `index`.
typedef struct {
    size_t first, last;
} PieceRow;
PieceRow cutting_row(const Cutting *cutting, size_t index, int axis);

// Lists the pieces of `index`'s box that meet a region of a piece's size, and gives their number.
enum { MOST_PIECES_MET = 3 * 3 * 3 };
size_t cutting_pieces_met(size_t *indices, const Cutting *cutting, size_t index, const Box *region);
