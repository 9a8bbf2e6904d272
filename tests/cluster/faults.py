"""The environment that gives a program the faults of faults.c."""

from program import BUILD


def with_fault(name):
    return {"LD_PRELOAD": BUILD / "faults.so", "FAULT": name}
