// Preloaded into a program, this sends it a signal in the middle of its matrix products. The
// handler has no stack of its own, like that of an MPI library or a program around libwgan. The
// process exits with INTERRUPTED if a handler runs, or could run, on a thread that is inside a
// product.
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum { INTERRUPTED = 99 };

static _Thread_local volatile bool is_in_product __attribute__((tls_model("initial-exec")));
static atomic_int handled;

static void handle(int number) {
    (void)number;
    if (is_in_product) _exit(INTERRUPTED);
    handled++;
}

__attribute__((constructor)) static void install_handler(void) {
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART}, NULL);
}

__attribute__((destructor)) static void report(void) {
    if (handled) fputs("signals were handled\n", stderr);
}

static void enter_product(void) {
    const int handled_by_someone[] = {SIGUSR1, SIGTERM, SIGINT,  SIGHUP,
                                      SIGCHLD, SIGALRM, SIGPROF, SIGRTMIN};
    sigset_t blocked;
    is_in_product = true;
    kill(getpid(), SIGUSR2);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < sizeof handled_by_someone / sizeof *handled_by_someone; i++)
        if (!sigismember(&blocked, handled_by_someone[i])) _exit(INTERRUPTED);
}

void cblas_sgemm(int order, int a_form, int b_form, int m, int n, int k, float alpha,
                 const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                 int c_stride) {
    __typeof__(cblas_sgemm) *real = dlsym(RTLD_NEXT, "cblas_sgemm");
    enter_product();
    real(order, a_form, b_form, m, n, k, alpha, a, a_stride, b, b_stride, beta, c, c_stride);
    is_in_product = false;
}

int dnnl_sgemm(char a_form, char b_form, int64_t m, int64_t n, int64_t k, float alpha,
               const float *a, int64_t a_stride, const float *b, int64_t b_stride, float beta,
               float *c, int64_t c_stride) {
    __typeof__(dnnl_sgemm) *real = dlsym(RTLD_NEXT, "dnnl_sgemm");
    enter_product();
    const int status =
        real(a_form, b_form, m, n, k, alpha, a, a_stride, b, b_stride, beta, c, c_stride);
    is_in_product = false;
    return status;
}
