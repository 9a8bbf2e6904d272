// NumPy's .npy: a signature, a version, the length of the header, and the header, such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (100, 28, 28), }
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "data/formats/binary_file.h"

enum { LONGEST_HEADER = 1 << 16, MOST_AXES = 64 };

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    (void)path;
    return memcmp(start, "\x93NUMPY", 6) == 0;
}

// What follows the key and its colon; empty if there is no such key.
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static Status parse_type(ValueType *type, BinaryLayout *layout, const char *text) {
    if (*text == '[') return FAIL("it is a structured array; save it as CSV or HDF5");
    if (strlen(text) < 4) return FAIL("its header is damaged");
    layout->is_big_endian = text[1] == '>';
    if (value_type_find(type, text[2], strtoul(text + 3, NULL, 10))) return OK;
    return FAIL("its type %.*s is not bool, an integer or a float of up to 64 bits%s",
                (int)min_size(strcspn(text, ","), 12), text,
                text[2] == 'c' ? "; store real and imaginary parts as two channels" : "");
}

static Status parse_shape(Array *array, const char *text) {
    uint64_t extents[MOST_AXES];
    size_t axes = 0;
    if (*text != '(') return FAIL("its header is damaged");
    for (char *rest = (char *)text + 1; *(rest += strspn(rest, " ,L")) != ')';) {
        if (!isdigit((unsigned char)*rest) || axes == MOST_AXES)
            return FAIL("its header is damaged");
        extents[axes++] = strtoull(rest, &rest, 10);
    }
    return array_set_shape(array, extents, axes);
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    (void)request;
    BinaryFile *file;
    unsigned char start[12];
    TRY(binary_open(pool, &file, path));
    TRY(binary_read_at(file, start, 0, sizeof start));
    if (!recognises(path, start)) return FAIL("it is not NPY");
    const size_t header_at = start[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = header_at; i-- > 8;)
        length = length << 8 | start[i];
    if (length > LONGEST_HEADER) return FAIL("its header is damaged");

    char *header;
    TRY(POOL_ALLOC(pool, &header, length + 1));
    TRY(binary_read_at(file, header, header_at, length));
    BinaryLayout layout = {header_at + length,
                           .is_fortran_order = *value_of(header, "fortran_order") == 'T'};
    TRY(parse_type(&array->type, &layout, value_of(header, "descr")));
    TRY(parse_shape(array, value_of(header, "shape")));
    return binary_attach_array(pool, array, file, layout);
}

const Format npy_format = {"NPY", ".npy ", recognises, .open_array = open_array};
