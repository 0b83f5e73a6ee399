"""The recipes in the docs, run as they stand there."""

import re
from pathlib import Path

import ponds
import pytest

RECIPES = re.findall(r"(?s)```python\n(.*?)```", (Path(__file__).parents[1] / "docs" / "recipes.md").read_text("utf-8"))
# What must hold after each recipe, in the page's order.
CHECKS = {
    "pandas nouns": "nouns.iloc[0].prose_count == 2 and {'pond', 'water'} == set(nouns.lemma[:2])",
    "pandas metadata": "documents.genre.tolist()[:2] == ['notes', 'story']",
    "duckdb": "pairs.fetchall()[0] == ('shallow', 'pond', 2)",
    "polars": "sorted(bags.row(1)[1]) == ['dusk', 'heron', 'pond', 'shallow', 'stand', 'wait']",
    "datasets": "passages[0]['text'] == 'The frogs left the shallow pond in March.'",
    "croissant": "terms[0]['terms/term'] == b'shallow pond'",
}


@pytest.fixture(scope="module")
def release(make_export, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    (ponds.write(folder / "ponds") / "metadata.csv").write_text("file,genre\nfrogs.pos,notes\nherons.pos,story\n")
    make_export(folder / "ponds", folder / "artifacts")
    return ponds.release(folder / "artifacts", "1.0.0")


@pytest.mark.parametrize(("recipe", "check"), list(zip(RECIPES, CHECKS.values(), strict=True)), ids=list(CHECKS))
def test_recipe(release, tmp_path, monkeypatch, recipe, check):
    monkeypatch.chdir(release)
    if "datasets" in recipe:
        monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
        monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path)
    exec(f"{recipe}\nassert {check}", {})
