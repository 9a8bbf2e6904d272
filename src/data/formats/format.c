#include "data/formats/format.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "data/formats/binary_file.h"
#include "data/formats/foreign.h"
#include "data/formats/pattern.h"
#include "data/formats/tiff_file.h"
#include "data/formats/toy.h"
#include "data/formats/zip_member.h"

// The first that recognises a file reads it. Text comes after these, as almost anything passes for
// it.
static const Format *const binary_formats[] = {&npy_format,        &npz_format,    &idx_format,
                                               &tiff_stack_format, &images_format, &hdf5_format};

// Far past any disk, and small enough that no count of bytes overflows.
static const size_t most_values_in_a_file = (size_t)1 << 56;

// The others are numbered by their places in binary_formats.
enum { CSV_NUMBER = COUNT_OF(binary_formats), TOY_NUMBER };

const Format *format_with_number(size_t number) {
    if (number == TOY_NUMBER) return &toy_format;
    return number == CSV_NUMBER ? &csv_format : binary_formats[number];
}

size_t format_number(const Format *format) {
    size_t number = 0;
    while (format_with_number(number) != format)
        number++;
    return number;
}

static bool extension_promises(const Format *format, const char *path) {
    const char *extension = strrchr(path, '.');
    const char *listed = extension ? strcasestr(format->extensions, extension) : NULL;
    return listed && listed[strlen(extension)] == ' ';
}

static Status fail_as_foreign(const ForeignFormat *foreign) {
    return FAIL("it is %s; %s", foreign->name, foreign->advice);
}

static Status read_start(unsigned char start[SIGNATURE_BYTES], const char *path) {
    SCOPED_POOL(scratch);
    BinaryFile *file;
    size_t length;
    TRY(binary_open(&scratch, &file, path));
    TRY(binary_read_next(file, start, &length, SIGNATURE_BYTES));
    memset(start + length, ' ', SIGNATURE_BYTES - length);
    return length ? OK : FAIL("the file is empty");
}

static Status recognise_file(const Format **format, const char *path) {
    unsigned char start[SIGNATURE_BYTES];
    TRY(read_start(start, path));
    // This comes first, or a tar archive would pass for the first HDF5 file in it.
    const ForeignFormat *foreign = foreign_format_of_file(path);
    if (foreign && !npz_format.recognises(path, start)) return fail_as_foreign(foreign);
    // The raw files of cameras and microscopes start as TIFF does.
    foreign = tiff_is_recognised(start) ? foreign_format_of_name(path) : NULL;
    if (foreign) return fail_as_foreign(foreign);
    const Format *promised = NULL;
    for (size_t i = 0; i < COUNT_OF(binary_formats); i++) {
        *format = binary_formats[i];
        if ((*format)->recognises(path, start)) return OK;
        if (extension_promises(*format, path)) promised = *format;
    }
    if (promised) return FAIL("it is not %s, in spite of its name", promised->name);

    *format = &csv_format;
    // In a file that is named as text, the reader gives the line of a stray zero.
    const bool is_binary = file_looks_binary(path) && !extension_promises(&csv_format, path);
    if (!is_binary && csv_format.recognises(path, start)) return OK;
    foreign = foreign_format_of_name(path);
    if (foreign) return fail_as_foreign(foreign);
    return FAIL("it is binary, but not NPY, NPZ, IDX, HDF5, PNG, JPEG or TIFF; save it as one of "
                "those, or as CSV");
}

static Status recognise(const Format **format, const char *path) {
    *format = &images_format;
    if (!path_is_folder(path)) return recognise_file(format, path);
    const ForeignFormat *foreign = foreign_format_of_folder(path);
    return foreign ? fail_as_foreign(foreign) : OK;
}

// Finds the files that the text names up to `end`.
static Status expand(Pool *pool, Location *location, const char *end) {
    const char *pattern;
    TRY(pool_format(pool, &pattern, "%.*s", (int)(end - location->text), location->text));
    return pattern_expand(pool, &location->paths, &location->path_count, pattern);
}

// A colon starts the name of a dataset, unless it is part of the name of a file or folder.
static Status find_files(Pool *pool, Location *location) {
    const char *text = location->text, *end = text + strlen(text);
    TRY(expand(pool, location, end));
    while (location->path_count == 0 && (end = memrchr(text, ':', end - text))) {
        TRY(expand(pool, location, end));
        // Only a file has datasets, so in runs:1/x.npy the folder runs is not meant.
        if (location->path_count && path_is_folder(location->paths[0])) location->path_count = 0;
        location->inner = end[1] ? end + 1 : NULL;
    }
    if (location->path_count) return OK;

    if (strpbrk(text, "*?[")) return FAIL("no file matches the pattern");
    const int reason = access(text, F_OK) == 0 ? ENOENT : errno;
    const char *toy = reason == ENOENT ? toy_nearest_name(text) : NULL;
    if (toy) return FAIL("no such file; did you mean the built-in set %s?", toy);
    return FAIL("%s", strerror(reason));
}

static Status locate(Pool *pool, Location *location) {
    if (toy_exists(location->text)) {
        location->format = &toy_format;
        location->paths = &location->text;
        location->path_count = 1;
        return OK;
    }
    TRY(find_files(pool, location));
    TRY(recognise(&location->format, location->paths[0]));
    if (location->inner && location->format != &hdf5_format && location->format != &npz_format)
        return FAIL("it is %s, and only HDF5 and NPZ have parts with names",
                    location->format->name);
    return OK;
}

Status location_find(Pool *pool, Location *location, const char *text) {
    *location = (Location){.text = text};
    return status_in(locate(pool, location), "cannot read %s", text);
}

Status location_holds_table(bool *answer, const Location *location) {
    *answer = location->format->read_table != NULL;
    if (!location->format->holds_table) return OK;
    return status_in(location->format->holds_table(answer, location), "cannot read %s",
                     location->text);
}

Status array_set_shape(Array *array, const uint64_t *extents, size_t axes) {
    if (axes == 0) return FAIL("it holds a single number, not samples");
    if (axes > MAX_STORED_AXES)
        return FAIL("it has %zu axes, and the most is %d", axes, MAX_STORED_AXES);
    array->rows = extents[0];
    array->row_shape.axes = (int)axes - 1;
    for (size_t axis = 1; axis < axes; axis++)
        array->row_shape.extent[axis - 1] = extents[axis];
    const size_t values = shape_values(&array->row_shape);
    if (values == 0 || array->rows == 0) return FAIL("it holds no samples");
    if (values > MAX_SAMPLE_VALUES)
        return FAIL("a sample of %s is past the limit of %d values",
                    shape_text(&array->row_shape).text, MAX_SAMPLE_VALUES);
    if (array->rows > most_values_in_a_file / values)
        return FAIL("its header claims %zu rows, more than a file can hold", array->rows);
    return OK;
}
