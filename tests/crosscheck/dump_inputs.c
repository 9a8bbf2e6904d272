// dump_inputs RUN OUT.h5: the data and random numbers that the first updates of a run consume, for
// the whole minibatch, so that PyTorch can repeat those updates.
#include <stdio.h>

#include "data/sets/sampler.h"
#include "train/model.h"

enum { UPDATES = 12, AUGMENT_DRAWS = 12 };

static Status put(Pool *pool, Archive *archive, const char *name, int index, const float *values,
                  size_t rows, size_t columns) {
    TRY(pool_format(pool, &name, "%s/%d", name, index));
    return archive_put(archive, name, ARCHIVE_FLOAT, values, 2, (size_t[]){rows, columns});
}

static Status dump(const char *run, const char *path) {
    SCOPED_POOL(pool);
    Model *model;
    Dataset *dataset;
    Sampler *sampler;
    Archive *archive;
    float *values, *conditions;
    TRY(model_open(&pool, &model, run));
    const size_t batch = model->settings.training.batch, noise = model->gan.generator.noise_floats;
    const size_t latent = model->gan.latent - noise;
    const size_t features = model->gan.form.features, width = condition_width(&model->gan.form);
    const uint64_t seed = model->settings.training.seed;
    TRY(dataset_open(&pool, &dataset, &model->settings.data, model->codec));
    TRY(sampler_create(&pool, &sampler, dataset, seed, batch));
    TRY(POOL_ALLOC(&pool, &values, batch * (features + latent + noise + AUGMENT_DRAWS)));
    TRY(POOL_ALLOC(&pool, &conditions, batch * width));
    TRY(archive_create(&pool, &archive, path));
    for (int i = 0; i < UPDATES; i++) {
        TRY(sampler_draw(sampler, values, conditions, i));
        TRY(put(&pool, archive, "real", i, values, batch, features));
        TRY(put(&pool, archive, "real_condition", i, conditions, batch, width));
        codec_draw_conditions(conditions, model->codec, seed, i * batch, batch);
        TRY(put(&pool, archive, "drawn_condition", i, conditions, batch, width));
        random_uniform(values, (RandomStream){seed, RANDOM_MIXING, i}, 0, batch);
        TRY(put(&pool, archive, "mixing", i, values, batch, 1));
        random_normal(values, (RandomStream){seed, RANDOM_LATENTS, 1 + i}, 0, batch * latent);
        TRY(put(&pool, archive, "latent", i, values, batch, latent));
        random_normal(values, (RandomStream){seed, RANDOM_NOISE, 1 + i}, 0, batch * noise);
        TRY(put(&pool, archive, "noise", i, values, batch, noise));
        random_uniform(values, (RandomStream){seed, RANDOM_CATEGORIES, 1 + i}, 0, batch * features);
        TRY(put(&pool, archive, "category_noise", i, values, batch, features));
        random_uniform(values, (RandomStream){seed, RANDOM_AUGMENTATION, i}, 0,
                       batch * AUGMENT_DRAWS);
        TRY(put(&pool, archive, "augmentation", i, values, batch, AUGMENT_DRAWS));
    }
    for (size_t i = 0; i < model->gan.form.one_hot_count; i++) {
        const Range one_hot = model->gan.form.one_hots[i];
        TRY(put(&pool, archive, "one_hot", (int)i, (float[]){one_hot.first, one_hot.count}, 1, 2));
    }
    TRY(archive_set_attribute(archive, "classes", (int64_t)model->gan.form.classes));
    TRY(archive_set_attribute(archive, "bounded", model->gan.form.bounded));
    return archive_commit(archive);
}

int main(int argc, char **argv) {
    const Status status = argc == 3 ? dump(argv[1], argv[2]) : FAIL_USAGE("dump_inputs RUN OUT.h5");
    if (status != OK) fprintf(stderr, "%s\n", status_message());
    return status;
}
