#include "data/formats/source.h"

#include <fcntl.h>
#include <string.h>

#include "comm/comm.h"
#include "data/formats/file_stamp.h"
#include "data/formats/storage.h"

static Status in_file(Status status, const Source *source, size_t file) {
    const Location *location = &source->request.location;
    return status_in(status, "cannot read %s",
                     source->file_count > 1 ? location->paths[file] : location->text);
}

static Status resize(Pool *pool, Array *array, const char *image_size) {
    if (conventions_declare_gaps(&array->conventions) || array->conventions.is_packed ||
        array->storage.hole_count)
        return FAIL_USAGE("--image-size needs whole images, but these are packed or may have "
                          "missing values");
    TRY(array_resize(pool, array, image_size));
    array->storage.read = NULL; // only whole rows can be resized
    return OK;
}

static Status cut(Source *source) {
    Cutting cutting;
    TRY(array_cut(&source->file_pool, &source->array, &cutting, &source->request));
    if (!source->cutting.per_box) source->cutting = cutting;
    if (shape_equal(&cutting.box, &source->cutting.box)) return OK;
    return FAIL("its samples are %s, but those of %s are %s", shape_text(&cutting.box).text,
                source->request.location.paths[0], shape_text(&source->cutting.box).text);
}

static Status open_file(Source *source, size_t file) {
    if (file == source->open_file) return OK;
    const Location *location = &source->request.location;
    pool_release(&source->file_pool);
    source->open_file = SIZE_MAX;
    source->array = (Array){0};
    TRY(location->format->open_array(&source->file_pool, &source->array, &source->request,
                                     location->paths[file]));
    const char *image_size = source->request.options->image_size;
    if (image_size && source->array.nature == ARRAY_MEASURED)
        TRY(resize(&source->file_pool, &source->array, image_size));
    if (source->request.options->crop) TRY(cut(source));
    source->open_file = file;
    return OK;
}

static ValueType unpacked_type(const Array *array) {
    return array->conventions.is_packed ? array->conventions.unpacked_type : array->type;
}

// A hole through all the rows takes cells out of each. Any other takes out the rows that it meets.
static Status note_hole(Pool *pool, SourceFile *file, const Array *array, const Box *stored) {
    Box hole = array_box_from_stored(array, stored);
    const Range rows = hole.along[0];
    if (rows.count < array->rows) {
        if (!file->unwritten_rows) TRY(POOL_ALLOC(pool, &file->unwritten_rows, file->rows));
        memset(file->unwritten_rows + rows.first, true, rows.count);
        file->has_blank_samples = array->storage.lacks_chunks;
        return OK;
    }
    Box row = array_box(array);
    row.along[0].count = hole.along[0].count = 1;
    if (!file->unwritten_cells) TRY(POOL_ALLOC(pool, &file->unwritten_cells, file->cells));
    const Strides repeated = {0};
    box_copy(file->unwritten_cells + box_offset(&row, &hole), box_strides(&row), &(bool){true},
             repeated, &hole, sizeof(bool));
    return OK;
}

static Status note_gaps(Pool *pool, SourceFile *file, const Array *array) {
    file->rows = array->rows;
    file->cells = shape_values(&array->row_shape);
    file->conventions = array->conventions;
    if (array->conventions.is_packed) { // reading unpacks it, which turns its fills into NaN
        file->conventions = (Conventions){.nan_is_fill = true};
        conventions_apply(&file->blank, 1, &array->conventions);
    }
    for (size_t i = 0; i < array->storage.hole_count; i++)
        TRY(note_hole(pool, file, array, &array->storage.holes[i]));
    return OK;
}

static void stamp_files(Source *source, size_t file) {
    const Array *array = &source->array;
    if (array->file_count == 0)
        stamp_add_file(&source->stamp, source->request.location.paths[file]);
    for (size_t i = 0; i < array->file_count; i++)
        stamp_add_file(&source->stamp, array->files[i]);
}

static Status add_file(Pool *pool, Source *source, size_t file) {
    TRY(open_file(source, file));
    const Array *array = &source->array;
    Shape shape = array->row_shape;
    size_t rows_per_sample = 1;
    if (source->window || source->file_is_a_sample) {
        rows_per_sample = source->window ? source->window : array->rows;
        memmove(shape.extent + 1, shape.extent, shape.axes * sizeof *shape.extent);
        shape.extent[0] = rows_per_sample;
        shape.axes++;
    }
    if (source->file_count == 1 && array->rows < rows_per_sample)
        return FAIL_USAGE("--window %zu is longer than its first axis of %zu, which must be time",
                          source->window, array->rows);
    if (shape_values(&shape) > MAX_SAMPLE_VALUES)
        return FAIL("a sample of %s is past the limit of %d values", shape_text(&shape).text,
                    MAX_SAMPLE_VALUES);
    if (file == 0) {
        source->shape = shape;
        source->type = unpacked_type(array);
        source->nature = array->nature;
        source->labels = array->labels;
        source->chunk = array->chunk_rows / rows_per_sample;
        source->least_read = array->storage.reads_within_chunks ? 0 : source->chunk;
        source->rows_per_sample = rows_per_sample;
        source->samples_come_last = array->storage.samples_come_last;
    } else if (!shape_equal(&shape, &source->shape)) {
        return FAIL("its samples are %s, but those of %s are %s", shape_text(&shape).text,
                    source->request.location.paths[0], shape_text(&source->shape).text);
    }
    source->type = value_type_common(source->type, unpacked_type(array));
    source->sample_bytes = shape_values(&shape) * value_types[source->type].bytes;
    if (array->rows > rows_per_sample)
        source->band_bytes = max_size(source->band_bytes, array_band_bytes(array));
    source->files[file].samples = (Range){source->count, array->rows / rows_per_sample};
    source->count = range_end(source->files[file].samples);
    if (comm_rank() == 0) stamp_files(source, file);
    return note_gaps(pool, &source->files[file], array);
}

static void close_file(void *source) {
    pool_release(&((Source *)source)->file_pool);
}

Status source_create(Pool *pool, Source **created, const Request *request) {
    const Location *location = &request->location;
    const DataOptions *options = request->options;
    if (options->window && layout_puts_samples_last(options->layout))
        return FAIL_USAGE("--window cuts the first axis, so --layout cannot end with n");
    TRY(POOL_ALLOC(pool, created, 1));
    Source *source = *created;
    *source = (Source){
        .request = *request,
        .window = options->window,
        .file_is_a_sample =
            !options->window && !options->crop && layout_lacks_sample_axis(options->layout),
        .stamp = stamp_start(location->inner ? location->inner : ""),
        .file_count = location->format->joins_files ? 1 : location->path_count,
        .open_file = SIZE_MAX,
    };
    TRY(pool_adopt(pool, source, close_file));
    return POOL_ALLOC(pool, &source->files, source->file_count);
}

Status source_open(Pool *pool, Source **opened, const Request *request) {
    TRY(source_create(pool, opened, request));
    Source *source = *opened;
    // Data that has the codec's shape as it stands, such as written samples, is not cut again.
    const Codec *known = request->known;
    if (known) {
        TRY(in_file(open_file(source, 0), source, 0));
        const bool is_cut = source->array.row_shape.axes < known->shape.axes;
        source->window = is_cut ? known->window : 0;
        const bool is_one_field =
            request->options->data_is_condition && source->array.rows == known->shape.extent[0];
        source->file_is_a_sample = is_cut && (known->file_is_a_sample || is_one_field);
    }
    for (size_t file = 0; file < source->file_count; file++)
        TRY(in_file(add_file(pool, source, file), source, file));
    if (source->count) return OK;
    return FAIL_USAGE("--window %zu is longer than every file of %s", source->window,
                      request->location.text);
}

const SourceFile *source_file_of(const Source *source, size_t sample) {
    size_t first = 0, last = source->file_count - 1;
    while (first < last) {
        const size_t middle = (first + last) / 2;
        if (sample < range_end(source->files[middle].samples))
            last = middle;
        else
            first = middle + 1;
    }
    return &source->files[first];
}

const char *source_locate(const Source *source, size_t *index_in_file, size_t sample) {
    const SourceFile *file = source_file_of(source, sample);
    *index_in_file = sample - file->samples.first;
    return source->request.location.paths[file - source->files];
}

Status source_switch_file(Source *source, size_t file) {
    TRY(in_file(open_file(source, file), source, file));
    const Array *array = &source->array;
    const size_t rows = source->rows_per_sample;
    if (array->rows >= source->files[file].samples.count * rows &&
        shape_values(&array->row_shape) * rows == shape_values(&source->shape) &&
        value_type_common(source->type, unpacked_type(array)) == source->type)
        return OK;
    return in_file(FAIL("it has changed since it was opened"), source, file);
}

// Turns numbers of the open file into the source's type, in place. That is never narrower, so going
// backwards overwrites only what has been converted.
static void unpack(const Source *source, char *numbers, size_t count) {
    enum { PIECE = 512 };
    const Array *array = &source->array;
    if (array->type == source->type && !array->conventions.is_packed) return;
    double values[PIECE];
    for (size_t end = count; end > 0;) {
        const size_t length = min_size(PIECE, end), first = end - length;
        values_widen(values, numbers + first * value_types[array->type].bytes, array->type, length);
        if (array->conventions.is_packed) conventions_apply(values, length, &array->conventions);
        values_narrow(numbers + first * value_types[source->type].bytes, values, source->type,
                      length);
        end = first;
    }
}

Status source_read_tile(Source *source, void *out, const Box *tile) {
    TRY(in_file(array_read_tile(&source->array, out, tile), source, source->open_file));
    unpack(source, out, box_values(tile));
    return OK;
}

// The rows of `file` that hold some of the samples.
static Range rows_in(const Source *source, const SourceFile *file, Range samples) {
    const Range part = range_overlap(samples, file->samples);
    return (Range){(part.first - file->samples.first) * source->rows_per_sample,
                   part.count * source->rows_per_sample};
}

Status source_fetch(Source *source, void *out, Range samples) {
    for (size_t done = 0; done < samples.count;) {
        const SourceFile *file = source_file_of(source, samples.first + done);
        TRY(source_switch_file(source, file - source->files));
        Box rows = array_box(&source->array);
        rows.along[0] = rows_in(source, file, samples);
        TRY(source_read_tile(source, (char *)out + done * source->sample_bytes, &rows));
        done += rows.along[0].count / source->rows_per_sample;
    }
    return OK;
}

static bool is_all(const double *values, size_t count, double wanted) {
    for (size_t i = 0; i < count; i++)
        if (values[i] != wanted) return false;
    return true;
}

// Puts NaN where one sample of `file` was never written.
static void mark_unwritten(const Source *source, const SourceFile *file, double *values,
                           size_t sample) {
    const size_t count = shape_values(&source->shape);
    const Range rows = rows_in(source, file, (Range){sample, 1});
    const size_t cells = count / source->rows_per_sample;
    const bool is_lost =
        (file->unwritten_rows && memchr(file->unwritten_rows + rows.first, true, rows.count)) ||
        (file->has_blank_samples && is_all(values, count, file->blank));
    if (!is_lost && !file->unwritten_cells) return;
    for (size_t i = 0; i < count; i++)
        if (is_lost || file->unwritten_cells[i % cells]) values[i] = NAN;
}

void source_widen(const Source *source, double *values, const void *stored, Range samples) {
    const size_t each = shape_values(&source->shape);
    values_widen(values, stored, source->type, samples.count * each);
    for (size_t done = 0; done < samples.count;) {
        const SourceFile *file = source_file_of(source, samples.first + done);
        const Range part = range_overlap(samples, file->samples);
        if (file->unwritten_rows || file->unwritten_cells)
            for (size_t i = 0; i < part.count; i++)
                mark_unwritten(source, file, values + (done + i) * each, part.first + i);
        conventions_apply(values + done * each, part.count * each, &file->conventions);
        done += part.count;
    }
}

void source_expect(const Source *source, Range samples) {
    const Array *array = &source->array;
    if (source->open_file == SIZE_MAX || !array->extent.is_known) return;
    const Range rows = rows_in(source, &source->files[source->open_file], samples);
    const size_t row_bytes = array_row_bytes(array);
    if (rows.count) // only a hint
        (void)posix_fadvise(array->extent.descriptor,
                            (off_t)(array->extent.offset + rows.first * row_bytes),
                            (off_t)(rows.count * row_bytes), POSIX_FADV_WILLNEED);
}
