// A TIFF file of several pages, as an array with a row for each. Single pages go to images.c.
#include "data/formats/tiff_file.h"

typedef struct {
    TiffFile *file;
    TiffPage first;
} Stack;

// A file that cannot be opened counts as a stack, so that the message is about that file alone.
static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    SCOPED_POOL(scratch);
    TiffFile *file;
    if (!tiff_is_recognised(start)) return false;
    return tiff_open(&scratch, &file, path) != OK || tiff_page_count(file) > 1;
}

static Status read_page(void *out, const Stack *stack, size_t index) {
    TiffPage page;
    TRY(tiff_turn_to(stack->file, index));
    TRY(tiff_describe(&page, stack->file));
    if (!page.has_fill) { // it is usually said on the first page only
        page.has_fill = stack->first.has_fill;
        page.fill = stack->first.fill;
    }
    TRY(tiff_check_alike(&page, &stack->first));
    return tiff_read(out, stack->file);
}

static Status read_rows(Array *array, void *out, Range rows) {
    for (size_t i = 0; i < rows.count; i++)
        TRY(status_in(
            read_page((char *)out + i * array_row_bytes(array), array->state, rows.first + i),
            "page %zu", rows.first + i + 1));
    return OK;
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    if (layout_puts_samples_last(request->options->layout))
        return FAIL_USAGE("its pages are the first axis, so --layout cannot end with n");
    Stack *stack;
    TRY(POOL_ALLOC(pool, &stack, 1));
    TRY(tiff_open(pool, &stack->file, path));
    TRY(tiff_describe(&stack->first, stack->file));
    array->read = read_rows;
    array->state = stack;
    return tiff_shape_array(array, &stack->first, tiff_page_count(stack->file));
}

const Format tiff_stack_format = {"a stack of TIFF pages", "", recognises,
                                  .open_array = open_array};
