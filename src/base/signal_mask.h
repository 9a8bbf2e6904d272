// A signal handler runs on the stack of the thread that it interrupts, and oneDNN's AVX-512 kernels
// can crash when it does. So a thread that computes takes no signals.
#pragma once

#include <signal.h>

// Blocks, on this thread and on those that it starts, every signal that can come from outside.
// Gives the mask as it was.
sigset_t signal_mask_block(void);

// Signals that have come meanwhile are handled now.
void signal_mask_restore(const sigset_t *earlier);
