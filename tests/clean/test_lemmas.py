import numpy as np
import pytest
from repairs import analysis, repaired, rules

from lemmend.text.clean.lemmas import SOUND_LEMMAS
from training.lemmas import common_forms, likely_analyses


def as_tagged(text):
    return repaired(text, repair={"off": ["retag"]})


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
        ("false-singular", "barracks/barrack/NOUN", "barracks"),
        ("wrong-word-lemma", "installed/instal/VERB", "install"),
        ("unreduced-lemma", "catholics/catholics/PROPN", "catholic"),
        ("plural-acronym", "gpus/gpus/NOUN", "gpu"),
    ],
)
def test_a_wrong_lemma_is_repaired(rule, given, lemma):
    result = as_tagged(f"the/DET {given} and/CCONJ more/ADJ")
    assert analysis(result, given.split("/")[0])[0].lower() == lemma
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
        "buddhists/buddhist/NOUN",
        "saturdays/saturday/NOUN",
        "capita/capita/NOUN",
        "pylori/pylori/NOUN",
        "grassroots/grassroots/NOUN",
        "comics/comic/NOUN",
        "1890s/1890s/NOUN",
        "premiered/premiere/VERB",
        "fulfilled/fulfil/VERB",
        "tel/telephone/NOUN",
        "wells/wells/PROPN",
        # Nouns that the tagger took for verbs.
        "genus/genus/VERB",
        "herring/herring/VERB",
        "clove/clove/VERB",
        "gan/gan/VERB",
    ],
)
def test_a_right_lemma_stays(given):
    word, lemma, _ = given.split("/")
    assert analysis(as_tagged(f"the/DET {given} and/CCONJ more/ADJ"), word)[0].lower() == lemma


@pytest.mark.parametrize(("rest", "lemma"), [("a/DET medium or/CCONJ that/DET medium", "medium"), ("news", "media")])
def test_a_latin_plural_keeps_its_singular_where_the_document_uses_that(rest, lemma):
    assert analysis(as_tagged(f"the/DET media/medium/NOUN and/CCONJ {rest}"), "media")[0] == lemma


@pytest.mark.parametrize(
    ("given", "lemma"), [("AIDS/aid/NOUN", "aids"), ("AIDS/AIDS/NOUN", "aids"), ("CDs/cds/NOUN", "cd")]
)
def test_capitals_tell_an_acronym_from_a_plural(given, lemma):
    word = given.split("/")[0].lower()
    assert analysis(as_tagged(f"The/DET news of/ADP {given} spread/VERB ."), word)[0] == lemma


def test_missing_lemmas_are_supplied():
    words = "she/PRON 's/AUX given/VERB them/PRON the/DET largest/ADJ troops/NOUN ,/PUNCT 12/NUM men/NOUN ./PUNCT"
    result = as_tagged(" ".join(word.replace("/", "/_/") for word in words.split()))
    assert " ".join(result.tokens["lemma"].to_pylist()) == "she be give they the large troop , 12 man ."


def test_the_shipped_list_of_sound_lemmas_is_what_the_judges_say():
    keys, sound = likely_analyses(common_forms()[::20])
    assert 0 < sound.sum() < len(sound)
    assert (np.isin(keys, np.load(SOUND_LEMMAS)) == sound).all(), "python -m training --only sound-lemmas"
