// Lets Debian's static HDF5 be linked into libwgan.so. It is compiled for programs, which keep
// their own copies of these two pointers, so the library must keep its own too. The linker's --wrap
// sends HDF5 here.
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): --wrap fixes the names
extern __attribute__((visibility("default"))) FILE *__real_stdout, *__real_stderr;
FILE *__wrap_stdout, *__wrap_stderr;
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

__attribute__((constructor)) static void copy_streams(void) {
    __wrap_stdout = __real_stdout;
    __wrap_stderr = __real_stderr;
}
