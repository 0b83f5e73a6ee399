"""One corpus of distinct documents, from every pos/ below some folders, such as those that training/ works in.

python -m benchmarks.gather OUT_DIR FOLDER...
"""

from __future__ import annotations

import sys
from pathlib import Path


def gather(out: Path, folders: list[Path]) -> None:
    out.mkdir(parents=True)
    for number, table in enumerate(table for folder in folders for table in sorted(folder.rglob("*.pos"))):
        # Ids repeat from folder to folder.
        name, (header, *rows) = f"{number:05}-{table.stem}", table.read_bytes().splitlines(keepends=True)
        renamed = (name.encode() + row[row.index(b"\t") :] for row in rows)
        (out / f"{name}.pos").write_bytes(header + b"".join(renamed))


if __name__ == "__main__":
    gather(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
