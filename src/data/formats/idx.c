// IDX, the format of MNIST: two zeros, a type, the number of axes, then big-endian extents.
#include <endian.h>

#include "data/formats/binary_file.h"

static const struct {
    unsigned char code;
    ValueType type;
} types[] = {{0x08, VALUE_UINT8}, {0x09, VALUE_INT8},    {0x0B, VALUE_INT16},
             {0x0C, VALUE_INT32}, {0x0D, VALUE_FLOAT32}, {0x0E, VALUE_FLOAT64}};

static bool find_type(ValueType *type, const unsigned char *start) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *type = types[i].type;
        if (start[0] == 0 && start[1] == 0 && start[2] == types[i].code) return true;
    }
    return false;
}

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    (void)path;
    ValueType type;
    return find_type(&type, start);
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    BinaryFile *file;
    unsigned char start[4];
    uint32_t stored[MAX_STORED_AXES];
    TRY(binary_open(pool, &file, path));
    TRY(binary_read_at(file, start, 0, sizeof start));
    if (!find_type(&array->type, start)) return FAIL("it is not IDX");
    const size_t axes = start[3];
    TRY(shape_check_axes(axes));
    TRY(binary_read_at(file, stored, sizeof start, axes * sizeof *stored));
    BinaryLayout layout = {sizeof start + axes * sizeof *stored, .is_big_endian = true,
                           .shape.axes = (int)axes};
    for (size_t axis = 0; axis < axes; axis++)
        layout.shape.extent[axis] = be32toh(stored[axis]);
    return binary_attach_array(pool, array, file, layout, request);
}

const Format idx_format = {"IDX", ".idx ", recognises, .open_array = open_array};
