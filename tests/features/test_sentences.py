import pytest
from features.described import document, sentence


def test_counts_of_a_sentence():
    row = sentence("We/PRON ca/AUX n’t/PART read/VERB 12 well-known/ADJ ideas at/ADP https://example.org .")
    assert (row["token_count"], row["word_count"], row["character_count"]) == (10, 7, len(row["text"]))
    assert row["syllable_count"] == 1 + 1 + 1 + 1 + 2 + 3 + 1
    assert (row["noun_count"], row["num_count"], row["punct_count"], row["adv_count"]) == (2, 1, 1, 0)


def test_syllables_are_null_outside_english():
    assert sentence("Die Bibliothek bleibt heute geschlossen .", english=False)["syllable_count"] is None


@pytest.mark.parametrize(
    ("text", "citations"),
    [
        ("Moss grows slowly [ 3 ] .", 1),
        ("Moss [ 4 , 7-9 ] and lichen [ 12 ] grow slowly .", 2),
        ("Okafor ( 2019 ) counted them .", 1),
        ("Moss grows slowly ( Okafor et al. , 2019 ; Lind and Müller 2004a , p. 12 ) .", 2),
        ("Values lie in [ 0 , 1 ] .", 0),
        ("In 2019 , the survey ended ( March 2020 ) .", 0),
        ("The ponds were dry ( in 1976 ) .", 0),
    ],
)
def test_citations(text, citations):
    assert sentence(text)["citation_count"] == citations


@pytest.mark.parametrize(
    "text",
    [
        "Site 12.1 0.44 13.9 0.52 Total 26.0",
        "y = a x + b ( 3 )",
        "* * *",
        "sa mp le de pt h in me tr es an d wa te r/VERB",
        "xqzt wvrk plmn the bbrq zzkv ttqp .",
        "\uf061\uf062 \uf063\uf064 \ufffd\ufffd sum \uf065",
        "@formula rate equals distance over time",
    ],
)
def test_debris_is_flagged_and_is_not_prose(text):
    row = sentence(text)
    assert row["debris"]
    assert not row["prose"]


@pytest.mark.parametrize(
    "text",
    [
        "“ No ! ”",
        "I/PRON am/AUX a/DET cat .",
        "Mean depth was/AUX 4.2 ± 0.3 m ( n = 20 ) .",
        "Others agree/VERB [ 1 , 2 , 5 , 8 ] .",
    ],
)
def test_short_and_numerate_sentences_are_prose(text):
    assert sentence(text)["prose"]


@pytest.mark.parametrize(
    "text", ["Kirjasto suljetaan tänään tavallista aikaisemmin remontin vuoksi .", "我 爱 书 和 茶 。"]
)
def test_other_languages_are_not_garbled(text):
    assert sentence(text, english=False)["prose"]


def test_prose_zones_can_be_chosen():
    text = "@heading Methods | Ponds were sampled . | @references Lind A. Ponds [ 1 ] ."
    assert document(text)["prose_word_count"] == 3
    assert document(text, prose_zones=frozenset({"heading", "body"}))["prose_word_count"] == 4
    assert document(text)["citation_count"] == 0


@pytest.mark.parametrize(
    ("text", "is_debris"),
    [
        ("Zoë’s «naïve» café — l’été … ¡olé!", False),
        ("池 蛙 水 。", False),
        ("x ≤ y ± ① → z", True),
        ("ab\ue000 cd\ufffd ef\ue001 gh\ufffd", True),
    ],
)
def test_letters_marks_and_symbols_are_told_apart_beyond_ascii(text, is_debris):
    assert sentence(text, english=False)["debris"] == is_debris
