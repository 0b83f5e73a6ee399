"""The five stages in order, and the hashes of what each one's result depends on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lemmend import expectations, plugins, store
from lemmend.files import digest_of, sha256_of
from lemmend.settings import Settings, as_json
from lemmend.store.cache import TABLE_LIBRARIES, versions
from lemmend.tasks.clean.stage import STAGE as CLEAN
from lemmend.tasks.export.stage import STAGE as EXPORT
from lemmend.tasks.features.stage import STAGE as FEATURES
from lemmend.tasks.sentences.stage import STAGE as SENTENCES
from lemmend.tasks.validate.stage import STAGE as VALIDATE

STAGES = {stage.name: stage for stage in (VALIDATE, CLEAN, SENTENCES, FEATURES, EXPORT)}

# These judge stored metrics anew in every run. The rest of expectations/ measures.
JUDGING = ("gate", "suites")
# Every stage reads and writes through these, and is measured by them.
SHARED_CODE = (
    Path(__file__).with_name("stage.py"),
    Path(__file__).with_name("export") / "columns.py",
    *(Path(store.__file__).with_name(name) for name in ("parquet.py", "splice.py")),
    *(path for path in sorted(Path(expectations.__file__).parent.glob("*.py")) if path.stem not in JUDGING),
    *sorted(Path(store.__file__).parents[1].glob("text/*.py")),
)


@cache
def code_hashes() -> dict[str, str]:
    shared = _hashes(SHARED_CODE)
    return {name: digest_of([shared, _hashes(stage.code)]) for name, stage in STAGES.items()}


def _hashes(paths: Iterable[Path]) -> list[object]:
    kept = (path for path in paths if not path.name.startswith((".", "__pycache__")))
    return [(path.name, _hashes(sorted(path.iterdir())) if path.is_dir() else sha256_of(path)) for path in kept]


def installation() -> dict[str, str]:
    """What must be the same on two machines for them to write the same bytes."""
    return code_hashes() | {name: versions(name)[name] for name in TABLE_LIBRARIES}


def stage_hashes(settings: Settings) -> dict[str, dict[str, str]]:
    return {
        name: {
            "code": digest_of([code_hashes()[name], plugins.code_for(name, settings)]),
            "settings": digest_of(as_json(stage.options(settings))),
        }
        for name, stage in STAGES.items()
    }
