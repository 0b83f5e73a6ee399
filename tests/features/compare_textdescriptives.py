"""Print how an export's features differ from TextDescriptives' on the same prose sentences, tokens and tags.

Run it where textdescriptives and pyarrow are installed: python compare_textdescriptives.py EXPORT
"""

import sys
from pathlib import Path

import pandas as pd
import spacy
from spacy.tokens import Doc
from textdescriptives.components.descriptive_stats import DescriptiveStatistics
from textdescriptives.components.pos_proportions import POSProportions
from textdescriptives.components.readability import Readability

OUR_NAMES = {"n_sentences": "prose_sentence_count", "n_tokens": "prose_word_count", "proportion_unique_tokens": "ttr"}


def our_name(name):
    if name.startswith("pos_prop_"):
        return f"{name.removeprefix('pos_prop_').lower()}_share"
    return OUR_NAMES.get(name, name.replace("token_length", "word_length"))


def main(export):
    english = spacy.blank("en")
    DescriptiveStatistics(english, verbose=False), Readability(english), POSProportions(english, True, True)
    prose = pd.read_parquet(export / "sentences").query("prose")[["doc_id", "sentence_id"]]
    measured = {}
    for doc_id, rows in pd.read_parquet(export / "tokens").merge(prose).groupby("doc_id"):
        doc = Doc(english.vocab, rows.token.tolist(), pos=rows.pos.tolist(), sent_starts=(rows.token_id == 1).tolist())
        measured[doc_id] = {**doc._.descriptive_stats, **doc._.readability, **doc._.pos_proportions}
    theirs = pd.DataFrame.from_dict(measured, orient="index").rename(columns=our_name)
    ours = pd.read_parquet(export / "documents").set_index("doc_id").loc[theirs.index]
    names = theirs.columns.intersection(ours.columns)
    ours, theirs = ours[names], theirs[names]
    summary = {"lemmend": ours.mean(), "TextDescriptives": theirs.mean(), "largest gap": (ours - theirs).abs().max()}
    print(len(ours), "documents")
    print(pd.DataFrame({**summary, "correlation": ours.corrwith(theirs)}).round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
