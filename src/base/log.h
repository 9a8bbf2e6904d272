// Remarks for the user from code that must not print. They are dropped until a sink is set.
#pragma once

#include "base/status.h"

void log_set_sink(void (*sink)(const char *label, const char *text));

// The program shows those of rank 0.
void log_note(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);
