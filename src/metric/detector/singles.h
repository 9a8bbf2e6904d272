// What single clues give away by themselves.
#pragma once

#include "metric/detector/clues.h"
#include "metric/detector/split.h"

enum { MOST_CHOSEN_CLUES = 64 };

typedef struct {
    const Clue *all[MOST_CHOSEN_CLUES]; // the most telling first
    size_t count;
} ChosenClues;

// By the rows for learning. The conditions are not among them.
Status clues_choose(ChosenClues *chosen, const Clues *clues, const Split *split);

// A logit for each place: the sum of a value for the bin of each of the best few clues.
Status singles_judge(float *logits, const ChosenClues *chosen, const Split *split);
