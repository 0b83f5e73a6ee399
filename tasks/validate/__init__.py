"""The first stage: find the token tables, and read each row of them exactly or say why not.

`discover` walks the inputs (files, archives), hashes each file and learns its documents (scan). A file just as the
Reader writes it stays where it is (plain); any other is parsed once (formats) and sorted by document on disk (spool).
`read_shard` gathers some documents' rows (loader) and checks and numbers them (rows).
"""

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.finding.inventory import discover
from lemmend.tasks.validate.shards import from_table, line_of, read_shard
from lemmend.tasks.validate.source import Inventory, Source

__all__ = ["Inventory", "ReadOptions", "Source", "discover", "from_table", "line_of", "read_shard"]
