import pytest
from repairs import analysis, repaired, rules


@pytest.mark.parametrize(
    ("rule", "given", "lemma"),
    [
        ("pronoun-lemma", "them/-PRON-/PRON", "they"),
        ("unrelated-lemma", "windows/she/NOUN", "window"),
        ("false-singular", "physics/physic/NOUN", "physics"),
        ("false-singular", "genomics/genomic/NOUN", "genomics"),
        ("false-singular", "diabetes/diabete/NOUN", "diabetes"),
        ("name-lemma", "saunders/saunder/NOUN", "saunders"),
        ("invented-lemma", "finetuned/finetun/VERB", "finetune"),
        ("invented-lemma", "downsampled/downsampl/VERB", "downsample"),
        ("invented-lemma", "retrained/retraine/VERB", "retrain"),
        ("invented-lemma", "subfamilies/subfamilie/NOUN", "subfamily"),
        ("wrong-word-lemma", "rated/rat/VERB", "rate"),
        ("wrong-word-lemma", "staring/star/VERB", "stare"),
        ("wrong-word-lemma", "corpses/corps/NOUN", "corpse"),
        ("unreduced-lemma", "hospitals/hospitals/NOUN", "hospital"),
        ("unreduced-lemma", "forgave/forgave/VERB", "forgive"),
        ("plural-acronym", "gpus/gpus/NOUN", "gpu"),
    ],
)
def test_a_wrong_lemma_is_repaired(rule, given, lemma):
    result = repaired(f"the/DET {given} and/CCONJ more/ADJ")
    assert analysis(result, given.split("/")[0])[0] == lemma
    assert rule in rules(result)


@pytest.mark.parametrize(
    "given",
    [
        "went/go/VERB",
        "lay/lay/VERB",
        "seed/seed/VERB",
        "mice/mouse/NOUN",
        "better/good/ADJ",
        "leaves/leaf/NOUN",
        "analyses/analysis/NOUN",
        "topics/topic/NOUN",
        "stopped/stop/VERB",
        "bias/bias/NOUN",
        "building/building/NOUN",
        "americans/american/PROPN",
    ],
)
def test_a_right_lemma_stays(given):
    word, lemma, _ = given.split("/")
    assert analysis(repaired(f"the/DET {given} and/CCONJ more/ADJ"), word)[0] == lemma


@pytest.mark.parametrize(("rest", "lemma"), [("a/DET medium or/CCONJ that/DET medium", "medium"), ("news", "media")])
def test_a_latin_plural_keeps_its_singular_where_the_document_uses_that(rest, lemma):
    assert analysis(repaired(f"the/DET media/medium/NOUN and/CCONJ {rest}"), "media")[0] == lemma
