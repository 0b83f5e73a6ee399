"""The CPU seconds of each stage's own work, shard by shard in one process, as JSON.

python -m benchmarks.stages INPUT SCRATCH_DIR
"""

from __future__ import annotations

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from lemmend import settings
from lemmend.tasks import features, validate
from lemmend.tasks.run.plan import cut
from lemmend.text import clean, sentences

T = TypeVar("T")


def main(source: Path, scratch: Path) -> None:
    options, spent = settings.parse({}), defaultdict[str, float](float)

    def timed(stage: str, work: Callable[..., T], *arguments: Any) -> T:
        began = time.process_time()
        result = work(*arguments)
        spent[stage] += time.process_time() - began
        return result

    described = []
    for sources in cut(validate.discover([source], options.read, scratch).sources):
        shard, _ = timed("validate", validate.read_shard, sources, options.read)
        shard = timed("clean", clean.clean, shard, options.repair)
        shard = timed("sentences", sentences.rebuild, shard, options.repair)
        shard = timed("features", features.describe, shard, options.features)
        described.append({"documents": shard.documents, **shard.partials})
    timed("features", list, features.corpus_tables(lambda name: (part[name] for part in described), options.features))
    print(json.dumps(spent))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
