"""Which documents the inputs hold: walk and unpack the files, scan each, and join the parts of a carrel."""
