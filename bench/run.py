"""Times every feature beside the fastest peer for its job, and prints Markdown tables.

    make bench [PARTS="loading sampling"] [ONLY=text-in-a-job's-title] [ROUNDS=3]

results/speed.md has the method.
"""

import sys

import checkpoints
import judging
import loading
import sampling
import training

PARTS = {
    "training": training.standard,
    "variants": training.variants,
    "loading": loading.run,
    "sampling": sampling.run,
    "checkpoints": checkpoints.run,
    "judging": judging.run,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"no such part: {', '.join(unknown)}; choose from {', '.join(PARTS)}")
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
