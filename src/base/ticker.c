#include "base/ticker.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

#include "base/clock.h"

typedef struct {
    double seconds;
    void (*tick)(void *context);
    void *context;
    sem_t stop;
    pthread_t thread;
} Ticker;

static bool is_stopped_before_next_tick(Ticker *ticker) {
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    double whole;
    due.tv_nsec = (long)(1e9 * modf(ticker->seconds + 1e-9 * (double)due.tv_nsec, &whole));
    due.tv_sec += (time_t)whole;
    while (sem_timedwait(&ticker->stop, &due) != 0)
        if (errno != EINTR) return false;
    return true;
}

static void *keep_ticking(void *argument) {
    Ticker *ticker = argument;
    while (!is_stopped_before_next_tick(ticker))
        ticker->tick(ticker->context);
    return NULL;
}

static void stop_ticking(void *resource) {
    Ticker *ticker = resource;
    (void)sem_post(&ticker->stop);
    (void)pthread_join(ticker->thread, NULL);
    (void)sem_destroy(&ticker->stop);
}

Status ticker_start(Pool *pool, double seconds, void (*tick)(void *context), void *context) {
    Ticker *ticker;
    TRY(POOL_ALLOC(pool, &ticker, 1));
    *ticker = (Ticker){.seconds = fmin(seconds, LONGEST_SECONDS), .tick = tick, .context = context};
    if (sem_init(&ticker->stop, 0, 0) != 0) return FAIL_ERRNO("cannot make a semaphore");
    errno = pthread_create(&ticker->thread, NULL, keep_ticking, ticker);
    if (errno) return FAIL_ERRNO("cannot start a thread");
    return pool_adopt(pool, ticker, stop_ticking);
}
