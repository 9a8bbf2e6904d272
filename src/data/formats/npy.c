// NumPy's .npy: a signature, a version, the length of the header, and the header, such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (100, 28, 28), }
// A .npz file is a zip archive of them.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "data/formats/binary_file.h"
#include "data/formats/zip_member.h"

enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_HEADER = 1 << 16 };

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    (void)path;
    return memcmp(start, "\x93NUMPY", 6) == 0;
}

// What follows the key and its colon; empty if there is no such key.
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

// `text` starts as '<f4' does: a quote, the byte order, the family and the size.
static Status parse_type(ValueType *type, BinaryLayout *layout, const char *text) {
    if (*text == '[') return FAIL("it is a structured array; save it as CSV or HDF5");
    if (strlen(text) < 4) return FAIL("its header is damaged");
    layout->is_big_endian = text[1] == '>';
    if (value_type_find(type, text[2], strtoul(text + 3, NULL, 10))) return OK;
    return FAIL("its type %.*s is not bool, an integer or a float of up to 64 bits%s",
                (int)min_size(strcspn(text, ","), 12), text,
                text[2] == 'c' ? "; store real and imaginary parts as two channels" : "");
}

static Status parse_shape(Shape *shape, const char *text) {
    static const char separators[] = " ,L"; // Python 2 ended long integers with L
    if (*text != '(') return FAIL("its header is damaged");
    size_t axes = 0;
    for (const char *rest = text + 1 + strspn(text + 1, separators); *rest != ')'; axes++) {
        char *end;
        if (!isdigit((unsigned char)*rest)) return FAIL("its header is damaged");
        const size_t extent = strtoull(rest, &end, 10);
        if (axes < MAX_STORED_AXES) shape->extent[axes] = extent;
        rest = end + strspn(end, separators);
    }
    shape->axes = (int)axes;
    return shape_check_axes(axes);
}

static Status read_header(Pool *pool, Array *array, const Request *request, BinaryFile *file) {
    unsigned char start[LENGTH_AT + sizeof(uint32_t)];
    TRY(binary_read_at(file, start, 0, sizeof start));
    if (!recognises("", start)) return FAIL("it is not NPY");
    const size_t length_bytes = start[VERSION_AT] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    const size_t header_at = LENGTH_AT + length_bytes;
    size_t length = 0;
    for (size_t i = 0; i < length_bytes; i++) // little-endian
        length |= (size_t)start[LENGTH_AT + i] << 8 * i;
    if (length > LONGEST_HEADER) return FAIL("its header is damaged");

    char *header;
    TRY(POOL_ALLOC(pool, &header, length + 1));
    TRY(binary_read_at(file, header, header_at, length));
    BinaryLayout layout = {header_at + length,
                           .is_fortran_order = *value_of(header, "fortran_order") == 'T'};
    TRY(parse_type(&array->type, &layout, value_of(header, "descr")));
    TRY(parse_shape(&layout.shape, value_of(header, "shape")));
    return binary_attach_array(pool, array, file, layout, request);
}

static Status open_npy(Pool *pool, Array *array, const Request *request, const char *path) {
    BinaryFile *file;
    TRY(binary_open(pool, &file, path));
    return read_header(pool, array, request, file);
}

static bool recognises_npz(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    return memcmp(start, "PK\3\4", 4) == 0 && zip_holds_arrays(path);
}

static Status open_npz(Pool *pool, Array *array, const Request *request, const char *path) {
    BinaryFile *file;
    TRY(binary_open_in_zip(pool, &file, path, request->location.inner));
    return read_header(pool, array, request, file);
}

const Format npy_format = {"NPY", ".npy ", recognises, .open_array = open_npy};
const Format npz_format = {"NPZ", ".npz ", recognises_npz, .open_array = open_npz};
