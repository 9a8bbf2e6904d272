// The inputs that a detector's networks get. Each view has the conditions too.
#pragma once

#include "metric/detector/singles.h"

typedef enum {
    VIEW_SMOOTH, // the scores of the chosen clues, for broad shapes
    VIEW_FINE,   // with sines and cosines of the best, for edges and narrow bands
    VIEW_CELLS,  // an array itself, in blocks
    VIEW_COUNT,
} View;

// inputs [places x features]. There are no features if the view does not apply.
Status view_inputs(Pool *pool, Points *inputs, View view, const Clues *clues,
                   const ChosenClues *chosen, const Split *split);
