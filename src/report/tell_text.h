// What gives samples away, in words and in the data's units.
#pragma once

#include "report/evaluation.h"

// Such as "Where energy is up to 5,620, the total is 2.3 times the real one."
Status tell_sentence(Pool *pool, const char **text, const Evaluation *evaluation, const Tell *tell);

// Such as "energy is up to 5,620".
Status selection_clause(Pool *pool, const char **text, const Evaluation *evaluation,
                        Selection selection);

// A class's name, or such as "energy up to 5,620".
Status selection_heading(Pool *pool, const char **text, const Evaluation *evaluation,
                         Selection selection);
