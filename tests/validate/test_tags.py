import pyarrow as pa
import pytest
from tables import shard, table

from lemmend.tasks.validate import ReadOptions, from_table


@pytest.mark.parametrize(
    ("penn", "upos"),
    [
        ("She/PRP is/VBZ not/RB here/RB ./.", "PRON AUX PART ADV PUNCT"),
        ("They/PRP have/VBP never/RB had/VBN cats/NNS", "PRON AUX ADV VERB NOUN"),
        ("Did/VBD he/PRP do/VB it/PRP", "AUX PRON VERB PRON"),
        ("we/PRP did/VBD | Go/VB", "PRON VERB VERB"),
        ("Ann/NNP 's/POS dog/NN 's/VBZ ill/JJ", "PROPN PART NOUN AUX ADJ"),
        ("to/TO go/VB to/TO the/DT sea/NN", "PART VERB ADP DET NOUN"),
        ("if/IN this/DT is/VBZ in/IN that/DT box/NN", "SCONJ PRON AUX ADP DET NOUN"),
        ("something/NN that/WDT can/MD grow/VB 5/CD %/NN", "PRON PRON AUX VERB NUM SYM"),
        ("(/-LRB- my/PRP$ www.example.org/ADD \xa0/_SP", "PUNCT PRON X X"),
    ],
)
def test_penn_tags_become_upos_and_are_kept(penn, upos):
    result = shard(penn)
    assert " ".join(result.tokens["pos"].to_pylist()) == upos
    assert result.tokens["xpos"].to_pylist() == table(penn)["pos"].to_pylist()
    assert result.documents["tagset"].to_pylist() == ["penn"]


def test_upos_stays_as_given_beside_a_penn_document():
    result = shard({"a": "is/VERB \xa0/SPACE +/SYM", "b": "is/VBZ +/SYM"})
    assert result.tokens["pos"].to_pylist() == ["VERB", "X", "SYM", "AUX", "SYM"]
    assert result.tokens["xpos"].to_pylist() == [None, "SPACE", None, "VBZ", "SYM"]
    assert result.documents["tagset"].to_pylist() == ["upos", "penn"]


def test_an_empty_tag_is_kept():
    tokens = from_table(table("a b").set_column(5, "pos", pa.array(["NN", ""])), ReadOptions()).tokens
    assert tokens.select(["pos", "xpos"]).to_pydict() == {"pos": ["NOUN", "X"], "xpos": ["NN", ""]}
