from __future__ import annotations

import re
import tomllib
from pathlib import Path

import pytest
from runs import settings as written

from lemmend import UsageError, run, settings

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[repairs]", "'repairs' is no section. Did you mean repair?"),
        ("read = 1", "read: it should be a dictionary"),
        ("[repair]\nmask_email = false", "Did you mean mask_emails?"),
        ("[repair]\nmask_emails = 'no'", "repair.mask_emails: it should be a valid boolean"),
        ("[repair]\noff = ['hyphenated-words']", "is no rule. Did you mean hyphenated-word?"),
        ("[repair]\nprotect = 'pond'", "repair.protect: it should be a list"),
        ("[repair.lemmas]\npond = ''", "empty word"),
        ("[repair.lemmas]\ne.g = 'x'", "repair.lemmas.e: it should be a valid string"),
        ("[features]\nkeywords = true", "features.keywords: it should be a valid integer"),
        ("[features]\nprose_zones = ['margin']", "should be 'front', 'abstract'"),
        ("[[gates.tidy]]", "gates.tidy: it should be 'validate'"),
        ("[[gates.clean]]\ntype = 'expect_column_to_exist'", "gates.clean.kwargs: Field required"),
        ("[[gates.clean]]\ntype = 'x'\nkwargs = {}\ncolumn = 'tokens'", "no key of a check"),
        ("[gates]\nclean = 'none.json'", "none.json cannot be read"),
        ("[read", "line 1|end of document"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message).replace(r"\|", "|")):
        run(config=written(tmp_path, text), artifacts=tmp_path / "out")


def test_the_working_directorys_file_is_read_and_its_words_are_lowered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lemmend.toml").write_text("[repair]\nprotect = ['Pond']\njoins = {'Data  set' = 'dataset'}")
    loaded = settings.load(None)
    assert (loaded.repair.protected, loaded.repair.joins) == ({"pond"}, {"data set": "dataset"})
    assert settings.parse(loaded.recorded()) == loaded


def test_the_docs_show_every_setting_and_their_examples_load():
    page = (DOCS / "settings.md").read_text(encoding="utf-8")
    defaults = settings.Settings()
    keys = [key for section in (*defaults.recorded().values(), settings.as_json(defaults.run)) for key in section]
    assert [key for key in keys if f"`{key}`" not in page] == []
    examples = re.findall(r"```toml\n(.*?)```", page + (DOCS / "gates.md").read_text(encoding="utf-8"), re.DOTALL)
    assert all(settings.parse(tomllib.loads(example)) != defaults for example in examples) and examples
