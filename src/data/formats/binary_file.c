#include "data/formats/binary_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { GZIP_BUFFER = 1 << 16, LARGEST_READ = 1 << 30, BEST_GZIP_RATIO = 1032 };

struct BinaryFile {
    gzFile stream; // zlib passes other files through as they are
    int descriptor;
    uint64_t size;
    bool is_gzipped;
};

static void close_stream(void *stream) {
    (void)gzclose(stream);
}

Status binary_open(Pool *pool, BinaryFile **opened, const char *path) {
    TRY(POOL_ALLOC(pool, opened, 1));
    BinaryFile *file = *opened;
    struct stat info;
    if (stat(path, &info) != 0) return FAIL_ERRNO("it cannot be opened");
    if (!S_ISREG(info.st_mode))
        return FAIL("it is not a regular file; data is read more than once, so save it to one");
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0) return FAIL_ERRNO("it cannot be opened");
    file->stream = gzdopen(file->descriptor, "rb");
    if (!file->stream) return close(file->descriptor), FAIL("out of memory");
    TRY(pool_adopt(pool, file->stream, close_stream));
    if (gzbuffer(file->stream, GZIP_BUFFER) != 0) return FAIL("out of memory");
    file->size = info.st_size;
    file->is_gzipped = !gzdirect(file->stream);
    return OK;
}

Status binary_read_next(BinaryFile *file, void *out, size_t *length, size_t wanted) {
    *length = gzfread(out, 1, wanted, file->stream);
    int code;
    gzerror(file->stream, &code);
    if (code == Z_OK) return OK;
    if (code == Z_ERRNO) return FAIL_ERRNO("reading failed");
    return FAIL("its gzip stream is %s", code == Z_BUF_ERROR ? "truncated" : "damaged");
}

Status binary_read_at(BinaryFile *file, void *out, uint64_t offset, size_t bytes) {
    size_t done = 0;
    if (file->is_gzipped) {
        if (gzseek(file->stream, (z_off_t)offset, SEEK_SET) < 0)
            return FAIL("its gzip stream is damaged");
        TRY(binary_read_next(file, out, &done, bytes));
    }
    for (ssize_t length = 1; !file->is_gzipped && done < bytes && length; done += length) {
        length = pread(file->descriptor, (char *)out + done, min_size(bytes - done, LARGEST_READ),
                       (off_t)(offset + done));
        if (length < 0) return FAIL_ERRNO("reading failed");
    }
    return done == bytes ? OK : FAIL("it is truncated");
}

typedef struct {
    BinaryFile *file;
    BinaryLayout layout;
} BinaryArray;

// In Fortran order each value of a row starts a run over all rows, and the axes are reversed.
static Status read_fortran(const Array *array, char *out, Range rows) {
    const BinaryArray *binary = array->state;
    const Shape *shape = &array->row_shape;
    const size_t bytes = value_types[array->type].bytes, values = shape_values(shape);
    SCOPED_POOL(scratch);
    char *run;
    TRY(POOL_ALLOC(&scratch, &run, rows.count * bytes));
    for (size_t stored = 0; stored < values; stored++) {
        size_t place = 0, rest = stored;
        for (int axis = 0; axis < shape->axes; rest /= shape->extent[axis++])
            place = place * shape->extent[axis] + rest % shape->extent[axis];
        TRY(binary_read_at(binary->file, run,
                           binary->layout.offset + (stored * array->rows + rows.first) * bytes,
                           rows.count * bytes));
        for (size_t row = 0; row < rows.count; row++)
            memcpy(out + (row * values + place) * bytes, run + row * bytes, bytes);
    }
    return OK;
}

static Status read_rows(Array *array, void *out, Range rows) {
    const BinaryArray *binary = array->state;
    const size_t row_bytes = array_row_bytes(array);
    if (binary->layout.is_fortran_order)
        TRY(read_fortran(array, out, rows));
    else
        TRY(binary_read_at(binary->file, out, binary->layout.offset + rows.first * row_bytes,
                           rows.count * row_bytes));
    if (binary->layout.is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        values_swap_bytes(out, array->type, rows.count * shape_values(&array->row_shape));
    if (!binary->file->is_gzipped || range_end(rows) < array->rows) return OK;
    char beyond; // zlib compares its checksum on reaching the end
    size_t length;
    return binary_read_next(binary->file, &beyond, &length, 1);
}

Status binary_attach_array(Pool *pool, Array *array, BinaryFile *file, BinaryLayout layout) {
    const uint64_t needed = layout.offset + array->rows * array_row_bytes(array);
    if (needed / (file->is_gzipped ? BEST_GZIP_RATIO : 1) > file->size)
        return FAIL("it is truncated: its header claims %zu rows of %s, which take %llu bytes, but "
                    "it has %llu",
                    array->rows, shape_text(&array->row_shape).text, (unsigned long long)needed,
                    (unsigned long long)file->size);
    if (file->is_gzipped && layout.is_fortran_order)
        return FAIL("Fortran order cannot be read from a gzipped file; gunzip it");
    BinaryArray *binary;
    TRY(POOL_ALLOC(pool, &binary, 1));
    *binary = (BinaryArray){file, layout};
    array->state = binary;
    array->read = read_rows;
    array->extent.is_known = !file->is_gzipped && !layout.is_fortran_order;
    array->extent.descriptor = file->descriptor;
    array->extent.offset = layout.offset;
    return OK;
}
