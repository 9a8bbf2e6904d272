// USR1, TERM and Ctrl-C ask training to stop with a checkpoint.
#pragma once

#include <stdbool.h>

#include "base/status.h"

Status signals_catch(void);
bool signals_ask_to_stop(void);
