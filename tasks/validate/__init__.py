"""The first stage: find the token tables, and read each row of them exactly or say why not.

`discover` walks the inputs and learns each file's documents (finding/). A file just as the Reader writes it stays
where it is; any other is parsed once and grouped by document on disk (reading/). `read_shard` gathers some documents'
rows (loader), and checks and numbers them (checking/).
"""

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.finding.inventory import discover
from lemmend.tasks.validate.finding.remote import mirror
from lemmend.tasks.validate.shards import from_table, line_of, read_shard
from lemmend.tasks.validate.source import Inventory, Source

__all__ = ["Inventory", "ReadOptions", "Source", "discover", "from_table", "line_of", "mirror", "read_shard"]
