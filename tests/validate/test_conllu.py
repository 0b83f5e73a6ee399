import pytest

from lemmend.corpus.restoration import input_rows
from lemmend.settings import RepairOptions
from lemmend.tasks.validate import line_of
from lemmend.tasks.validate.reading import lines
from lemmend.text.clean import clean
from lemmend.text.draft import PARAGRAPH_BREAK
from lemmend.text.sentences import rebuild


def word(number, form, lemma="_", upos="_", xpos="_", misc="_"):
    return f"{number}\t{form}\t{lemma}\t{upos}\t{xpos}\t_\t_\t_\t_\t{misc}\n"


FIRST = (
    "# newdoc id = first\n# text = We can't.\n"
    + word(1, "We", "we", "PRON", "PRP")
    + word("2-3", "can't", misc="SpaceAfter=No")
    + word(2, "ca", "can", "AUX", "MD")
    + word(3, "n't", "not", "PART", "RB")
    + word("3.1", "go", "go", "VERB", "VB")
    + word(4, ".", ".", "PUNCT", ".")
    + "\n# newpar id = p2\n# text = #1 zum\n"
    + word(1, "#", "#", "SYM", misc="Gloss=number|SpaceAfter=No")
    + word(2, "1", xpos="SYM")
    + word("3-4", "zum")
    + word(3, "zu", "zu", "ADP", "APPR")
    + word(4, "dem", "der", "DET", "ART")
    + "\n"
)
SECOND = "# newdoc\n" + word(1, "Yes", "yes", "INTJ") + "\n"


@pytest.mark.parametrize("block_bytes", [lines.BLOCK_BYTES, 1, 50])
@pytest.mark.parametrize("name", ["talk.conllu", "talk.txt"])
def test_words_spacing_and_documents(read, name, block_bytes, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    found = read({name: FIRST + SECOND})
    assert (found.ids, found.refused) == (["first", "talk-2"], [])
    assert found.column("token") == ["We", "ca", "n't", ".", "#", "1", "zu", "dem", "Yes"]
    assert found.column("space_after") == [True, False, False, True, False, True, None, True, True]
    assert found.column("break_before") == [0, 0, 0, 0, PARAGRAPH_BREAK, 0, 0, 0, 0]
    assert found.column("source_sid") == [1, 1, 1, 1, 2, 2, 2, 2, 1]
    assert found.column("xpos") == ["PRP", "MD", "RB", ".", None, "SYM", "APPR", "ART", None]
    assert found.rows[5] == ("first", 2, 2, "1", "1", "SYM")
    assert line_of(found.sources[0], 4) == 8


def test_a_contraction_is_written_as_the_text_has_it_and_restored_as_its_words(read):
    text = (
        word(1, "Parle", "parler", "VERB") + word("2-3", "du") + word(2, "de", "de", "ADP") + word(3, "le", "le", "DET")
    )
    text += word("4-5", "au", misc="SpaceAfter=No") + word(4, "à", "à", "ADP") + word(5, "le", "le", "DET")
    found, options = read({"a.conllu": text + word(6, ".", ".", "PUNCT")}), RepairOptions()
    shard = rebuild(clean(found.shard, options), options)
    assert shard.sentences["text"].to_pylist() == ["Parle du au."]
    assert shard.tokens["lemma"].to_pylist() == ["parler", "de le", "à le", "."]
    restored = input_rows(shard.documents, shard.tokens, shard.edits).drop_columns("source_row")
    assert [tuple(row.values()) for row in restored.to_pylist()] == found.rows


def test_a_file_without_ids_or_spacing_is_one_document_of_unknown_spacing(read):
    found = read({"talk.conllu": word(1, "Yes", "yes", "INTJ") + word(2, "!", "!", "PUNCT").rstrip()})
    assert (found.ids, found.column("space_after")) == (["talk"], [None, None])


@pytest.mark.parametrize(
    ("last", "check"),
    [
        ("2\tno\tno\n", "row-width"),
        (word(2, "no", "no", "INTJ", misc="SpaceAfter=No")[:-4], "cut-off"),
        (word(1, "no", "no", "INTJ"), "duplicate-key"),
    ],
)
def test_a_broken_line_spoils_its_document_alone(read, last, check):
    found = read({"talk.conllu": FIRST + SECOND.removesuffix("\n") + last})
    assert (found.ids, found.faults) == (["first"], [("talk-2", "talk.conllu", 20, check)])
