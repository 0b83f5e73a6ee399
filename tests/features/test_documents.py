import hashlib
import math

import pytest
from features.described import document

# Its prose: three sentences of 6, 4 and 5 words, 12 of them distinct.
WORKED = (
    "@heading Ponds | The/DET cat sat/VERB on/ADP the/DET mat . "
    "| Librarians catalogue/VERB the/DET books . "
    "| The/DET children read/VERB wonderful/ADJ stories . | 1 2 3 4"
)
WORDS, SENTENCES = 15, 3
LENGTHS = [3, 3, 3, 2, 3, 3, 10, 9, 3, 5, 3, 8, 4, 9, 7]
SYLLABLES = 6 + (4 + 3 + 1 + 1) + (1 + 2 + 1 + 3 + 2)
LETTERS, HARD, LONG = sum(LENGTHS), 3, 5

EXPECTED = {
    "sentence_count": 5,
    "token_count": 23,
    "word_count": 20,
    "debris_share": 4 / 23,
    "prose_sentence_count": SENTENCES,
    "prose_token_count": 18,
    "prose_word_count": WORDS,
    "prose_type_count": 12,
    "prose_syllable_count": SYLLABLES,
    "sentence_length_mean": 5,
    "sentence_length_median": 5,
    "sentence_length_std": math.sqrt(2 / 3),
    "word_length_mean": LETTERS / WORDS,
    "word_length_median": 3,
    "word_length_std": math.sqrt(sum((length - LETTERS / WORDS) ** 2 for length in LENGTHS) / WORDS),
    "det_share": 4 / 18,
    "noun_share": 6 / 18,
    "punct_share": 3 / 18,
    "num_share": 0,
    "lexical_density": 10 / WORDS,
    "ttr": 12 / WORDS,
    "mattr": None,
    "mtld": None,
    "yule_k": 10_000 * (4 * 4 + 11 - WORDS) / WORDS**2,
    "flesch_reading_ease": 206.835 - 1.015 * 5 - 84.6 * SYLLABLES / WORDS,
    "flesch_kincaid_grade": 0.39 * 5 + 11.8 * SYLLABLES / WORDS - 15.59,
    "gunning_fog": 0.4 * (5 + 100 * HARD / WORDS),
    "smog": 1.043 * math.sqrt(30) + 3.1291,
    "automated_readability_index": 4.71 * LETTERS / WORDS + 2.5 - 21.43,
    "coleman_liau_index": 0.0588 * 100 * LETTERS / WORDS - 0.296 * 100 * SENTENCES / WORDS - 15.8,
    "lix": 5 + 100 * LONG / WORDS,
    "rix": LONG / SENTENCES,
    "repetition_rate": 0,
    "unknown_word_rate": 0,
}


def test_a_worked_example():
    row = document(WORKED)
    assert {name: row[name] for name in EXPECTED} == pytest.approx(EXPECTED)


def test_english_measures_are_null_for_other_languages():
    english, other = document(WORKED), document(WORKED, english=False)
    assert {name for name in EXPECTED if other[name] != english[name]} == {
        name for name in EXPECTED if other[name] is None and english[name] is not None
    } == {
        "prose_syllable_count", "flesch_reading_ease", "flesch_kincaid_grade", "gunning_fog", "smog",
        "automated_readability_index", "coleman_liau_index", "unknown_word_rate",
    }  # fmt: skip


@pytest.mark.parametrize("text", ["", ".", "@references Lind A. Ponds ."])
def test_a_document_without_prose_has_null_measures(text):
    row = document(text)
    assert {row[name] for name in EXPECTED if not name.endswith("_count") and name != "debris_share"} == {None}


def test_the_median_of_an_even_count_lies_between():
    assert document("Rain fell . | Rain fell all night long .")["sentence_length_median"] == 3.5


def test_repetition_is_the_share_of_runs_seen_before():
    assert document("Rain fell all night long . | rain fell all night long .")["repetition_rate"] == 1 / 6
    assert document("@heading Rain fell all night long | Rain fell all night long .")["repetition_rate"] == 0


def test_names_do_not_count_as_unknown_words():
    assert document("Then Zorblat saw the glorbix fly .")["unknown_word_rate"] == 1 / 4


def test_digests_follow_text_and_annotation_apart():
    plain = document("Cats sleep . | Dogs bark .")
    assert plain["text_sha256"] == hashlib.sha256(b"Cats sleep.\nDogs bark.\n").hexdigest()
    for text in [
        "Cats/cat/NOUN sleep . | Dogs bark .",
        "Cats sleep/VERB . | Dogs bark .",
        "@back Cats sleep . | Dogs bark .",
    ]:
        other = document(text)
        assert other["text_sha256"] == plain["text_sha256"]
        assert other["annotation_digest"] != plain["annotation_digest"]
