#include "data/formats/format.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "data/formats/binary_file.h"
#include "data/formats/toy.h"

// The first that recognises a file reads it.
static const Format *const formats[] = {&npy_format, &idx_format, &images_format, &hdf5_format,
                                        &csv_format};

static const struct {
    const char *signature, *advice;
} foreign_formats[] = {
    {"PK\3\4", "a zip archive, such as .xlsx or .npz; unpack it, or save it as CSV or NPY"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
    {"PAR1", "a Parquet file; save it as CSV or HDF5"},
    {"CDF\1", "classic NetCDF; nccopy -k nc4 turns it into HDF5"},
    {"CDF\2", "classic NetCDF; nccopy -k nc4 turns it into HDF5"},
    {"SIMPLE  ", "a FITS file; save it as NPY or HDF5"},
};

static bool extension_promises(const Format *format, const char *path) {
    const char *extension = strrchr(path, '.');
    const char *listed = extension ? strcasestr(format->extensions, extension) : NULL;
    return listed && listed[strlen(extension)] == ' ';
}

static Status recognise(const Format **format, const char *path) {
    SCOPED_POOL(scratch);
    BinaryFile *file;
    unsigned char start[SIGNATURE_BYTES] = {0};
    size_t length;
    TRY(binary_open(&scratch, &file, path));
    TRY(binary_read_next(file, start, &length, sizeof start));
    if (length == 0) return FAIL("the file is empty");
    for (size_t i = 0; i < COUNT_OF(foreign_formats); i++)
        if (memcmp(start, foreign_formats[i].signature, strlen(foreign_formats[i].signature)) == 0)
            return FAIL("it is %s", foreign_formats[i].advice);
    if (length < sizeof start) memset(start + length, ' ', sizeof start - length);
    const Format *promised = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        *format = formats[i];
        if (promised && *format == &csv_format) break; // almost anything passes for text
        if ((*format)->recognises(path, start)) return OK;
        if (extension_promises(*format, path)) promised = *format;
    }
    if (promised) return FAIL("it is not %s, in spite of its name", promised->name);
    return FAIL("it is not a table, NPY, IDX, HDF5, PNG or JPEG");
}

static int compare_naturally(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void release_matches(void *matches) {
    globfree(matches);
}

static Status expand(Pool *pool, Location *location, const char *pattern) {
    if (access(pattern, F_OK) == 0) {
        TRY(POOL_ALLOC(pool, &location->paths, 1));
        location->paths[location->path_count++] = pattern;
        return OK;
    }
    if (!strpbrk(pattern, "*?[")) {
        const char *toy = errno == ENOENT ? toy_nearest_name(pattern) : NULL;
        return toy ? FAIL("no such file; did you mean the built-in set %s?", toy)
                   : FAIL("%s", strerror(errno));
    }
    glob_t *matches;
    TRY(POOL_ALLOC(pool, &matches, 1));
    const int result = glob(pattern, GLOB_NOSORT, NULL, matches);
    TRY(pool_adopt(pool, matches, release_matches));
    if (result != 0) return FAIL("no file matches the pattern");
    location->paths = (const char **)matches->gl_pathv;
    location->path_count = matches->gl_pathc;
    qsort(location->paths, location->path_count, sizeof *location->paths, compare_naturally);
    return OK;
}

static Status locate(Pool *pool, Location *location) {
    const char *path = location->text;
    if (toy_exists(path)) {
        location->format = &toy_format;
        location->paths = &location->text;
        location->path_count = 1;
        return OK;
    }
    const char *colon = strstr(path, ":/") ? strstr(path, ":/") : strrchr(path, ':');
    if (colon && access(path, F_OK) != 0) {
        location->inner = colon[1] ? colon + 1 : NULL;
        TRY(pool_format(pool, &path, "%.*s", (int)(colon - path), path));
    }
    TRY(expand(pool, location, path));
    location->format = &images_format;
    if (!path_is_folder(location->paths[0])) TRY(recognise(&location->format, location->paths[0]));
    if (location->inner && location->format != &hdf5_format)
        return FAIL("it is %s, and only HDF5 has datasets", location->format->name);
    return OK;
}

Status location_find(Pool *pool, Location *location, const char *text) {
    *location = (Location){.text = text};
    return status_in(locate(pool, location), "cannot read %s", text);
}

Status location_holds_table(bool *answer, const Location *location) {
    *answer = location->format->read_table;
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
    if (array->rows > ((size_t)1 << 56) / values)
        return FAIL("its header claims %zu rows, more than a file can hold", array->rows);
    return OK;
}
