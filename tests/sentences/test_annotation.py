import pytest
from repairs import analysis, repaired, rules, texts

import lemmend

OPENING = "the/DET team/NOUN wrote/write/VERB a/DET report/NOUN ./PUNCT | "


def changed(result, field):
    return [edit for edit in result.edits.to_pylist() if edit["field"] == field]


def spellings(result, word):
    return {token for token in result.tokens["token"].to_pylist() if token.lower() == word}


@pytest.mark.parametrize(
    ("damaged", "right"),
    [
        (
            "she/PRON flew/fly/VERB from/ADP new/ADJ york/PROPN to/ADP lisbon/NOUN .",
            "She flew from New York to Lisbon.",
        ),
        ("we/PRON trained/train/VERB bert/ADJ on/ADP two/NUM gpus/NOUN .", "We trained BERT on two GPUs."),
        ("it/PRON is/be/AUX on/ADP arxiv/NOUN now/ADV .", "It is on arXiv now."),
        (
            "he/PRON studied/study/VERB at/ADP the/DET university/NOUN of/ADP tarnow/PROPN .",
            "He studied at the University of Tarnow.",
        ),
        ("we/PRON ’ll/will/PROPN go/VERB home/ADV .", "We’ll go home."),
    ],
)
def test_names_and_acronyms_get_their_capitals(damaged, right):
    assert texts(repaired(OPENING + damaged))[-1] == right


@pytest.mark.parametrize("word", ["informatiom", "ccurrence", "signifcant"])
def test_a_damaged_word_is_not_taken_for_a_name(word):
    result = repaired(f"{OPENING}we/PRON found/find/VERB no/DET {word}/PROPN in/ADP the/DET text .")
    assert spellings(result, word) <= {word}


def test_a_name_has_one_spelling_in_a_document():
    uses = [
        "the/DET zorvat/NOUN score rose/rise/VERB .",
        "zorvat/PROPN is/be/AUX a/DET metric .",
        "we/PRON thank/VERB anna/PROPN zorvat/PROPN .",
        "we/PRON report/VERB bleu/PROPN ,/PUNCT zorvat/PROPN and/CCONJ rouge/PROPN .",
    ]
    assert len(spellings(repaired(" | ".join(uses)), "zorvat")) == 1


def test_a_protected_word_is_spelt_as_the_user_spells_it():
    damaged = "ernie/PROPN is/be/AUX large/ADJ . | we/PRON tuned/tune/VERB ernie/PROPN ."
    result = repaired(damaged, repair={"protect": ["ERNIE"]})
    assert texts(result) == ["ERNIE is large.", "We tuned ERNIE."]
    assert analysis(result, "ernie") == ("ERNIE", "PROPN")


def test_a_protected_spelling_does_not_override_the_inputs_capitals():
    result = repaired("They/PRON sent/send/VERB us/we/PRON to/ADP the/DET US/PROPN .", repair={"protect": ["US"]})
    assert texts(result) == ["They sent us to the US."]


def test_a_surname_that_is_a_common_word_is_a_name():
    result = repaired(
        "we/PRON met/meet/VERB dr/PROPN ./PROPN browning/brown/VERB and/CCONJ professor/NOUN fields/field/NOUN . | "
        "fields/field/NOUN had/have/AUX left/leave/VERB early/ADV ."
    )
    assert texts(result)[0] == "We met Dr. Browning and Professor Fields."
    rows = result.tokens.to_pylist()
    assert [(row["lemma"], row["pos"]) for row in rows if row["token"] in ("Browning", "Fields")] == [
        ("Browning", "PROPN"),
        ("Fields", "PROPN"),
        ("Fields", "PROPN"),
    ]


def test_a_verb_after_a_professor_is_no_surname():
    result = repaired(OPENING + "our/PRON professor/NOUN fields/field/VERB hard/ADJ questions/question/NOUN .")
    assert analysis(result, "fields") == ("field", "VERB")


@pytest.mark.parametrize(
    ("damaged", "word", "right"),
    [
        ("she/PRON lives/live/VERB in/ADP toronto/NOUN .", "toronto", ("Toronto", "PROPN")),
        ("we/PRON asked/ask/VERB how/SCONJ it/PRON works/work/VERB .", "how", ("how", "ADV")),
        ("we/PRON won/win/VERB by/ADP adding/add/VERB more/ADJ water .", "by", ("by", "SCONJ")),
        ("we/PRON counted/count/VERB the/DET beetles/PROPN in/ADP each/DET jar .", "beetles", ("beetle", "NOUN")),
        ("it/PRON was/be/AUX shown/show/VERB [/X 4/X ]/NOUN before/ADV .", "[", ("[", "PUNCT")),
        ("we/PRON set/VERB n/NOUN =/NOUN 40/NUM here/ADV .", "=", ("=", "SYM")),
    ],
)
def test_a_wrong_tag_is_mended_and_its_lemma_follows(damaged, word, right):
    assert analysis(repaired(OPENING + damaged), word) == right


def test_a_new_tag_is_in_the_ledger_with_its_confidence():
    (edit,) = changed(repaired("she/PRON lives/live/VERB in/ADP toronto/NOUN ."), "pos")
    assert (edit["rule"], edit["before"], edit["after"]) == ("retag", "NOUN", "PROPN")
    assert edit["confidence"] > 0.8


def test_names_keep_their_tags_when_case_is_not_restored():
    result = repaired("she/PRON joined/join/VERB the/DET shell/PROPN company/PROPN .", repair={"off": ["restore-case"]})
    assert analysis(result, "company") == ("company", "PROPN")


TREEBANK = (
    "When/when/ADV Ada/Ada/PROPN came/come/VERB to/ADP the/DET city ,/PUNCT she/PRON had/have/VERB no/DET work . | "
    "She/she/PRON earned/earn/VERB her/PRON bread by/SCONJ mending/mend/VERB old/ADJ clocks/clock/NOUN . | "
)


def test_a_well_tagged_document_keeps_even_an_odd_tag():
    odd = "We/we/PRON know/VERB why/SCONJ she/PRON left/leave/VERB ."
    assert not changed(repaired(TREEBANK * 5 + odd), "pos")
    assert analysis(repaired(" | ".join([odd] * 15)), "why")[1] == "ADV"


def test_only_a_names_lemma_has_capitals():
    result = repaired(
        "THE/THE/DET PROJECT/PROJECT/NOUN IN/IN/ADP PARIS/PARIS/PROPN | "
        + TREEBANK * 9
        + "Project/Project/NOUN work began/begin/VERB in/ADP Paris/paris/PROPN at/ADP UNESCO/unesco/PROPN . | "
        "The/DET project ended/end/VERB ."
    )
    lemmas = [lemma for lemma in result.tokens["lemma"].to_pylist() if lemma.lower() in ("project", "paris", "unesco")]
    assert lemmas == ["project", "Paris", "project", "Paris", "UNESCO", "project"]


def test_a_users_lemma_keeps_its_spelling():
    result = repaired("she/PRON lives/live/VERB in/ADP bombay/NOUN .", repair={"lemmas": {"bombay": "Mumbai city"}})
    assert analysis(result, "bombay")[0] == "Mumbai city"
    assert not rules(result) & {"lemma-for-tag", "lemma-case"}


def test_a_participle_in_a_name_is_no_verb():
    result = repaired(OPENING + "she/PRON left/leave/VERB the/DET united/PROPN states/PROPN in/ADP 1990 .")
    assert analysis(result, "united")[0].lower() == "united"


def test_a_second_run_changes_no_tag_or_lemma():
    first = repaired(
        "when/SCONJ the/DET romans/roman/NOUN left/leave/VERB britain/NOUN ,/PUNCT trade/PROPN fell/fall/VERB . | "
        "we/PRON tested/test/VERB the/DET claim by/ADP training/train/VERB two/NUM cnns/PROPN on/ADP data/datum/NOUN ."
    )
    assert {"pos", "lemma"} <= set(first.edits["field"].to_pylist())
    columns = first.tokens.select(["doc_id", "sentence_id", "token_id", "token", "lemma", "pos"])
    second = lemmend.repair(columns.rename_columns(["id", "sid", "tid", "token", "lemma", "pos"]))
    assert not second.edits.num_rows


ARTICLE = (
    "{title} | mara/PROPN olsen/PROPN and/CCONJ tom/PROPN van/PROPN dijk/PROPN | abstract | "
    + "we/PRON measured/measure/VERB the/DET {topic} in/ADP twelve/NUM towns/town/NOUN and/CCONJ found/find/VERB "
    "that/SCONJ it/PRON rose/rise/VERB in/ADP every/DET year . | "
    * 3
    + "keywords : towns | 1 . introduction | "
    + "little/ADJ is/be/AUX known/know/VERB about/ADP how/ADV the/DET {topic} changes/change/VERB over/ADP time . | "
    * 9
    + "2 . methods | we/PRON asked/ask/VERB each/DET town for/ADP its/PRON records/record/NOUN ."
)


@pytest.mark.parametrize(
    ("topic", "title"),
    [("traffic", "A Survey of Traffic in Small Towns"), ("disease", "A survey of disease in small towns")],
)
def test_a_title_has_the_capitals_of_its_field(topic, title):
    damaged = f"a/DET survey of/ADP {topic} in/ADP small/ADJ towns/town/NOUN"
    result = repaired(ARTICLE.format(title=damaged, topic=topic))
    assert " ".join(texts(result)).startswith(f"{title} Mara Olsen and Tom van Dijk")
    assert analysis(result, "survey") == ("survey", "NOUN")


def test_a_capital_that_only_opens_a_sentence_makes_no_name():
    result = repaired(
        "our/PRON budget/NOUN is/be/AUX small/ADJ . | budget/PROPN cuts/cut/NOUN hurt/VERB the/DET town ."
    )
    assert [lemma for lemma in result.tokens["lemma"].to_pylist() if lemma.lower() == "budget"] == ["budget"] * 2


@pytest.mark.parametrize(
    "long_form",
    [
        "measure/NOUN of/ADP textual/ADJ lexical/ADJ diversity/NOUN (/PUNCT mtld/PROPN",
        "generalized/ADJ additive/PROPN mixed/ADJ model/NOUN (/PUNCT gamm/PROPN",
        "brief/ADJ symptom/PROPN inventory/NOUN (/PUNCT bsi/PROPN",
        "linguistic/PROPN inquiry/PROPN and/CCONJ word/NOUN count/NOUN (/PUNCT liwc/PROPN",
    ],
)
def test_the_common_words_of_a_long_form_are_written_alike(long_form):
    text = texts(repaired(f"{OPENING}we/PRON used/use/VERB the/DET {long_form} )/PUNCT here/ADV ."))[-1]
    words = [word for word in text.removeprefix("We used the ").partition(" (")[0].split() if len(word) > 3]
    assert len({word.istitle() for word in words}) == 1, text


@pytest.mark.parametrize("letters", ["u.s.c.", "r.s.v.p.", "i.o.u.", "b.i.d.", "s.w.a.t."])
def test_the_letters_of_a_dotted_abbreviation_are_written_alike(letters):
    result = repaired(f"{OPENING}it/PRON is/be/AUX under/ADP 42/NUM {letters}/PROPN in/ADP the/DET text .")
    assert spellings(result, letters) in ({letters}, {letters.upper()})
