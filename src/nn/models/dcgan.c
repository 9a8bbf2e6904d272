// The DCGAN of Radford et al. 2016, for grids of any size. The generator is the critic's mirror
// image. Checkpoints of format 1 rely on these layers and their names.
#include <stdio.h>

#include "nn/models/blueprint.h"

enum { WIDEST_MULTIPLE = 8, MOST_LINKS = 64 };

// A convolution on the way from the sample to a vector.
typedef struct {
    Sizes grid; // on the sample's side
    Sizes kernel, stride;
    size_t channels; // on the other side
} Link;

typedef enum { HALVE, KEEP_SIZE } Reach;

// Moves `grid` on to the other side.
static Link link_from(Sizes *grid, size_t channels, Reach reach) {
    Link link = {*grid, *grid, *grid, channels};
    for (int axis = 0; axis < grid->count; axis++) {
        const size_t size = grid->along[axis];
        const bool halves = reach == HALVE && size >= SMALLEST_HALVED;
        const size_t keeping_kernel = size > 1 ? 3 : 1;
        link.kernel.along[axis] = halves ? 4 : keeping_kernel;
        link.stride.along[axis] = halves ? 2 : 1;
    }
    if (reach == HALVE) *grid = grid_halved(*grid);
    return link;
}

// Gives all the links but the last, which covers the `smallest` grid.
static size_t plan_links(Link *links, Sizes *smallest, const Blueprint *plan) {
    size_t count = 0, channels = plan->width;
    *smallest = grid_of_form(&plan->network->form);
    links[count++] = link_from(smallest, channels, HALVE);
    for (int64_t i = 0; i < plan->options->extra_layers; i++)
        links[count++] = link_from(smallest, channels, KEEP_SIZE);
    while (grid_can_halve(*smallest)) {
        channels = min_size(2 * channels, WIDEST_MULTIPLE * plan->width);
        links[count++] = link_from(smallest, channels, HALVE);
    }
    return count;
}

typedef struct {
    char text[2 * sizeof(ExtentText) + 32];
} KernelText;

static KernelText kernel_text(const Link *link) {
    KernelText settings;
    snprintf(settings.text, sizeof settings.text, "kernel=%s stride=%s std=0.02",
             short_sizes_text(link->kernel).text, short_sizes_text(link->stride).text);
    return settings;
}

static Status build_generator(Blueprint *plan) {
    Link links[MOST_LINKS];
    Sizes smallest;
    const size_t count = plan_links(links, &smallest, plan);
    TRY(blueprint_latent(plan));
    TRY(blueprint_hidden(
        plan, plan->has_norm, "deconv grid=%s channels=%zu kernel=%s pad=0 std=0.02",
        sizes_text(smallest).text, links[count - 1].channels, short_sizes_text(smallest).text));
    for (size_t i = count - 1; i > 0; i--)
        TRY(blueprint_hidden(plan, plan->has_norm, "deconv grid=%s channels=%zu %s",
                             sizes_text(links[i].grid).text, links[i - 1].channels,
                             kernel_text(&links[i]).text));
    return blueprint_line(plan, "%d = deconv grid=sample channels=sample %s %s", plan->module,
                          kernel_text(links).text, blueprint_ending(plan));
}

static Status build_critic(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    Link links[MOST_LINKS];
    Sizes smallest;
    const size_t count = plan_links(links, &smallest, plan);
    TRY(blueprint_sample(plan));
    if (form->numbers) TRY(blueprint_append(plan, "numbers"));
    for (size_t i = 0; i < count; i++)
        TRY(blueprint_hidden(plan, plan->has_norm && i > 0, "conv channels=%zu %s",
                             links[i].channels, kernel_text(&links[i]).text));
    TRY(blueprint_line(plan, "%d = conv channels=%zu kernel=%s pad=0 std=0.02", plan->module,
                       1 + form->classes, short_sizes_text(smallest).text));
    return blueprint_project(plan);
}

const Builders dcgan_builders = {build_generator, build_critic};
