"""From the bytes of a file, in any of its formats, to rows of text cells."""
