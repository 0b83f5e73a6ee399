import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import conllu
import pytest
from commands.written import written_export
from exports import bare_export
from tables import rows

import lemmend
from lemmend.cli import main
from lemmend.cli.commands.convert import FORMATS
from lemmend.tasks.validate import ReadOptions, discover, read_shard
from lemmend.text.catalogue import reasons

FIRST = rows(
    'We/PRON ca/can/AUX n’t/not/PART use/VERB the/DET pre - trained " model " . | It/PRON is/AUX a\\b .', "a 1"
)
SECOND = rows("The/DT cats/cat/NNS sat/sit/VBD ./. | They/PRP left/leave/VBD ./.", "b")


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return bare_export(tmp_path_factory.mktemp("export"), FIRST, SECOND)


@pytest.fixture(scope="module")
def corpus(export):
    return lemmend.open(export)


def convert(export, out, *more):
    assert main(["convert", str(export), str(out), *more]) == 0
    return out


@pytest.mark.parametrize(("to", "more"), [("pos", []), ("conllu", ["xpos", "space_after"])])
@pytest.mark.parametrize("name", ["folder", "all.{}"])
def test_tables_read_back_as_the_repaired_tokens(export, corpus, tmp_path, to, more, name):
    out = convert(export, tmp_path / name.format(to), "--to", to)
    shard, refused = read_shard(discover([out], ReadOptions(), tmp_path / "scratch").sources, ReadOptions())
    columns = ["doc_id", "sentence_id", "token_id", "token", "lemma", "pos", *more]
    assert (shard.tokens.select(columns).to_pylist(), refused) == (corpus.arrow("tokens", columns).to_pylist(), [])
    assert "pre-trained" in shard.tokens["token"].to_pylist()


def test_conllu_parses_and_its_text_is_its_tokens(export, corpus, tmp_path):
    sentences = conllu.parse(convert(export, tmp_path / "all.conllu").read_text(encoding="utf-8"))
    assert [sentence.metadata["text"] for sentence in sentences] == corpus.arrow("sentences")["text"].to_pylist()
    for sentence in sentences:
        text = "".join(word["form"] + ("" if word["misc"] == {"SpaceAfter": "No"} else " ") for word in sentence)
        assert text.rstrip() == sentence.metadata["text"]
    assert [s.metadata["newdoc id"] for s in sentences if "newdoc id" in s.metadata] == ["a 1", "b"]
    assert sentences[0].metadata["sent_id"] == "a%201-1"


def test_json_lines_hold_each_sentence_with_its_tokens(export, corpus, tmp_path):
    records = [json.loads(line) for line in convert(export, tmp_path / "all.jsonl").read_bytes().splitlines()]
    keys = ["doc_id", "sentence_id", "paragraph_id", "zone", "section", "text"]
    assert [{key: record[key] for key in keys} for record in records] == corpus.arrow("sentences", keys).to_pylist()
    for key, column in {"tokens": "token", "lemmas": "lemma", "pos": "pos", "space_after": "space_after"}.items():
        assert [value for record in records for value in record[key]] == corpus.arrow("tokens")[column].to_pylist()


def test_text_has_a_sentence_a_line(export, tmp_path, capsys):
    out = convert(export, tmp_path / "txt", "--to", "txt")
    assert (out / "b.txt").read_text() == "The cats sat.\nThey left.\n"
    capsys.readouterr()
    convert(export, "-", "--to", "txt", "--zone", "body")
    assert capsys.readouterr().out == (out / "a 1.txt").read_text(encoding="utf-8") + "\n\nThe cats sat.\nThey left.\n"
    assert not list(convert(export, tmp_path / "none", "--to", "txt", "--zone", "references").iterdir())


def test_no_token_breaks_a_line_or_drives_the_terminal(tmp_path, capsys, monkeypatch):
    words = ["a\tb", "c\nd", "e  f", "g\u2028h", "\x1b[2J", "i\x85j"]
    given = [("a", 1, at, word, word, "NOUN") for at, word in enumerate(words, 1)]
    export = bare_export(tmp_path / "export", given, off=frozenset(reasons()))
    texts = {to: convert(export, tmp_path / f"a.{to}").read_text(encoding="utf-8") for to in FORMATS}
    assert [line.count("\t") for line in texts["pos"].splitlines()] == [5] * 7
    assert [word["form"] for word in conllu.parse(texts["conllu"])[0]] == ["a b", "c d", "e f", "g h", "\x1b[2J", "i j"]
    assert [json.loads(line)["tokens"] for line in texts["jsonl"].splitlines()] == [words]
    assert len(texts["txt"].splitlines()) == 1
    assert [line.count("\t") for line in texts["vrt"].splitlines() if line[0] != "<"] == [2] * 6
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    convert(export, "-", "--to", "txt")
    assert "\\x1b[2J" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments", [[], ["--to", "txt", "--zone", "middle"], ["--to", "txt", "--passages", "9"], ["--passages", "0"]]
)
def test_mistakes_are_usage_errors(export, tmp_path, arguments):
    assert main(["convert", str(export), str(tmp_path / "out"), *arguments]) == 2
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def structured(tmp_path_factory):
    book = (
        "¶ @abstract In short . | ¶ @heading Notes | ¶ Frogs sing . | Toads <s> & newts do not . | ¶ Ponds dry up . "
        "| ¶ @heading Notes | ¶ Herons wait . | ¶ Fish hide . | ¶ @references Lind 2004 ."
    )
    metadata = {"a": {"Main genre": 'a "<novel>"', "id": "7"}}
    return written_export(tmp_path_factory.mktemp("structured"), {"a": book, "b": "One . | Two ."}, metadata=metadata)


def test_paragraphs_are_kept_where_they_are_known(structured, tmp_path):
    text = convert(structured, tmp_path / "all.txt", "--zone", "body").read_text()
    first = "Frogs sing.\nToads <s> & newts do not.\n\nPonds dry up.\n\nHerons wait.\n\nFish hide.\n"
    assert text == first + "\n\nOne.\nTwo.\n"
    sentences = convert(structured, tmp_path / "all.conllu", "--zone", "body").read_text().split("\n\n")[:-1]
    assert ["# newpar\n" in sentence for sentence in sentences] == [True, False, True, True, True, False, False]


def test_vertical_text_is_well_formed_with_its_metadata_and_glue(structured, tmp_path):
    text = convert(structured, tmp_path / "all.vert").read_text()
    a, b = ElementTree.fromstring(f"<corpus>{text}</corpus>")
    assert a.attrib == {"id": "a", "main_genre": 'a "<novel>"', "id_": "7"}
    assert [len(paragraph) for paragraph in a] == [1, 1, 2, 1, 1, 1, 1, 1]
    assert a[2][1].attrib == {"id": "4", "zone": "body", "section": "Notes"}
    assert a[2][1].text.splitlines()[1:4] == ["Toads\tNOUN\ttoads", "<s>\tNOUN\t<s>", "&\tPUNCT\t&"]
    assert [sentence.tag for sentence in b] == ["s", "s"]
    assert text.endswith("Two\tNOUN\ttwo\n<g/>\n.\tPUNCT\t.\n</s>\n</doc>\n")


@pytest.mark.parametrize(
    ("size", "middle"),
    [
        (99, ["Frogs sing. Toads <s> & newts do not.\n\nPonds dry up.", "Herons wait.\n\nFish hide."]),
        (9, ["Frogs sing. Toads <s> & newts do not.", "Ponds dry up.", "Herons wait.\n\nFish hide."]),
        (3, ["Frogs sing.", "Toads <s> &", "newts do not.", "Ponds dry up.", "Herons wait.", "Fish hide."]),
    ],
)
def test_passages_keep_to_their_size_and_their_section(structured, tmp_path, size, middle):
    lines = convert(structured, tmp_path / "all.jsonl", "--passages", str(size)).read_text().splitlines()
    passages = list(map(json.loads, lines))
    assert [passage["text"] for passage in passages] == ["In short.", *middle, "One. Two."]
    assert (passages[1]["id"], passages[1]["section"], passages[1]["first_sentence"]) == ("a#2", "Notes", 3)


@pytest.mark.parametrize("options", [*(["--to", to] for to in FORMATS), ["--passages", "50"]])
def test_format_1_converts_without_paragraphs(tmp_path, options):
    out = convert(Path(__file__).parents[1] / "fixtures" / "release-1", tmp_path / "out", *options)
    texts = [path.read_text(encoding="utf-8") for path in out.iterdir()]
    assert texts
    assert not any("newpar" in text or "<p " in text for text in texts)
