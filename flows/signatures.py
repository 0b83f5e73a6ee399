"""What each stage's result depends on besides its documents: its code, its models and its settings."""

from __future__ import annotations

import platform
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from lemmend import expectations, tasks, text
from lemmend.expectations.suites import STAGES
from lemmend.files import digest_of, sha256_of
from lemmend.settings import RepairOptions, Settings, as_json

TASKS, EXPECTATIONS = Path(tasks.__file__).parent, Path(expectations.__file__).parent
TEXT = Path(text.__file__).parent

# Every stage reads and writes through these, and is measured by them.
SHARED_CODE = (
    *(TEXT.with_name("store") / name for name in ("parquet.py", "splice.py")),
    TASKS / "export" / "columns.py",
    *(EXPECTATIONS / name for name in ("metrics.py", "ledger.py", "tally.py")),
    Path(__file__).with_name("stages.py"),
)
STAGE_CODE = {stage: (TASKS / stage,) for stage in STAGES} | {"clean": (TEXT,), "sentences": (TEXT / "sentences",)}
# The libraries that can change a table's bytes.
TABLE_LIBRARIES = ("pyarrow", "numpy", "ftfy")


@cache
def dependencies(*names: str) -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}


@cache
def code_hashes() -> dict[str, str]:
    shared = [sha256_of(path) for path in SHARED_CODE]
    return {
        stage: digest_of([shared, [(path.name, sha256_of(path)) for folder in folders for path in _files(folder)]])
        for stage, folders in STAGE_CODE.items()
    }


def installation() -> dict[str, str]:
    """What must be the same on two machines for them to write the same bytes."""
    return code_hashes() | {name: dependencies(*TABLE_LIBRARIES)[name] for name in TABLE_LIBRARIES}


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "__pycache__")):
            yield from _files(path) if path.is_dir() else [path]


def cleaning_options(options: RepairOptions) -> RepairOptions:
    """Without the next stage's rules, so that switching one of those off does not redo the cleaning."""
    if not options.off:
        return options
    import lemmend.text.sentences  # noqa: F401  (registers its rules)
    from lemmend.text.rules import RULES

    return replace(options, off=options.off - {name for name, rule in RULES.items() if rule.stage == "sentences"})


def stage_options(settings: Settings) -> dict[str, Any]:
    return {
        "validate": settings.read,
        "clean": cleaning_options(settings.repair),
        "sentences": settings.repair,
        "features": settings.features,
        "export": settings.features,
    }


def stage_hashes(settings: Settings) -> dict[str, dict[str, str]]:
    options = stage_options(settings)
    return {stage: {"code": code_hashes()[stage], "settings": digest_of(as_json(options[stage]))} for stage in STAGES}


def signatures(hashes: dict[str, dict[str, str]]) -> dict[str, str]:
    """One hash a stage, which covers the stages before it too."""
    chained: dict[str, str] = {}
    last = digest_of(dependencies(*TABLE_LIBRARIES))
    for stage in STAGES:
        last = chained[stage] = digest_of([last, hashes[stage]])
    return chained
