from __future__ import annotations

import re
import tomllib
from pathlib import Path

import pytest
from runs import settings as written

from lemmend import UsageError, settings

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[repairs]", "'repairs' is no section. Did you mean repair?"),
        ("read = 1", "read must be a section"),
        ("[repair]\nmask_email = false", "Did you mean mask_emails?"),
        ("[repair]\nmask_emails = 'no'", "repair.mask_emails must be true or false"),
        ("[repair]\noff = ['hyphenated-words']", "is no rule. Did you mean hyphenated-word?"),
        ("[repair]\nprotect = 'pond'", "must be a list of strings"),
        ("[repair.lemmas]\npond = ''", "empty word"),
        ("[repair.lemmas]\ne.g = 'x'", "table of strings"),
        ("[features]\nkeywords = true", "must be a whole number"),
        ("[features]\nprose_zones = ['margin']", "no zone"),
        ("[[gates.tidy]]", "'tidy' is no stage"),
        ("[[gates.clean]]\ntype = 'expect_column_to_exist'", "needs a `type` and a table of `kwargs`"),
        ("[[gates.clean]]\ncolumn = 'tokens'", "no key of a check"),
        ("[gates]\nclean = 'none.json'", "none.json cannot be read"),
        ("[read", "line 1|end of document"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message).replace(r"\|", "|")):
        settings.load(written(tmp_path, text))


def test_the_working_directorys_file_is_read_and_its_words_are_lowered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lemmend.toml").write_text("[repair]\nprotect = ['Pond']\njoins = {'Data  set' = 'dataset'}")
    loaded = settings.load(None)
    assert (loaded.repair.protect, loaded.repair.joins) == ({"pond"}, {"data set": "dataset"})
    assert settings.parse(loaded.recorded()) == loaded


def test_the_docs_show_every_setting_and_their_examples_load():
    page = (DOCS / "settings.md").read_text(encoding="utf-8")
    defaults = settings.Settings()
    keys = [key for section in (*defaults.recorded().values(), settings.as_json(defaults.run)) for key in section]
    assert [key for key in keys if f"`{key}`" not in page] == []
    examples = re.findall(r"```toml\n(.*?)```", page + (DOCS / "gates.md").read_text(encoding="utf-8"), re.DOTALL)
    assert all(settings.parse(tomllib.loads(example)) != defaults for example in examples) and examples
