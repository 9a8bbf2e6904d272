#include "cli/large_field.h"

#include <string.h>

#include "comm/comm.h"
#include "data/encoding/codec_resize.h"
#include "data/output/tiled.h"
#include "data/values/axes.h"
#include "kernel/amounts.h"
#include "kernel/sums.h"

static const double MOST_VALUES = 1e13;

Status large_field_create(Pool *pool, LargeField *field, const Model *model, const char *size) {
    const SampleForm *form = &model->codec->form;
    Shape grid;
    Codec *codec;
    if (form->axes == 0) return FAIL_USAGE("these samples have no axes");
    TRY(sizes_parse_for(&grid, size, form->axes));
    if ((double)shape_values(&grid) * (double)form->channels > MOST_VALUES)
        return FAIL_USAGE("a sample may have at most %g values", MOST_VALUES);
    Sizes sizes = {.count = grid.axes};
    memcpy(sizes.along, grid.extent, sizeof sizes.along);
    TRY(tiles_create(pool, &field->tiles, &model->gan, model->generator, sizes));
    TRY(codec_resize(pool, &codec, model->codec, &grid));
    field->codec = codec;
    return OK;
}

// One sample that is being drawn.
typedef struct {
    LargeField *field;
    const float *condition; // encoded
    uint64_t seed, index;
} Sample;

// As [z][y][x][channels].
static Box box_of(const Range along[MAX_AXES], size_t channels) {
    return (Box){MAX_AXES + 1, {along[0], along[1], along[2], {0, channels}}};
}

static Box whole_box(Extent extent) {
    const Range along[] = {{0, extent.grid[0]}, {0, extent.grid[1]}, {0, extent.grid[2]}};
    return box_of(along, extent.channels);
}

// Puts a tile into its place in `out`, which holds the part `within` of the field.
static Status generate(float *out, const Box *within, const Sample *sample, size_t tile) {
    Tiles *tiles = &sample->field->tiles;
    const float *values;
    Range along[MAX_AXES];
    tiles_locate(along, tiles, tile);
    const Box box = box_of(along, tiles->tile.channels), made = whole_box(tiles->tile);
    TRY(tiles_generate(&values, tiles, tile, sample->condition, sample->seed, sample->index));
    if (!all_finite(values, box_values(&made)))
        return FAIL("the generator gave NaN; is the condition in range?");
    box_copy(out + box_offset(within, &box), box_strides(within), values, box_strides(&made), &box,
             sizeof *out);
    return OK;
}

enum { PIECE = 1024 }; // values of a channel that are converted at a time, on the stack

static void take_amounts(float *amounts, const float *values, Range cells, const SampleForm *form,
                         size_t channel) {
    for (size_t i = 0; i < cells.count; i++)
        amounts[i] = values[(cells.first + i) * form->channels + channel];
    amounts_decode(amounts, &form->traits->scales[channel], amounts, cells.count);
}

// `sums` has one for each channel.
static void add_amounts(AmountSum *sums, const float *values, size_t count,
                        const SampleForm *form) {
    float amounts[PIECE];
    for (size_t channel = 0; channel < form->channels; channel++)
        for (Range some = {0};
             range_next_piece(&some, (Range){0, count / form->channels}, PIECE);) {
            take_amounts(amounts, values, some, form, channel);
            for (size_t i = 0; i < some.count; i++)
                amount_sum_add(&sums[channel], &form->traits->scales[channel], amounts[i]);
        }
}

// Scales a part of a field whose `sums` are known, so that the whole has the data's constant mean.
static void keep_totals(float *values, size_t count, const AmountSum *sums,
                        const SampleForm *form) {
    float amounts[PIECE];
    for (size_t channel = 0; channel < form->channels; channel++) {
        const AmountScale *scale = &form->traits->scales[channel];
        const Total *total = &form->traits->totals[channel];
        if (total->kind != TOTAL_CONSTANT) continue;
        const Rescaling rescaling = rescaling_to((float)total->offset, sums[channel], scale);
        for (Range some = {0};
             range_next_piece(&some, (Range){0, count / form->channels}, PIECE);) {
            take_amounts(amounts, values, some, form, channel);
            for (size_t i = 0; i < some.count; i++)
                amounts[i] = rescaled(amounts[i], rescaling, scale);
            amounts_encode(amounts, scale, amounts, some.count);
            for (size_t i = 0; i < some.count; i++)
                values[(some.first + i) * form->channels + channel] = amounts[i];
        }
    }
}

static Status draw_whole(float *values, const Sample *sample) {
    SCOPED_POOL(scratch);
    const Tiles *tiles = &sample->field->tiles;
    const SampleForm *form = &sample->field->codec->form;
    const Box whole = whole_box(tiles->field);
    AmountSum *sums;
    for (size_t tile = 0; tile < tiles->count; tile++)
        TRY(generate(values, &whole, sample, tile));
    if (!tiles->tiled.leaves_total) return OK;
    TRY(POOL_ALLOC(&scratch, &sums, form->channels));
    add_amounts(sums, values, form->features, form);
    keep_totals(values, form->features, sums, form);
    return OK;
}

Status large_field_draw(const Drawn *drawn, LargeField *field, Draw draw) {
    const Codec *codec = field->codec;
    TRY(drawn_set_conditions(drawn, codec, draw));
    for (size_t i = 0; i < draw.count; i++) {
        const Sample sample = {field, drawn->encoded_conditions + i * condition_width(&codec->form),
                               draw.seed, draw.first + i};
        TRY(draw_whole(drawn->encoded + i * codec->form.features, &sample));
    }
    codec_decode(drawn->values, codec, drawn->encoded, NULL, draw.count);
    return OK;
}

// Leaves a tile by itself in `values`, and gives the part of the field that it is.
static Status generate_alone(float *values, Box *box, const Sample *sample, size_t tile) {
    Range along[MAX_AXES];
    tiles_locate(along, &sample->field->tiles, tile);
    *box = box_of(along, sample->field->tiles.tile.channels);
    return generate(values, box, sample, tile);
}

static Status sum_own_tiles(AmountSum *of_tiles, float *values, const Sample *sample) {
    const SampleForm *form = &sample->field->codec->form;
    const Range mine = comm_share(sample->field->tiles.count);
    for (size_t tile = mine.first; tile < range_end(mine); tile++) {
        Box box;
        TRY(generate_alone(values, &box, sample, tile));
        add_amounts(of_tiles + tile * form->channels, values, box_values(&box), form);
    }
    return OK;
}

// A constant total costs a first pass over the tiles, since there is no room to keep them.
static Status sum_tiles(AmountSum *sums, float *values, const Sample *sample) {
    SCOPED_POOL(scratch);
    const size_t tiles = sample->field->tiles.count, channels = sample->field->tiles.tile.channels;
    AmountSum *of_tiles;
    TRY(POOL_ALLOC(&scratch, &of_tiles, tiles * channels));
    TRY(comm_agree(sum_own_tiles(of_tiles, values, sample)));
    TRY(comm_gather_shares(of_tiles, tiles, channels * sizeof *of_tiles));
    for (size_t i = 0; i < tiles * channels; i++) {
        AmountSum *sum = &sums[i % channels];
        sum->excess += of_tiles[i].excess;
        sum->cells += of_tiles[i].cells;
        sum->filled_cells += of_tiles[i].filled_cells;
    }
    return OK;
}

// Gives the tile's numbers as they are stored, and their place in the sample.
static Status finish_tile(Pool *pool, OutputTile *out, float *encoded, const AmountSum *sums,
                          const Sample *sample, size_t tile) {
    const Codec *codec = sample->field->codec;
    Shape grid = {.axes = codec->form.axes};
    Box box;
    Codec *of_tile;
    double *values;
    char *stored;
    TRY(generate_alone(encoded, &box, sample, tile));
    if (sample->field->tiles.tiled.leaves_total)
        keep_totals(encoded, box_values(&box), sums, &codec->form);
    for (int axis = 0; axis < grid.axes; axis++)
        grid.extent[axis] = box.along[MAX_AXES - grid.axes + axis].count;
    TRY(codec_resize(pool, &of_tile, codec, &grid));
    TRY(POOL_ALLOC(pool, &values, of_tile->value_count));
    TRY(POOL_ALLOC(pool, &stored, of_tile->value_count * value_types[codec->type].bytes));
    codec_decode(values, of_tile, encoded, NULL, 1);
    codec_values_to_stored(stored, of_tile, values, codec->type);
    out->box = codec_stored_box(codec, box.along);
    out->numbers = stored;
    return OK;
}

Status large_field_write(TiledOutput *output, size_t row, LargeField *field, Draw draw) {
    SCOPED_POOL(scratch);
    const Codec *codec = field->codec;
    float *condition, *encoded;
    AmountSum *sums;
    TRY(POOL_ALLOC(&scratch, &condition, condition_width(&codec->form)));
    TRY(POOL_ALLOC(&scratch, &encoded, extent_floats(field->tiles.tile)));
    TRY(POOL_ALLOC(&scratch, &sums, codec->form.channels));
    condition_encode(condition, &codec->condition, draw.conditions, 1);
    const Sample sample = {field, condition, draw.seed, draw.first};
    if (field->tiles.tiled.leaves_total) TRY(sum_tiles(sums, encoded, &sample));
    for (size_t first = 0; first < field->tiles.count; first += comm_size()) {
        SCOPED_POOL(round);
        const size_t tile = first + comm_rank();
        OutputTile made = {.sample = row};
        TRY(comm_agree(tile < field->tiles.count
                           ? finish_tile(&round, &made, encoded, sums, &sample, tile)
                           : OK));
        TRY(tiled_output_write(output, &made));
    }
    return OK;
}
