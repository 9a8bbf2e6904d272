// How open settings are chosen, and which combinations are refused.
#include "check.h"
#include "config/config_file.h"
#include "config/defaults.h"

static const SampleForm points = {DATA_POINTS, .channels = 2, .features = 2};
static const SampleForm images = {DATA_IMAGES, 2, {32, 32}, 1, 32 * 32, .bounded = true};

static Status resolve(Pool *pool, Settings *settings, const SampleForm *form, const char *lines) {
    const OptionSet sets[] = {SETTINGS_SETS(settings), {0}};
    TRY(options_reset(pool, sets));
    TRY(config_apply(pool, sets, lines, "the test", KEEP_CHOSEN));
    return settings_resolve(pool, settings, form, 1000);
}

Test(settings, the_bare_command_clips_and_uses_rmsprop) {
    SCOPED_POOL(pool);
    Settings settings;
    ASSERT_OK(resolve(&pool, &settings, &points, ""));
    cr_assert_eq(settings.training.loss, LOSS_WGAN);
    cr_assert_eq(settings.training.optimizer, RMSPROP);
    cr_assert_gt(settings.training.clip, 0);
    cr_assert_eq(settings.training.margin, 0);
}

static TrainingOptions recipe_for_form(const SampleForm *form, size_t rows, const char *lines) {
    SCOPED_POOL(pool);
    Settings settings;
    const OptionSet sets[] = {SETTINGS_SETS(&settings), {0}};
    ASSERT_OK(options_reset(&pool, sets));
    ASSERT_OK(config_apply(&pool, sets, lines, "the test", KEEP_CHOSEN));
    ASSERT_OK(settings_choose_recipe(&pool, &settings, form, rows, false));
    ASSERT_OK(settings_resolve(&pool, &settings, form, rows));
    return settings.training;
}

static TrainingOptions recipe_for(size_t rows, const char *lines) {
    return recipe_for_form(&(SampleForm){DATA_TABLE, .channels = 9, .features = 9}, rows, lines);
}

Test(settings, images_get_the_margin_unless_an_option_belongs_to_another_loss) {
    const struct {
        const char *lines;
        LossKind loss;
    } cases[] = {
        {"", LOSS_HINGE},
        {"batch-norm=both\n optimizer=adam\n width=8", LOSS_HINGE},
        {"loss=wgan", LOSS_WGAN},
        {"clip=0.05", LOSS_WGAN},
        {"batch-norm=both\n optimizer=rmsprop", LOSS_WGAN},
        {"penalty=1", LOSS_WGAN_GP},
        {"penalty-every=4", LOSS_WGAN_GP},
        {"margin=0", LOSS_WGAN_GP},
        {"batch-norm=generator", LOSS_WGAN_GP},
        {"optimizer=muon", LOSS_WGAN_GP},
        {"arch=resnet", LOSS_WGAN_GP},
        {"critic-arch=mlp", LOSS_WGAN_GP},
        {"networks=mine.txt", LOSS_WGAN_GP},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_eq(recipe_for_form(&images, 50000, cases[i].lines).loss, cases[i].loss, "%s",
                     cases[i].lines);
}

Test(settings, the_decay_and_augmentation_of_images_follow_the_length_of_the_run) {
    const TrainingOptions usual = recipe_for_form(&images, 50000, "");
    const TrainingOptions longer = recipe_for_form(&images, 50000, "steps=2000000");
    cr_assert_eq(usual.decay_steps, usual.steps);
    cr_assert_gt(usual.anchor, 0);
    cr_assert_eq(usual.augment, AUGMENT_NONE);
    cr_assert_eq(longer.decay_steps, 2000000);
    cr_assert_eq(longer.augment, AUGMENT_STRONG);
    cr_assert_eq(recipe_for_form(&images, 50000, "steps=0").decay_steps, usual.steps);
    cr_assert_eq(recipe_for_form(&images, 400, "").augment, AUGMENT_STRONG);
    cr_assert_eq(recipe_for_form(&images, 400, "augment=none").augment, AUGMENT_NONE);
    cr_assert_eq(recipe_for_form(&images, 400, "loss=wgan").augment, AUGMENT_NONE);
}

Test(settings, a_table_gets_the_recipe_unless_the_user_says_otherwise) {
    cr_assert_eq(recipe_for(20000, "").optimizer, MUON);
    cr_assert_eq(recipe_for(20000, "").penalty_form, PENALTY_ZERO_CENTRED);
    cr_assert_eq(recipe_for(20000, "lr=0.125").lr_critic, 0.125);
    cr_assert_eq(recipe_for(300, "").loss, LOSS_WGAN_GP);
    cr_assert_eq(recipe_for(300, "").optimizer, ADAM);
    cr_assert_eq(recipe_for(20000, "optimizer=adam").lr, recipe_for(20000, "loss=wgan-gp").lr);
    static const char *const clipping[] = {"loss=wgan", "clip=0.05", "batch-norm=both"};
    for (size_t i = 0; i < COUNT_OF(clipping); i++) {
        cr_assert_eq(recipe_for(20000, clipping[i]).loss, LOSS_WGAN);
        cr_assert_eq(recipe_for(20000, clipping[i]).optimizer, RMSPROP);
    }
}

Test(settings, the_critic_follows_the_users_choices_and_not_the_tuning) {
    SCOPED_POOL(pool);
    Settings settings;
    ASSERT_OK(
        resolve(&pool, &settings, &images, "lr=0.125\n width=12\n arch=resnet\n optimizer=muon"));
    cr_assert_eq(settings.training.lr_critic, 0.125);
    cr_assert_eq(settings.training.beta1, 0.5);
    cr_assert_eq(settings.network.critic_width, 12);
    cr_assert_eq(settings.network.critic_arch, ARCH_RESNET);
}

Test(settings, resolved_settings_read_back_unchanged) {
    SCOPED_POOL(pool);
    Settings settings, again;
    const char *text, *text_again;
    ASSERT_OK(
        resolve(&pool, &settings, &images, "loss=hinge\n lr=0.1234567890123456\n out='a #b'"));
    ASSERT_OK(config_format(&pool, &text, (const OptionSet[]){SETTINGS_SETS(&settings), {0}}));
    ASSERT_OK(resolve(&pool, &again, &images, text));
    ASSERT_OK(config_format(&pool, &text_again, (const OptionSet[]){SETTINGS_SETS(&again), {0}}));
    cr_assert_str_eq(text, text_again);
    cr_assert_str_eq(again.run.out, "a #b");
    cr_assert_eq(again.training.margin, 1);
}

Test(settings, wrong_combinations_are_refused) {
    SCOPED_POOL(pool);
    Settings settings;
    ASSERT_FAILS_WITH(resolve(&pool, &settings, &points, "arch=dcgan"), "flat");
    ASSERT_FAILS_WITH(resolve(&pool, &settings, &points, "loss=gan\n margin=1"),
                      "--margin is not for");
    ASSERT_FAILS_WITH(resolve(&pool, &settings, &points, "loss=hinge\n margin=0"),
                      "needs a --margin");
    ASSERT_FAILS_WITH(resolve(&pool, &settings, &points, "penalty-every=4"), "for --loss wgan-gp");
    ASSERT_FAILS_WITH(resolve(&pool, &settings, &points, "batch=10\n norm-group=4"), "must divide");
}
