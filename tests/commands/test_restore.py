import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from exports import bare_export
from forms import bare
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import rows, tsv

import lemmend
from lemmend.cli import main
from lemmend.tasks.validate import ReadOptions, discover, read_shard

# Runs of tokens that set off the rules, so that edits meet, overlap and cross sentence breaks.
DAMAGE = [
    *("pre - trained", "low - resource", "lowresource", "lowand middle", "thegreater", "gpus.it", "1]is", "ar xiv"),
    *("agricul‐ ture", "l é on", "ﬁeld", "\uf061", "cafÃ©", "10.1109 / icst . 2012", "https://example.org / a - b"),
    *("et al .", "vol . 3", "[ 3 ]", "( nlp )", "2 . methods", "references", "abstract :", "19", "20", "ca n’t"),
    *("the", "of the", "and it is", "We", "DATA", ".", ",", "-", '"', "“", "\xa0", "\u200b", "\xad", "null", "007"),
]
LEMMAS = st.sampled_from([None, None, None, "-PRON-", "datum", "pretraine", "hat", ""])
UPOS = ["NOUN", "VERB", "PROPN", "PUNCT", "NUM", "DET", "X", "SPACE", ""]
PENN = ["NN", "NNS", "VBD", "NNP", "HYPH", ".", "CD", "PRP", "_SP", "SYM", ""]


@st.composite
def documents(draw, doc_id):
    tags = st.sampled_from(draw(st.sampled_from([UPOS, PENN])))
    words = " ".join(draw(st.lists(st.sampled_from(DAMAGE), min_size=1, max_size=25))).split(" ")
    found, sid, tid = [], draw(st.integers(0, 1)), 0
    for word in words:
        if draw(st.integers(0, 5)) == 0:
            sid, tid = sid + 1, 0
        tid += draw(st.sampled_from([1, 1, 2]))
        lemma = draw(LEMMAS)
        found.append((doc_id, sid, tid, word, word.lower() if lemma is None else lemma, draw(tags)))
    return found


def restore(export, out, *more):
    assert main(["restore", str(export), str(out), *more]) == 0
    return {path.name: path.read_bytes().decode() for path in out.iterdir()}


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(documents("a"), documents("b"), documents("c"))
def test_any_table_comes_back_byte_for_byte(a, b, c):
    with tempfile.TemporaryDirectory() as name:
        export = bare_export(Path(name, "export"), a + b, c)
        assert restore(export, Path(name, "out")) == {"a.pos": bare(a), "b.pos": bare(b), "c.pos": bare(c)}


def test_a_real_run_comes_back_but_for_addresses(make_export, tmp_path):
    texts = {
        "upos": "we use the pre - trained models/modele/NOUN of smith et al . | [ 3 ] in thegreater part .",
        "penn": "He/-PRON-/PRP is/be/VBZ well/RB -/HYPH known/know/VBN \xa0/_SP ./.",
        "mail": "write to ann@example.org today .",
    }
    for doc_id, text in texts.items():
        (tmp_path / f"{doc_id}.pos").write_bytes(tsv(text, doc_id).encode())
    export = make_export(tmp_path)
    assert lemmend.open(export).arrow("edits").num_rows > 5
    expected = {f"{key}.pos": tsv(text, key).replace("ann@example.org", "[email]") for key, text in texts.items()}
    assert restore(export, tmp_path / "out") == expected


def test_cells_with_line_breaks_come_back_in_a_form_that_reads_the_same(tmp_path):
    given = [("a", 1, at, word, word, "X") for at, word in enumerate(["one", "\n", '"', "t\tab"], 1)]
    files = restore(bare_export(tmp_path / "export", given + rows('say " yes', "b")), tmp_path / "out")
    assert files["b.pos"] == tsv('say " yes', "b")
    shard, _ = read_shard(
        discover([tmp_path / "out/a.pos"], ReadOptions(), tmp_path / "scratch").sources, ReadOptions()
    )
    assert shard.tokens["token"].to_pylist() == ["one", "\n", '"', "t\tab"]


def test_an_id_never_leads_out_of_the_folder_or_onto_another_file(tmp_path):
    ids = sorted(["../up", "/root", "a\\b", "..", "-rf", "nul", "Same", "same", "a/b", "a%2Fb", "é" * 300, "\x1b[2J"])
    export = bare_export(tmp_path / "export", [row for doc_id in ids for row in rows("word", doc_id)])
    files = restore(export, tmp_path / "out")
    assert sorted(files.values()) == [tsv("word", doc_id) for doc_id in ids]
    assert len({name.lower() for name in files}) == len(ids)
    assert {"%2E.%2Fup.pos", "%2Froot.pos", "%2Drf.pos", "%6Eul.pos", "%1B[2J.pos", "Same.pos"} <= files.keys()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["export", "out"]


def test_nothing_is_replaced_unasked(tmp_path, capsys):
    export, out = bare_export(tmp_path / "export", rows("one", "a") + rows("two", "b")), tmp_path / "out"
    out.mkdir()
    (out / "b.pos").write_text("mine")
    assert main(["restore", str(export), str(out)]) == 2
    assert "--force" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("b.pos", "mine")]
    assert restore(export, out, "--force")["b.pos"] == tsv("two", "b")
    assert main(["restore", str(export), str(export / "pos")]) == 2


@pytest.mark.parametrize("damage", ["lost row", "cut file"])
def test_a_damaged_export_restores_nothing(tmp_path, capsys, damage):
    export = bare_export(tmp_path / "export", rows("one", "a"), rows("some more words", "b"))
    path = export / "tokens/part-00001.parquet"
    if damage == "lost row":
        pq.write_table(pq.read_table(path).slice(0, 2), path)
    else:
        path.write_bytes(path.read_bytes()[:-20])
    assert main(["restore", str(export), str(tmp_path / "out")]) == 1
    assert "lemmend verify" in capsys.readouterr().err
    assert not list((tmp_path / "out").iterdir())


def test_the_commands_that_read_import_nothing_heavy(tmp_path):
    export = bare_export(tmp_path / "export", rows("the pre - trained model", "a"))
    script = f"""
import sys
from lemmend.cli import main
for command in ("restore out", "explain a 1", "convert out.conllu", "search model"):
    name, *rest = command.split()
    sys.argv = ["lemmend", name, {str(export)!r}, *rest]
    assert main() == 0
assert not {{"prefect", "great_expectations"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
