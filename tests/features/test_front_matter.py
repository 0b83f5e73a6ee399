from dataclasses import replace

import pyarrow as pa
import pytest
from features.described import document, rebuilt

from lemmend.tasks.features import FeatureOptions, describe
from lemmend.text.catalogue import reasons
from lemmend.text.shard import EDITS

FIELDS = ("issn", "volume", "issue", "year", "doi")


@pytest.mark.parametrize(
    ("front", "expected"),
    [
        ("Pond Studies ISSN : 1234-5679 , Vol. 12 , No. 4 , 2021", ("1234-5679", "12", "4", 2021, None)),
        ("pond studies eissn 1000 - 002x volume 3 issue 1 ( march 1999 )", ("1000-002X", "3", "1", 1999, None)),
        ("Pond Stud. 2018 ; 41 ( 2 ) : 77 doi:10.5555/pond.2018.41.", (None, "41", "2", 2018, "10.5555/pond.2018.41")),
        ("Lind et al. Pond Studies ( 2020 ) 7:113", (None, "7", None, 2020, None)),
        ("Received 2 May 2016 ; published : 9 January 2017", (None, None, None, 2017, None)),
        ("© The Author(s) 2015 https://doi.org/10.5555/AB-1", (None, None, None, 2015, "10.5555/AB-1")),
        ("Current issue : Vol. 9 , No. 2 | @front Volume 1 , Issue 3 , 2014", (None, "1", "3", 2014, None)),
        ("doi:10.5555/cut-of", (None,) * 5),
        ("ISSN 1234-5678", (None,) * 5),
        ("Pond Institute , No. 5 Mill Road , 2000 Antwerp", (None,) * 5),
        ("The floods of 1953", (None,) * 5),
    ],
)
def test_front_matter(front, expected):
    row = document(f"@front {front} | Ponds dry out .")
    assert tuple(row[name] for name in FIELDS) == expected


def test_a_cited_work_is_not_taken_for_the_document():
    row = document("Ponds dry out . | @references Pond Studies Vol. 2 , No. 1 , 1990 doi:10.5555/old")
    assert {row[name] for name in FIELDS} == {None}


def test_removed_running_heads_count_as_front_matter():
    head = {"doc_id": "b", "rule": "running-head", "before": "lind . pond studies ( 2020 ) 7 ( 2 ) : 113", "after": ""}
    assert head["rule"] in reasons()
    shard = replace(rebuilt({"a": "Ponds dry .", "b": "Ponds fill ."}), edits=pa.Table.from_pylist([head], EDITS))
    rows = describe(shard, FeatureOptions()).documents.select(["volume", "issue", "year", "edit_count"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [(None, None, None, 0), ("7", "2", 2020, 1)]
