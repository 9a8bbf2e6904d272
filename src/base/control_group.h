// The limits of this process's control group and its ancestors, in either version of the interface.
// Each is infinite unless one was set.
#pragma once

double control_group_memory(void); // bytes

// The CPU time that the group may use, in cores.
double control_group_cores(void);
