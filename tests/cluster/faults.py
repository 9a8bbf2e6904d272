"""The environment that gives a program the faults of faults.c."""

from program import BUILD


def with_fault(name):
    return {"LD_PRELOAD": BUILD / "faults.so", "FAULT": name}


def with_system_files(root, files):
    """The program finds these texts in place of the files of /proc and /sys."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return with_fault("") | {"FAULT_ROOT": root}
