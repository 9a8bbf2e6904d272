// Opens any bytes as a data set. Whatever is accepted must encode, and decode within its range.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "data/sets/dataset.h"

enum { MOST_VALUES = 1 << 16 };

static void require(bool holds) {
    if (!holds) abort();
}

static void check_value(const Codec *codec, size_t index, double value) {
    if (!codec->columns) {
        const Transform *transform = &codec->transforms[index % codec->transform_count];
        const bool is_masked = codec->form.masked && codec->form.masked[index];
        require(is_masked ? isnan(value) : value >= transform->low && value <= transform->high);
        return;
    }
    const Column *column = &codec->columns[index];
    char buffer[CELL_BYTES];
    require(column_format(buffer, column, value));
    if (isnan(value))
        require(column->missing_text || !column_is_learned(column));
    else
        require(value >= column->low && value <= column->high);
}

static Status round_trip(const char *path) {
    SCOPED_POOL(pool);
    Dataset *dataset, *again;
    TRY(dataset_open(&pool, &dataset, &(DataOptions){.data = path}, NULL));
    const Codec *codec = dataset_codec(dataset);
    const size_t count = min_size(dataset_count(dataset), MOST_VALUES / codec->form.features);
    const char *text;
    float *samples;
    double *values;
    TRY(POOL_ALLOC(&pool, &samples, count * codec->form.features));
    TRY(POOL_ALLOC(&pool, &values, count * codec->value_count));
    require(codec_describe(&pool, &text, codec, true) == OK);
    require(dataset_read(dataset, samples, NULL, 0, count) == OK);
    for (size_t i = 0; i < count * codec->form.features; i++)
        require(isfinite(samples[i]));
    codec_decode(values, codec, samples, NULL, count);
    for (size_t i = 0; i < count * codec->value_count; i++)
        check_value(codec, i % codec->value_count, values[i]);
    return dataset_open(&pool, &again, &(DataOptions){.data = path}, codec);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    // Only our own parsers are of interest, not those of HDF5, libpng and libjpeg.
    if (memmem(bytes, length, "\x89HDF", 4) || memmem(bytes, length, "\x89PNG", 4) ||
        memmem(bytes, length, "\xFF\xD8\xFF", 3))
        return 0;
    char path[64];
    const int file = memfd_create("input", 0);
    require(file >= 0 && write(file, bytes, length) == (ssize_t)length);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    (void)round_trip(path); // a refusal is a right answer
    require(close(file) == 0);
    return 0;
}
