"""The Hugging Face Hub's licence ids, which a dataset card needs, and their URLs, which Croissant needs."""

from __future__ import annotations

import difflib
import re

from lemmend.errors import UsageError

_SPDX_IDS = (
    "AFL-3.0", "AGPL-3.0", "Apache-2.0", "Artistic-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSD-3-Clause-Clear",
    "BSL-1.0", "CDLA-Permissive-1.0", "CDLA-Permissive-2.0", "CDLA-Sharing-1.0", "ECL-2.0", "EPL-1.0", "EPL-2.0",
    "etalab-2.0", "EUPL-1.1", "EUPL-1.2", "GPL-2.0", "GPL-3.0", "ISC", "LGPL-2.1", "LGPL-3.0", "LPPL-1.3c", "MIT",
    "MPL-2.0", "MS-PL", "NCSA", "OFL-1.1", "OSL-3.0", "PostgreSQL", "Unlicense", "WTFPL", "Zlib",
)  # fmt: skip
_RENAMED = {"c-uda": "C-UDA-1.0", "lgpl-lr": "LGPLLR", "odbl": "ODbL-1.0", "odc-by": "ODC-By-1.0", "pddl": "PDDL-1.0"}
_CREATIVE_COMMONS = {
    "by": ("2.0", "2.5", "3.0", "4.0"),
    "by-sa": ("3.0", "4.0"),
    "by-nc": ("2.0", "3.0", "4.0"),
    "by-nd": ("4.0",),
    "by-nc-nd": ("3.0", "4.0"),
    "by-nc-sa": ("2.0", "3.0", "4.0"),
}
# Families and the like, which have no one text to link to.
_WITHOUT_URL = (
    "bigcode-openrail-m", "bigscience-bloom-rail-1.0", "bigscience-openrail-m", "bsd", "cc", "creativeml-openrail-m",
    "gfdl", "gpl", "lgpl", "openrail", "openrail++", "other", "unknown",
)  # fmt: skip

HUB_LICENCES: dict[str, str | None] = {
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    **{
        f"cc-{terms}-{version}": f"https://creativecommons.org/licenses/{terms}/{version}/"
        for terms, versions in _CREATIVE_COMMONS.items()
        for version in versions
    },
    **{
        hub_id: f"https://spdx.org/licenses/{spdx_id}.html"
        for hub_id, spdx_id in ({name.lower(): name for name in _SPDX_IDS} | _RENAMED).items()
    },
    **dict.fromkeys(_WITHOUT_URL),
}


def is_web_address(text: str) -> bool:
    """With no user name or password, since it will be published."""
    return bool(re.fullmatch(r"https?://[^\s/@]+(/\S*)?", text))


def known_licence(given: str) -> str:
    """The Hub's id for an id in any case or for its URL; the URL of any other licence as it is."""
    if is_web_address(given):
        return next((name for name, url in HUB_LICENCES.items() if url in (given, f"{given}/")), given)
    name = "-".join(given.lower().split())
    if name not in HUB_LICENCES:
        close = difflib.get_close_matches(name, HUB_LICENCES, n=1) or ["cc-by-4.0"]
        raise UsageError(
            f"{given!r} is none of the Hugging Face Hub's licence ids. "
            f"Give --license an id, such as {close[0]}, or the licence's URL."
        )
    return name


def licence_url(licence: str | None) -> str | None:
    return HUB_LICENCES.get(licence or "unknown", licence)
