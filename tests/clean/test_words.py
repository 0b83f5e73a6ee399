import pyarrow.compute as pc
import pytest
from repairs import analysis, repaired, rules, text, tokens

# The rule, the damaged tokens, and the tokens that must come out.
REPAIRS = [
    ("hyphenated-word", "a well - known state - of - the - art tool", "a well-known state-of-the-art tool"),
    ("hyphenated-word", "the long - | term plan", "the long-term plan"),
    ("line-end-hyphen", "modern agricul‐ ture", "modern agriculture"),
    ("line-end-hyphen", "the govern\xad | ment fell", "the government fell"),
    ("line-end-hyphen", "A well- known Story", "a well-known story"),
    ("line-end-hyphen", "her mother- in- law came", "her mother-in-law came"),
    ("line-end-hyphen", "a rain- cloud passed", "a rain-cloud passed"),
    ("odd-hyphen", "high‑risk loans in bank⁃ing", "high-risk loans in banking"),
    ("odd-hyphen", "marc‐andré cut a 15‐nt up‐regulated probe", "marc-andré cut a 15-nt up-regulated probe"),
    ("line-end-hyphen", "the oak- bench broke", "the oak-bench broke"),
    ("split-word", "the univer sity was closed", "the university was closed"),
    ("split-word", "the hospi tal and the old hospi tal", "the hospital and the old hospital"),
    ("split-word", "the tempe | rature rose", "the temperature rose"),
    ("split-at-ligature", "a di ffi cult task", "a difficult task"),
    ("split-at-ligature", "a bene \ufffd cial rain", "a beneficial rain"),
    ("split-at-accent", "met s á nchez there", "met sánchez there"),
    ("split-name", "the user i d and the a2063 g mutation", "the user id and the a2063g mutation"),
    ("split-number", "below 0 . 05 in 12 , 000 trials", "below 0.05 in 12,000 trials"),
    ("split-unit", "at 20 ° c with 5 mg / kg", "at 20 °c with 5 mg/kg"),
    ("glued-unit", "after 30min with 5ml", "after 30 min with 5 ml"),
    ("glued-operator", "a mean of 25± 2 years", "a mean of 25 ± 2 years"),
    ("glued-punctuation", "the method [ 4]is sound", "the method [ 4 ] is sound"),
    ("lost-space-after-stop", "we dried the samples.they were weighed", "we dried the samples . they were weighed"),
    ("lost-space", "most ofthe farms andother holdings", "most of the farms and other holdings"),
    ("lost-hyphen", "a longterm evidencebased plan", "a long-term evidence-based plan"),
    ("lost-hyphen", "zorb - net beats zorb - net and zorbnet", "zorb-net beats zorb-net and zorb-net"),
    ("lost-hyphen", "as q - zorb , x - plin and qplin", "as q-zorb , x-plin and q-plin"),
    ("lost-hyphen", "rich in βcarotene", "rich in β-carotene"),
    ("lost-space", "a meeting of theieee board", "a meeting of the ieee board"),
    ("lost-space-after-stop", "the soil was dried.3.2 results", "the soil was dried . 3.2 results"),
    ("lost-suspended-hyphen", "both shortand long - term debt", "both short- and long-term debt"),
    ("lost-dash", "it was -in fact -the end", "it was -- in fact -- the end"),
    ("lost-minus", "unlike p53+/+ mice , p53-/mice died", "unlike p53+/+ mice , p53-/- mice died"),
    ("link", "see 10.5555 / abc . | 2019 . 123456 . | then stop", "see 10.5555/abc.2019.123456 . then stop"),
    ("link", "at https : //www.example.org / a - b / c.html today", "at https://www.example.org/a-b/c.html today"),
    ("ligature", "the ﬂow of traﬃc", "the flow of traffic"),
    ("unmapped-ligature", "a signi\ue103cant and speci\x02c gain", "a significant and specific gain"),
    ("symbol-font", "with \uf062 \uf0b1 2", "with β ± 2"),
    ("mojibake", "the cafã© was not naã¯ve", "the café was not naïve"),
    ("control-character", "the lib\u200brary lost \x015 books", "the library lost �5 books"),
    ("invisible-token", "one \u200b two", "one two"),
    ("stray-accent", "by m¨uller and pe\u0301rez", "by müller and pérez"),
    ("split-word", "a s u m m a r y of the l e a d i n g ideas", "a summary of the leading ideas"),
    ("split-word", "the re la t i ve cost of con stru ction", "the relative cost of construction"),
    ("lost-space", "we list thecostofeachnewbuilding here", "we list the cost of each new building here"),
    ("lost-space", "in 1987and later", "in 1987 and later"),
    ("html-entity", "salt & amp ; pepper at the caf&eacute ; today", "salt & pepper at the café today"),
    ("html-entity", "the mill&#8217;s & quot;old wheel&quot ; broke", 'the mill ’s " old wheel " broke'),
    ("cid-code", "the ( cid:13)oor of the o(cid:14)ce", "the floor of the office"),
    ("cid-code", "a gap of ( cid:77 ) here", "a gap of \ufffd here"),
    ("question-mark", "the author?s note on pages 12?19", "the author 's note on pages 12–19"),
    ("doubled-letters", "ddoo nnoott ttoouucchh the glass", "do not touch the glass"),
    ("long-s", "a pleaſant ſeaſon", "a pleasant season"),
    ("footnote-mark", "it rained.7 the farmers8 left", "it rained . 7 the farmers 8 left"),
    ("lost-opening-quote", "wait ! ” she said", "“ wait ! ” she said"),
]

SOUND = [
    "by lee , forshaw and wu",
    "as in figure.3.2 above , or with blast.2.6 ( linux )",
    "short- medium- and long-term",
    "type http:// before the name",
    "it drops ftp:// https://example.org",
    "The rule for .wide sets It",
    "it may be a way to sign in to the site , as any one of us can tell",
    "the database and the workflow run online throughout the weekend",
    "in vivo and in situ , per se , ad hoc and de facto",
    "xiao ming and wang li wrote to van der berg",
    "from 1990 - 1995 on amazon.com with node.js and data.frame",
    "the œuvre of pre- and post-war painters in the 1990s",
    "follow @lemmend for recall@10",
    "the inelastic theremin therapist",
    "it went well :) and then badly :-( at last",
    "the river andhari runs past ofterdingen and theodosia",
    "the bookkeeper read ggaatt in the sequence",
    "research & development ; arts & crafts ;",
    "the vitamin b12 and the layer3 switch",
    "They sailed from Ithome to Orthe with ExpiresDefault",
    "a nonstandard socioeconomic measure of long-term well-being",
    "the product ion and the tool kit were ready",
    "van der qoort and van der qoort thank van der qoort at vanderqoort",
    "we re-cover the chairs and re-sign the lease",
    "we recieve teh goverment report with a seperate apendix",
]


@pytest.mark.parametrize(("rule", "damaged", "right"), REPAIRS)
def test_damage_is_repaired_and_recorded(rule, damaged, right):
    result = repaired(damaged)
    assert tokens(result) == right.split()
    assert rule in rules(result)


@pytest.mark.parametrize("sound", SOUND)
def test_sound_words_stay(sound):
    assert tokens(repaired(sound)) == sound.lower().split()


@pytest.mark.parametrize(
    ("damaged", "right"),
    [
        ("the model ( see [ 3 , 4 ] ) , however , fails .", "the model (see [3, 4]), however, fails."),
        ('she said/VERB " no " and/CCONJ left , " for/ADP good . "', 'she said "no" and left, "for good."'),
        ("they call it ‘ luck ’ or “ fate ” .", "they call it ‘luck’ or “fate”."),
        ("we do n’t know the dog 's name or the boys ' ages", "we don’t know the dog's name or the boys' ages"),
        ("it can not cost $ 5 or 10 % more", "it cannot cost $5 or 10% more"),
        ("input and / or output in 2001 - 2005", "input and/or output in 2001-2005"),
    ],
)
def test_spacing(damaged, right):
    assert text(damaged) == right


@pytest.mark.parametrize(
    ("damaged", "word", "right"),
    [
        ("we/PRON pre/ADJ - trained/train/VERB it/PRON", "pre-trained", ("pre-train", "VERB")),
        ("a rule - based/base/VERB parser", "rule-based", ("rule-based", "ADJ")),
        ("the decision - makers/maker/NOUN left/leave/VERB", "decision-makers", ("decision-maker", "NOUN")),
        ("two labora/PROPN tories/tory/NOUN closed/close/VERB", "laboratories", ("laboratory", "NOUN")),
        ("it was/AUX ſold", "sold", ("sell", "VERB")),
        ("most ofthe/NOUN farms", "of", ("of", "ADP")),
    ],
)
def test_new_tokens_get_a_lemma_and_a_tag(damaged, word, right):
    assert analysis(repaired(damaged), word) == right


SCANNED = [
    (
        "misread-letter",
        "tbe rnorning train left in l931 witb the chi1d , and |/PUNCT was/AUX on the platforrn",
        "the morning train left in 1931 with the child , and i was on the platform",
    ),
    (
        "misread-letter",
        "the laft perfon to vifit the ifland was a fhepherd",
        "the last person to visit the island was a shepherd",
    ),
    (
        "lost-letter",
        "the basic oncept of these xamples is a useful anguage for this ystem",
        "the basic concept of these examples is a useful language for this system",
    ),
    (
        "stray-hyphen",
        "the com - mittee met regu - larly to dis - cuss the long - term im - provements",
        "the committee met regularly to discuss the long-term improvements",
    ),
]
PLAIN_PROSE = "the council met on monday and agreed to mend the road before the winter came . | "


@pytest.mark.parametrize(("rule", "damaged", "right"), SCANNED)
def test_a_document_that_shows_such_damage_is_repaired(rule, damaged, right):
    result = repaired(damaged)
    assert tokens(result) == right.split()
    assert rule in rules(result)


@pytest.mark.parametrize("oddity", ["tbe clerk", "the basic oncept", "a com-mittee", "the l931 line"])
def test_one_oddity_does_not_make_a_document_a_scan(oddity):
    assert tokens(repaired(PLAIN_PROSE * 5 + oddity))[-len(oddity.split()) :] == oddity.split()


def test_a_repair_rests_on_its_own_document_alone():
    result = repaired({"scan": SCANNED[0][1], "typed": "tbe clerk was late", "tight": "ofthe inthe andthe withthe"})
    assert "tbe" in tokens(result)
    assert "typed" not in result.edits.filter(pc.equal(pc.field("rule"), "misread-letter"))["doc_id"].to_pylist()


def test_a_model_gives_each_repair_its_confidence():
    edits = repaired("the univer sity sold a longterm lease").edits.to_pylist()
    confidences = [edit["confidence"] for edit in edits if edit["rule"] in ("split-word", "lost-hyphen")]
    assert len(confidences) == 2
    assert all(0.5 < confidence <= 1 for confidence in confidences)


@pytest.mark.parametrize(
    ("damaged", "protected", "right"),
    [
        ("we dried the samples .they were weighed", ".they", "samples .they were"),
        ("it was -in fact good", "-in", "was -in fact"),
    ],
)
def test_a_vetoed_edit_leaves_the_spacing_alone(damaged, protected, right):
    assert right in text(damaged, repair={"protect": [protected]})


def test_letter_spaced_labels_do_not_make_a_document_foreign():
    result = repaired(PLAIN_PROSE + "le ve l es ti ma te d el ev at io n " * 30)
    assert result.documents["language"].to_pylist() == ["en"]


@pytest.mark.parametrize("foreign", ["он не был там и мы не знали", "le chat est sur la table dans la cuisine"])
def test_other_languages_are_told_by_a_sentence(foreign):
    assert repaired(foreign).documents["language"].to_pylist() == ["other"]


def test_an_endless_chain_of_hyphens_is_no_word():
    assert max(map(len, tokens(repaired(PLAIN_PROSE + "ab - " * 3000 + "ab")))) < 20


def test_an_unknowable_glyph_is_kept_and_flagged():
    result = repaired("the value \ue0a1 rose")
    assert analysis(result, "\ue0a1") == ("\ue0a1", "X")
    assert "unreadable-character" in rules(result)


def test_another_language_gets_no_english_repairs():
    result = repaired("die daten/date/NOUN sind nicht in der datenbank , und das ist ein pro blem für sie .")
    assert result.documents["language"].to_pylist() == ["other"]
    assert result.edits.num_rows == 0
    assert result.sentences["text"].to_pylist() == [
        "die daten sind nicht in der datenbank, und das ist ein pro blem für sie."
    ]


@pytest.mark.parametrize(
    "address",
    [
        "jo.doe@example.org",
        "jo - doe@mail.example . org",
        "jo @ example.org",
        "email:jo@example.org;",
        "jo@ex\u200bample.org",
    ],
)
def test_no_table_holds_an_address(address):
    result = repaired(f"write to {address} | today")
    assert "[email]" in tokens(result)
    assert "jo" not in str([part.to_pylist() for part in (result.tokens, result.sentences, result.edits)])
