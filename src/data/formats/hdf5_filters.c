#include "data/formats/hdf5_filters.h"

#include <stdint.h>
#include <string.h>

#include "base/numbers.h"

enum { LZF_FILTER = 32000 };

// From the HDF Group's register. A file need not hold the names of its filters.
static const struct {
    H5Z_filter_t id;
    const char *name;
} filter_names[] = {
    {H5Z_FILTER_SZIP, "szip"}, {305, "lzo"},   {307, "bzip2"},  {32001, "blosc"}, {32004, "lz4"},
    {32008, "bitshuffle"},     {32013, "zfp"}, {32015, "zstd"}, {32017, "sz"},    {32026, "blosc2"},
};

// LZF is a series of items. The top three bits of an item's first byte are 0 for a run of literal
// bytes, and otherwise give the length of a repeat of earlier output.
enum { LZF_LOW_BITS = 5, LZF_LOW_MASK = 31, LZF_LONG_REPEAT = 7, LZF_SHORTEST_REPEAT = 2 };

// Gives the length of the output, or 0 if the input is damaged or needs more than `room`.
static size_t lzf_expand(uint8_t *out, size_t room, const uint8_t *in, size_t in_bytes) {
    const uint8_t *end = in + in_bytes;
    size_t done = 0;
    while (in < end) {
        const size_t low = *in & LZF_LOW_MASK;
        size_t length = *in++ >> LZF_LOW_BITS;
        if (length == 0) {
            length = low + 1;
            if (length > (size_t)(end - in) || length > room - done) return 0;
            memcpy(out + done, in, length);
            in += length;
        } else {
            if (length == LZF_LONG_REPEAT && in < end) length += *in++;
            if (in == end) return 0;
            const size_t distance = (low << 8 | *in++) + 1;
            length += LZF_SHORTEST_REPEAT;
            if (distance > done || length > room - done) return 0;
            for (size_t i = done; i < done + length; i++) // a repeat may overlap its own output
                out[i] = out[i - distance];
        }
        done += length;
    }
    return done;
}

// h5py's own compressor, which HDF5 lacks. Its third parameter is the size of a chunk.
static size_t lzf_filter(unsigned flags, size_t parameter_count, const unsigned parameters[],
                         size_t bytes, size_t *capacity, void **buffer) {
    enum { CHUNK_BYTES = 2, HEADROOM = 64 }; // for what an earlier filter adds, such as a checksum
    if (!(flags & H5Z_FLAG_REVERSE) || parameter_count <= CHUNK_BYTES) return 0;
    const size_t room = (size_t)parameters[CHUNK_BYTES] + HEADROOM;
    void *expanded = H5allocate_memory(room, false);
    const size_t length = expanded ? lzf_expand(expanded, room, *buffer, bytes) : 0;
    if (length == 0) {
        (void)H5free_memory(expanded);
        return 0;
    }
    (void)H5free_memory(*buffer);
    *buffer = expanded;
    *capacity = room;
    return length;
}

static Status prepare_filter(H5Z_filter_t id) {
    static const H5Z_class2_t lzf = {H5Z_CLASS_T_VERS, LZF_FILTER, .decoder_present = true,
                                     .name = "lzf", .filter = lzf_filter};
    if (H5Zfilter_avail(id) > 0) return OK; // built in, or found as a plugin
    if (id == LZF_FILTER) {
        TRY_HDF5(H5Zregister(&lzf));
        return OK;
    }
    const char *name = "a plugin";
    for (size_t i = 0; i < COUNT_OF(filter_names); i++)
        if (filter_names[i].id == id) name = filter_names[i].name;
    return FAIL(
        "it is compressed with %s (HDF5 filter %d), which this HDF5 library lacks. Set "
        "HDF5_PLUGIN_PATH to a folder with that filter's plugin, such as the plugins folder "
        "of Python's hdf5plugin, or save the data again with gzip, lzf or no compression",
        name, id);
}

Status hdf5_prepare_filters(hid_t creation) {
    const int count = H5Pget_nfilters(creation);
    TRY_HDF5(count);
    for (int i = 0; i < count; i++) {
        const H5Z_filter_t id = H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL);
        TRY_HDF5(id);
        TRY(prepare_filter(id));
    }
    return OK;
}
