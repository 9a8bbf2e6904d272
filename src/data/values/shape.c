#include "data/values/shape.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MOST_GUESSED_CHANNELS = 4, MOST_GUESSED_FEATURES = 1024, MAX_CHANNELS = 65536 };

size_t shape_values(const Shape *shape) {
    size_t values = 1;
    for (int axis = 0; axis < shape->axes; axis++)
        if (__builtin_mul_overflow(values, shape->extent[axis], &values)) return SIZE_MAX;
    return values;
}

Status shape_check_axes(size_t axes) {
    if (axes == 0) return FAIL("it holds a single number, not samples");
    if (axes <= MAX_STORED_AXES) return OK;
    return FAIL("it has %zu axes, and the most is %d", axes, MAX_STORED_AXES);
}

bool shape_equal(const Shape *a, const Shape *b) {
    return a->axes == b->axes && memcmp(a->extent, b->extent, a->axes * sizeof *a->extent) == 0;
}

ShapeText shape_text(const Shape *shape) {
    ShapeText out = {"1"};
    for (int axis = 0, used = 0; axis < shape->axes; axis++)
        used += snprintf(out.text + used, sizeof out.text - used, "%s%zu", axis ? " x " : "",
                         shape->extent[axis]);
    return out;
}

bool layout_lacks_sample_axis(const char *layout) {
    return layout && !strpbrk(layout, "nN");
}

bool layout_puts_samples_last(const char *layout) {
    const char *samples = layout ? strpbrk(layout, "nN") : NULL;
    return samples && samples != layout && !samples[1];
}

static Status follow_layout(ChannelAxis *channels, const Shape *shape, const char *layout) {
    const char *axes = tolower((unsigned char)*layout) == 'n' ? layout + 1 : layout;
    const size_t count = layout_puts_samples_last(layout) ? strlen(axes) - 1 : strlen(axes);
    const char *channel = strpbrk(axes, "cC");
    const bool is_last = channel && channel == axes + count - 1;
    const bool is_misplaced = channel && channel != axes && !is_last;
    const bool is_repeated = channel && strpbrk(channel + 1, "cC");
    if (strspn(axes, "cdhwltxyzCDHWLTXYZ") != count || is_misplaced || is_repeated)
        return FAIL_USAGE("--layout cannot be '%s': it is up to three of d, h and w, with c before "
                          "or after them, and n first or last, as in nchw, ndhwc or hwcn",
                          layout);
    if (count != (size_t)shape->axes)
        return FAIL_USAGE("--layout %s gives a sample %zu axes, but it has %d (%s)", layout, count,
                          shape->axes, shape_text(shape).text);
    *channels = CHANNELS_NONE;
    if (channel) *channels = is_last ? CHANNELS_LAST : CHANNELS_FIRST;
    return OK;
}

Status layout_find_channels(ChannelAxis *channels, const Shape *shape, const char *layout) {
    static const char *const readings[] = {
        [2] = "nhw (maps), nwc or ncw (signals with channels last or first)",
        [3] = "ndhw (volumes), nhwc or nchw (maps with channels last or first)",
        [4] = "ndhwc or ncdhw (volumes with channels last or first)",
    };
    if (layout) return follow_layout(channels, shape, layout);
    *channels = CHANNELS_NONE;
    if (shape->axes == 1 && shape->extent[0] <= MOST_GUESSED_FEATURES) *channels = CHANNELS_LAST;
    if (shape->axes <= 1 || shape->axes > MAX_AXES + 1) return OK;

    const bool first_is_short = shape->extent[0] <= MOST_GUESSED_CHANNELS;
    const bool last_is_short = shape->extent[shape->axes - 1] <= MOST_GUESSED_CHANNELS;
    if (first_is_short != last_is_short)
        *channels = first_is_short ? CHANNELS_FIRST : CHANNELS_LAST;
    else if (shape->axes > 2 || first_is_short)
        return FAIL_USAGE("a sample of %s can be read in several ways; choose with --layout %s",
                          shape_text(shape).text, readings[shape->axes]);
    return OK;
}

Status layout_fill_form(SampleForm *form, const Shape *shape, ChannelAxis channels) {
    form->axes = channels == CHANNELS_NONE ? shape->axes : shape->axes - 1;
    if (form->axes < 0 || form->axes > MAX_AXES)
        return FAIL("a sample of %s has too many axes: the most is %d and one of channels",
                    shape_text(shape).text, MAX_AXES);
    const size_t *space = channels == CHANNELS_FIRST ? shape->extent + 1 : shape->extent;
    memcpy(form->extent, space, form->axes * sizeof *space);
    form->channels = 1;
    if (channels == CHANNELS_FIRST) form->channels = shape->extent[0];
    if (channels == CHANNELS_LAST) form->channels = shape->extent[shape->axes - 1];
    form->features = shape_values(shape);
    if (form->channels > MAX_CHANNELS)
        return FAIL("%zu channels are more than the limit of %d", form->channels, MAX_CHANNELS);
    return OK;
}
