#include "data/tables/dictionary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "data/values/text.h"
#include "kernel/threads.h"

enum {
    CAPACITY = MAX_CATEGORIES + 2, // one text may spell "missing", and one shows the overflow
    SLOTS = 4096,                  // few collisions, and a power of two
};

struct Dictionary {
    Pool *pool;
    uint16_t slots[SLOTS];     // one more than a number, or 0
    uint64_t hashes[CAPACITY]; // 64 bits tell so few texts apart
    const char *texts[CAPACITY];
    size_t count;
};

Status dictionary_create(Pool *pool, Dictionary **dictionary) {
    TRY(POOL_ALLOC(pool, dictionary, 1));
    (*dictionary)->pool = pool;
    return OK;
}

// The slot that has the hash, or the empty one where it belongs.
static size_t find_slot(const Dictionary *dictionary, uint64_t hash) {
    size_t slot = hash % SLOTS;
    while (dictionary->slots[slot] && dictionary->hashes[dictionary->slots[slot] - 1] != hash)
        slot = (slot + 1) % SLOTS;
    return slot;
}

double dictionary_key(const char *text, size_t length) {
    enum { SPARE_BITS = 12 }; // of 64, so that a double holds the rest exactly
    return -1 - (double)(XXH3_64bits(text, length) >> SPARE_BITS);
}

bool dictionary_find(const Dictionary *dictionary, double *number, const char *text,
                     size_t length) {
    *number = dictionary->slots[find_slot(dictionary, XXH3_64bits(text, length))] - 1;
    if (*number >= 0) return true;
    if (dictionary->count < CAPACITY) return false;
    *number = dictionary_key(text, length);
    return true;
}

Status dictionary_add(Dictionary *dictionary, double *number, const char *text, size_t length) {
    if (dictionary_find(dictionary, number, text, length)) return OK;
    const uint64_t hash = XXH3_64bits(text, length);
    TRY(text_to_utf8(dictionary->pool, &dictionary->texts[dictionary->count], text, length));
    *number = (double)dictionary->count;
    dictionary->hashes[dictionary->count++] = hash;
    dictionary->slots[find_slot(dictionary, hash)] = dictionary->count;
    return OK;
}

Status dictionary_compose(Dictionary *dictionary, const Column *known) {
    for (const char **text = dictionary->texts; text < dictionary->texts + dictionary->count;
         text++)
        if (!known || !known->category_count ||
            !bsearch(text, known->categories, known->category_count, sizeof *text, text_compare))
            TRY(text_compose(dictionary->pool, text));
    return OK;
}

size_t dictionary_count(const Dictionary *dictionary) {
    return dictionary->count;
}

const char *dictionary_text(const Dictionary *dictionary, size_t number) {
    return dictionary->texts[number];
}

Status dictionary_finish(Pool *pool, Column *column, const Dictionary *dictionary, double *values,
                         size_t rows, size_t stride) {
    const char **categories;
    size_t spelled = 0, count = 0;
    TRY(POOL_ALLOC(pool, &categories, dictionary->count));
    for (size_t i = 0; i < dictionary->count; i++)
        if (!column->missing_text || strcmp(dictionary->texts[i], column->missing_text) != 0)
            categories[spelled++] = dictionary->texts[i];
    if (spelled > MAX_CATEGORIES)
        return FAIL("'%s' has more than %d categories, which is the limit", column->name,
                    MAX_CATEGORIES);
    qsort(categories, spelled, sizeof *categories, text_compare);
    for (size_t i = 0; i < spelled; i++) // other bytes may have spelled the same text
        if (count == 0 || strcmp(categories[count - 1], categories[i]) != 0)
            categories[count++] = categories[i];
    column->kind = COLUMN_CATEGORY;
    column->categories = categories;
    column->category_count = count;

    double renumbered[CAPACITY];
    for (size_t i = 0; i < dictionary->count; i++) {
        const char **found =
            bsearch(&dictionary->texts[i], categories, count, sizeof *categories, text_compare);
        renumbered[i] = found ? (double)(found - categories) : NAN;
    }
#pragma omp parallel for if (rows >= PARALLEL_FROM)
    for (size_t row = 0; row < rows; row++)
        values[row * stride] = renumbered[(size_t)values[row * stride]];
    return OK;
}
