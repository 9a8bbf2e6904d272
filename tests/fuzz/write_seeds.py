"""Writes a few valid files for the fuzzer to start from."""

import gzip
import struct
import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(0)
rows = "".join(f"{i},{i * i / 8},{'ab'[i % 2]},2020-01-{i + 1:02}\n" for i in range(24))
for name, content in {
    "plain": ("id,x,kind,day\n" + rows).encode(),
    "packed": gzip.compress(rows.encode()),
    "european": "Title;;\r\na;b;c\r\n1.234,5;NA;13.02.2020 10:30\r\n2,5 €;7%;\r\n".encode("cp1252"),
    "quoted": 'a\tb\n"x ""y""\n"\t$1,000.5\n=1\t1e-30\n'.encode("utf-16"),
    "times": b"t u\n1 2\n# 3\n",
    "dates": b'a,b\n"Jan 5, 2020 1:02:03.5 PM",1/13/99\n2020-03-04T05:06+01:00,2/14/01\n',
    "idx": struct.pack(">HBB2I6h", 0, 0x0B, 2, 3, 2, 1, 2, 3, 4, 5, 6),
}.items():
    (folder / name).write_bytes(content)
np.save(folder / "maps", np.asfortranarray(rng.lognormal(size=(2, 5, 5)).astype(">f2")))
np.save(folder / "points", rng.lognormal(0, 5, (20, 2)))
