import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import repaired, rules, text
from tables import write

from lemmend.text.emails import mask_addresses, public_id


@pytest.mark.parametrize(
    "address",
    [
        "{ ines,olaf}@cs.example.edu",
        "{ ines , olaf , p.quist } @ example.org",
        "{ ines olaf } @example.org",
        "[ ines ; olaf]@example.com",
        "( ines | olaf)@example.ac.uk",
        "< ines / olaf > @example.de",
        "〈 ines and olaf〉@example.fr",
        "ines , olaf}@example.org",
        "{ ines , olaf}.quist@example.org",
        "ines@{cs , ee}.example.edu",
        "ines - olaf@uni - example.de",
        "ines@example . de",
        "ines@mail . example . ac . uk",
        "ines @example.org",
        "office @ example.org",
        "ines.olaf @ example.nl",
        "ines@163.com",
        "ines@example.museum",
        "ines [ at ] example.org",
        "ines&#64;example.org",
    ],
)
def test_an_address_goes_whole_and_alone(address):
    result = repaired(f"the/DET keeper is/AUX at/ADP {address} for/ADP now/ADV .")
    assert " ".join(result.sentences["text"].to_pylist()).lower() == "the keeper is at [email] for now."
    everything = str([table.to_pylist() for table in (result.tokens, result.edits)])
    assert not [part for part in ("ines", "olaf", "quist", "example") if part in everything]


def test_the_words_beside_addresses_stay():
    assert text("ask ines@example.org,olaf@example . org . | it/PRON works/VERB .") == "ask [email],[email]. it works."
    assert text("leeds , uk . ines@example.org").startswith("leeds, uk.")


@pytest.mark.parametrize(
    "words",
    [
        "we report recall@20 . ml systems differ",
        "we report ndcg@k . it is low",
        "we made co3o4@tio2 . ni was added",
        "we made au@zno . co was added",
        "we made fe2o3@carbon.the yield was low",
        "add @functools.wraps to it",
        "add @app.route.get to it",
        "we follow @pondnews.com for more",
        "she is @ines.bsky.social there",
        "she is @ines@toot.example.org there",
        "open logo@3x.jpg or banner@large.png now",
        "install left-pad@1.3.0 now",
        "clone git@example.org:pond/frogs now",
        "find us @ example.org today",
        "ten eggs @ 0.25 each",
    ],
)
def test_what_is_no_address_stays(words):
    assert "mask-email" not in rules(repaired(words))


@pytest.mark.parametrize(
    ("value", "masked"),
    [
        ("Ines Quist (ines@ example.org)", "Ines Quist ([email])"),
        ("Ines Quist <ines. quist @example .org>", "Ines Quist <[email]>"),
        ("Quist, Ines; ines@example. org; Leeds", "Quist, Ines; [email]; Leeds"),
        ("E-mails: ines, olaf@example.org", "E-mails: [email]"),
        ("Ines Quist, ines@example.org. It is new.", "Ines Quist, [email]. It is new."),
        ("pos/ines@example.org.pos", "pos/[email].pos"),
        ("Hits@10. ML at work", "Hits@10. ML at work"),
    ],
)
def test_addresses_in_metadata_and_file_names(value, masked):
    assert mask_addresses(value) == masked


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(*[st.lists(st.sampled_from([*"@.,{}()- ", "a", "org", "de", "at", "é"]), max_size=12).map("".join)] * 2)
def test_no_surroundings_hide_an_address(before, after):
    assert "quist@pond" not in mask_addresses(f"{before} ines.quist@pond.org {after}")


def test_an_address_as_an_id_gives_a_stable_id_of_its_own():
    ids = ["ines@example.org", "olaf@example.org", "ines@example.org_2", "2019-ines@example.de.txt"]
    public = list(map(public_id, ids))
    assert len(set(public)) == len(ids)
    assert not [name for name in public if "ines" in name or "example" in name]
    assert public[0] == "email-5282e44e97779638"
    assert [public_id(name) for name in ("paper-1", "icon@2x.png", public[0])] == ["paper-1", "icon@2x.png", public[0]]


def test_an_export_holds_no_address_that_was_an_id(make_export, tmp_path):
    ids = ("ines@quist.example.org", "olaf@quist.example.org")
    write(tmp_path / "letters" / "pos", {name: f"the/DET frogs sang/VERB {n} songs ." for n, name in enumerate(ids)})
    export = make_export(tmp_path / "letters")
    tables = [pq.read_table(path).to_pylist() for path in export.glob("*/*.parquet")]
    files = [path.read_text(encoding="utf-8") for path in export.iterdir() if path.is_file()]
    assert "quist" not in str([tables, files])
    assert set(pq.read_table(export / "documents")["doc_id"].to_pylist()) == set(map(public_id, ids))
