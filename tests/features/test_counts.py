from features.described import corpus

TEXT = (
    "Lind et al. saw/see/VERB shallow/ADJ garden ponds/pond/NOUN in/ADP Fig. 2 , as/ADP J. R. Moss did/do/VERB . "
    "| Many/ADJ shallow/ADJ garden ponds/pond/NOUN full/ADJ of/ADP frog spawn dry/VERB . "
    "| @references Heron A. Water birds ."
)


def test_the_stop_list_and_zones_keep_apparatus_out_of_keywords():
    lemmas = {row["lemma"] for row in corpus({"a": TEXT})["keywords"]}
    assert lemmas == {"lind", "see", "shallow", "garden", "pond", "moss", "full", "frog", "spawn", "dry"}


def test_terms_are_noun_phrases_that_recur():
    assert corpus({"a": TEXT})["terms"] == [{"term": "shallow garden pond", "count": 2, "document_count": 1}]
    terms = corpus({"a": TEXT, "b": "frog spawn"}, min_term_count=1)["terms"]
    assert [tuple(row.values()) for row in terms] == [("frog spawn", 2, 2), ("shallow garden pond", 2, 1)]


def test_terms_stay_within_a_sentence_and_within_english():
    assert corpus({"a": "frog | spawn", "b": "Frosch Laich"}, foreign=["b"], min_term_count=1)["terms"] == []


def test_the_users_stop_words_apply_to_every_table():
    tables = corpus({"a": TEXT}, stop_words=frozenset({"Shallow"}))
    assert "shallow" not in {row["lemma"] for row in tables["keywords"]}
    assert [row["term"] for row in tables["terms"]] == ["garden pond"]
    stop = {row["lemma"]: row["stop"] for row in tables["vocabulary"]}
    assert [stop[lemma] for lemma in ("shallow", "al.", "fig.", "j.", "2", ",", "pond")] == [True] * 6 + [False]


def test_the_vocabulary_counts_all_tokens_with_prose_beside():
    rows = corpus({"a": "fish fish/VERB fish | @references fish", "b": "@heading fish"})["vocabulary"]
    assert [tuple(row.values()) for row in rows] == [
        ("fish", "NOUN", 4, 2, 2, 1, False),
        ("fish", "VERB", 1, 1, 1, 1, False),
    ]
