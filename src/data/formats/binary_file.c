#include "data/formats/binary_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "data/formats/storage.h"
#include "data/formats/zip_member.h"

enum { GZIP_BUFFER = 1 << 16, LARGEST_READ = 1 << 30, BEST_GZIP_RATIO = 1032 };

struct BinaryFile {
    gzFile stream; // zlib passes other files through as they are
    int descriptor;
    uint64_t size;
    bool is_gzipped;
    ZipMember *member; // if it is in a zip archive, in place of `stream` and `descriptor`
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
    if (!file->stream) {
        (void)close(file->descriptor);
        return FAIL("out of memory");
    }
    TRY(pool_adopt(pool, file->stream, close_stream));
    if (gzbuffer(file->stream, GZIP_BUFFER) != 0) return FAIL("out of memory");
    file->size = info.st_size;
    file->is_gzipped = !gzdirect(file->stream);
    return OK;
}

Status binary_open_in_zip(Pool *pool, BinaryFile **opened, const char *path, const char *name) {
    TRY(POOL_ALLOC(pool, opened, 1));
    BinaryFile *file = *opened;
    TRY(zip_member_open(pool, &file->member, path, name));
    file->size = zip_member_size(file->member);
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

static Status read_gzipped_at(BinaryFile *file, void *out, uint64_t offset, size_t bytes) {
    size_t length;
    if (gzseek(file->stream, (z_off_t)offset, SEEK_SET) < 0)
        return FAIL("its gzip stream is damaged");
    TRY(binary_read_next(file, out, &length, bytes));
    return length == bytes ? OK : FAIL("it is truncated");
}

Status binary_read_at(BinaryFile *file, void *out, uint64_t offset, size_t bytes) {
    if (file->member) return zip_member_read(file->member, out, offset, bytes);
    if (file->is_gzipped) return read_gzipped_at(file, out, offset, bytes);
    for (size_t done = 0; done < bytes;) {
        const ssize_t length = pread(file->descriptor, (char *)out + done,
                                     min_size(bytes - done, LARGEST_READ), (off_t)(offset + done));
        if (length < 0) return FAIL_ERRNO("reading failed");
        if (length == 0) return FAIL("it is truncated");
        done += length;
    }
    return OK;
}

typedef struct {
    BinaryFile *file;
    BinaryLayout layout;
} BinaryArray;

// Reads the box in runs, each as long as its last axes allow.
static Status read_box(const Array *array, void *out, const Box *box) {
    static const int c_order[MAX_STORED_AXES] = {0, 1, 2, 3, 4};
    const BinaryArray *binary = array->storage.state;
    const size_t bytes = value_types[array->type].bytes;
    const Box whole = box_of_shape(&array->storage.shape);
    int cut = box->axes - 1;
    while (cut > 0 && box->along[cut].count == whole.along[cut].count)
        cut--;
    Shape grid = array->storage.shape;
    for (int axis = 0; axis < cut; axis++)
        grid.extent[axis] = 1;

    size_t end = 0;
    for (size_t i = 0, runs = box_tile_count(box, &grid); i < runs; i++) {
        const Box run = box_tile(box, &grid, c_order, i);
        const size_t first = box_offset(&whole, &run), count = box_values(&run);
        TRY(binary_read_at(binary->file, (char *)out + i * count * bytes,
                           binary->layout.offset + first * bytes, count * bytes));
        end = first + count;
    }
    if (binary->layout.is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        values_swap_bytes(out, array->type, box_values(box));
    if (!binary->file->is_gzipped || end < box_values(&whole)) return OK;
    char beyond; // zlib compares its checksum on reaching the end
    size_t length;
    return binary_read_next(binary->file, &beyond, &length, 1);
}

Status binary_attach_array(Pool *pool, Array *array, BinaryFile *file, BinaryLayout layout,
                           const Request *request) {
    BinaryArray *binary;
    TRY(POOL_ALLOC(pool, &binary, 1));
    *binary = (BinaryArray){file, layout};
    const bool is_deflated = file->member && zip_member_is_compressed(file->member);
    array->storage = (Storage){.shape = layout.shape,
                               .is_reversed = layout.is_fortran_order,
                               .is_stream = file->is_gzipped || is_deflated,
                               .read = read_box,
                               .state = binary};
    for (int axis = 0; layout.is_fortran_order && axis < layout.shape.axes; axis++)
        array->storage.shape.extent[axis] = layout.shape.extent[layout.shape.axes - 1 - axis];
    array->extent.is_known = !file->is_gzipped && !file->member;
    array->extent.descriptor = file->descriptor;
    array->extent.offset = layout.offset;
    TRY(storage_attach(array, request));

    const uint64_t needed = layout.offset + array->rows * array_row_bytes(array);
    if (needed / (file->is_gzipped ? BEST_GZIP_RATIO : 1) <= file->size) return OK;
    return FAIL("it is truncated: its header claims %zu rows of %s, which take %llu bytes, but it "
                "has %llu",
                array->rows, shape_text(&array->row_shape).text, (unsigned long long)needed,
                (unsigned long long)file->size);
}
