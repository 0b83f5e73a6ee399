"""Reading an export or a release. `reader` has the tables, and `layout` the names of the files."""
