#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/numbers.h"

enum { LONGEST_WORD = 63 };

// Edits from a to b, ignoring case. Swapping two neighbours is one edit.
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    unsigned char edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                const bool is_same =
                    tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
                const size_t by_changing = edits[i - 1][j - 1] + (is_same ? 0 : 1);
                const size_t by_adding_or_dropping = min_size(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = min_size(by_changing, by_adding_or_dropping);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_size(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[rows][columns];
}

void suggestion_consider(Suggestion *suggestion, const char *known) {
    const size_t distance = edit_distance(suggestion->typed, known);
    const size_t tolerated = 1 + max_size(strlen(known), strlen(suggestion->typed)) / 2;
    if (distance > tolerated || (suggestion->nearest && distance >= suggestion->distance)) return;
    suggestion->nearest = known;
    suggestion->distance = distance;
}
