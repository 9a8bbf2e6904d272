#include "data/formats/source.h"

#include <fcntl.h>
#include <string.h>

static Status in_file(Status status, const Source *source, size_t file) {
    const Location *location = &source->request.location;
    return status_in(status, "cannot read %s",
                     source->file_count > 1 ? location->paths[file] : location->text);
}

static Status switch_file(Source *source, size_t file) {
    if (file == source->open_file) return OK;
    const Location *location = &source->request.location;
    pool_release(&source->file_pool);
    source->open_file = SIZE_MAX;
    source->array = (Array){0};
    TRY(location->format->open_array(&source->file_pool, &source->array, &source->request,
                                     location->paths[file]));
    const char *image_size = source->request.options->image_size;
    if (image_size && source->array.nature == ARRAY_MEASURED)
        TRY(array_resize(&source->file_pool, &source->array, image_size));
    source->open_file = file;
    return OK;
}

static Status add_file(Source *source, size_t file) {
    TRY(switch_file(source, file));
    const Array *array = &source->array;
    Shape shape = array->row_shape;
    size_t rows_per_sample = 1;
    if (source->window || source->file_is_a_sample) {
        rows_per_sample = source->window ? source->window : array->rows;
        memmove(shape.extent + 1, shape.extent, shape.axes++ * sizeof *shape.extent);
        shape.extent[0] = rows_per_sample;
    }
    if (source->file_count == 1 && array->rows < rows_per_sample)
        return FAIL_USAGE("--window %zu is longer than its first axis of %zu, which must be time",
                          source->window, array->rows);
    if (shape_values(&shape) > MAX_SAMPLE_VALUES)
        return FAIL("a sample of %s is past the limit of %d values", shape_text(&shape).text,
                    MAX_SAMPLE_VALUES);
    if (file == 0) {
        source->shape = shape;
        source->type = array->type;
        source->nature = array->nature;
        source->labels = array->labels;
        source->chunk = array->chunk_rows / rows_per_sample;
        source->rows_per_sample = rows_per_sample;
        source->sample_bytes = rows_per_sample * array_row_bytes(array);
    } else if (!shape_equal(&shape, &source->shape) || array->type != source->type) {
        return FAIL("its samples are %s %s, but those of %s are %s %s", shape_text(&shape).text,
                    value_types[array->type].name, source->request.location.paths[0],
                    shape_text(&source->shape).text, value_types[source->type].name);
    }
    source->count += array->rows / rows_per_sample;
    source->starts[file + 1] = source->count;
    return OK;
}

static void close_file(void *source) {
    pool_release(&((Source *)source)->file_pool);
}

Status source_open(Pool *pool, Source **opened, const Request *request) {
    const Location *location = &request->location;
    const DataOptions *options = request->options;
    TRY(POOL_ALLOC(pool, opened, 1));
    Source *source = *opened;
    *source = (Source){
        .request = *request,
        .window = options->window,
        .file_is_a_sample = !options->window && layout_lacks_sample_axis(options->layout),
        .file_count = location->format->joins_files ? 1 : location->path_count,
        .open_file = SIZE_MAX,
    };
    TRY(pool_adopt(pool, source, close_file));
    TRY(POOL_ALLOC(pool, &source->starts, source->file_count + 1));
    // Data that has the codec's shape as it stands, such as written samples, is not cut again.
    const Codec *known = request->known;
    if (known) {
        TRY(in_file(switch_file(source, 0), source, 0));
        const bool is_cut = source->array.row_shape.axes < known->shape.axes;
        source->window = is_cut ? known->window : 0;
        source->file_is_a_sample = is_cut && known->file_is_a_sample;
    }
    for (size_t file = 0; file < source->file_count; file++)
        TRY(in_file(add_file(source, file), source, file));
    if (source->count) return OK;
    return FAIL_USAGE("--window %zu is longer than every file of %s", source->window,
                      location->text);
}

static size_t file_of(const Source *source, size_t sample) {
    size_t first = 0, last = source->file_count - 1;
    while (first < last) {
        const size_t middle = (first + last) / 2;
        if (sample < source->starts[middle + 1])
            last = middle;
        else
            first = middle + 1;
    }
    return first;
}

const char *source_locate(const Source *source, size_t *index_in_file, size_t sample) {
    const size_t file = file_of(source, sample);
    *index_in_file = sample - source->starts[file];
    return source->request.location.paths[file];
}

static bool has_fill(const Array *array, const char *stored, size_t count) {
    enum { PIECE = 512 };
    double values[PIECE];
    bool found = false;
    for (size_t first = 0; array->fill_count && first < count && !found; first += PIECE) {
        const size_t length = min_size(PIECE, count - first);
        values_widen(values, stored + first * value_types[array->type].bytes, array->type, length);
        for (const double *fill = array->fills; fill < array->fills + array->fill_count; fill++)
            for (size_t i = 0; i < length; i++)
                found |= values[i] == *fill || (isnan(*fill) && isnan(values[i]));
    }
    return found;
}

static bool is_incomplete(const Source *source, const char *stored, size_t first_row) {
    const Array *array = &source->array;
    if (has_fill(array, stored, shape_values(&source->shape))) return true;
    if (!array->unwritten) return false;
    // Where writing stopped inside a chunk, the rest of that chunk reads as zeros.
    const bool is_blank = !stored[0] && memcmp(stored, stored + 1, source->sample_bytes - 1) == 0;
    return is_blank || memchr(array->unwritten + first_row, true, source->rows_per_sample);
}

// The rows of `file` that hold some of the samples.
static Range rows_in(const Source *source, size_t file, Range samples) {
    const Range held = {source->starts[file], source->starts[file + 1] - source->starts[file]};
    const Range part = range_overlap(samples, held);
    return (Range){(part.first - held.first) * source->rows_per_sample,
                   part.count * source->rows_per_sample};
}

Status source_read(Source *source, void *out, bool *incomplete, Range samples) {
    for (size_t done = 0; done < samples.count;) {
        const size_t file = file_of(source, samples.first + done);
        const Range rows = rows_in(source, file, samples);
        char *stored = (char *)out + done * source->sample_bytes;
        TRY(in_file(switch_file(source, file), source, file));
        if (range_end(rows) > source->array.rows ||
            array_row_bytes(&source->array) * source->rows_per_sample != source->sample_bytes)
            return in_file(FAIL("it has changed since it was opened"), source, file);
        TRY(in_file(source->array.read(&source->array, stored, rows), source, file));
        const size_t count = rows.count / source->rows_per_sample;
        for (size_t i = 0; incomplete && i < count; i++)
            incomplete[done + i] = is_incomplete(source, stored + i * source->sample_bytes,
                                                 rows.first + i * source->rows_per_sample);
        done += count;
    }
    return OK;
}

void source_widen(const Source *source, double *values, const void *stored, Range samples) {
    values_widen(values, stored, source->type, samples.count * shape_values(&source->shape));
}

void source_expect(const Source *source, Range samples) {
    const Array *array = &source->array;
    if (source->open_file == SIZE_MAX || !array->extent.is_known) return;
    const Range rows = rows_in(source, source->open_file, samples);
    const size_t row_bytes = array_row_bytes(array);
    if (rows.count) // only a hint
        (void)posix_fadvise(array->extent.descriptor,
                            (off_t)(array->extent.offset + rows.first * row_bytes),
                            (off_t)(rows.count * row_bytes), POSIX_FADV_WILLNEED);
}
