/* Draws samples from a generator that wgan_dist has trained, and scores samples with its critic.
 *
 * The library needs no MPI_Init, never prints and never exits, and works under any locale. Any
 * number of threads may use one model at once. Each call runs on the calling thread's OpenMP
 * threads (OMP_NUM_THREADS), and blocks signals on them while they compute.
 *
 * A sample is sample_size doubles, in the training data's own units and axis order. A cell that no
 * training sample had, such as land in a map of the sea, is NaN. A table's sample is a row: a
 * category is its index, a date is seconds since 1970, and a missing value is NaN.
 * A condition is condition_size doubles: the index of its class, if there are classes, and then its
 * numbers. Texts are UTF-8, and last until the model is closed. */
#ifndef WGAN_WGAN_H
#define WGAN_WGAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WGAN_API __attribute__((visibility("default")))

typedef struct wgan_model wgan_model;

/* Opens a checkpoint file, or the newest checkpoint of a run folder. Gives NULL on failure.
 * This is the only function that calls HDF5. It takes turns with itself; unless your HDF5 is
 * thread-safe, keep your own HDF5 calls from running at the same time. */
WGAN_API wgan_model *wgan_open(const char *path);

/* Accepts NULL. No other thread may still be using the model. */
WGAN_API void wgan_close(wgan_model *model);

/* Why this thread's last call failed. */
WGAN_API const char *wgan_error(void);

/* For a NULL model, the sizes below are 0 and the names are NULL. */
WGAN_API size_t wgan_sample_size(const wgan_model *model);
WGAN_API size_t wgan_latent_size(const wgan_model *model);
WGAN_API size_t wgan_condition_size(const wgan_model *model); /* 0 if it is not conditional */

/* The length of a sample along each axis, and 0 past the last axis. */
WGAN_API size_t wgan_extent(const wgan_model *model, size_t axis);

/* Each gives NULL past the last name, or if the model has none. */
WGAN_API const char *wgan_class_name(const wgan_model *model, size_t index);
WGAN_API const char *wgan_column_name(const wgan_model *model, size_t column);
WGAN_API const char *wgan_category_name(const wgan_model *model, size_t column, size_t index);

/* The functions below give 0 on success and -1 on failure. They refuse NULL for a model or an array
 * that they need, and indices past 2^63 divided by the width of a latent or an encoded sample. */

/* Fills samples[count][sample_size] with numbers first, first + 1, ... of the endless sequence
 * that `seed` names: the same as from `wgan_dist sample --seed SEED --offset FIRST`.
 * latents[count][latent_size] and conditions[count][condition_size] may each be NULL, and are then
 * drawn from the seed. */
WGAN_API int wgan_sample(const wgan_model *model, double *samples, size_t count, uint64_t seed,
                         uint64_t first, const float *latents, const double *conditions);

/* Fills conditions[count][condition_size] with those that wgan_sample() draws if given none. */
WGAN_API int wgan_draw_conditions(const wgan_model *model, double *conditions, size_t count,
                                  uint64_t seed, uint64_t first);

/* Fills low[condition_size] and high[condition_size] with the range that the model was trained on.
 */
WGAN_API int wgan_condition_range(const wgan_model *model, double *low, double *high);

/* Fails if one of conditions[count][condition_size] is outside that range, and says which value.
 * wgan_sample() accepts such a condition, but its sample is then a guess. */
WGAN_API int wgan_check_conditions(const wgan_model *model, const double *conditions, size_t count);

/* Fills scores[count] with the critic's values. A conditional model needs `conditions`. */
WGAN_API int wgan_score(const wgan_model *model, float *scores, size_t count, const double *samples,
                        const double *conditions);

#ifdef __cplusplus
}
#endif

#endif
