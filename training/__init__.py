"""Scripts that rebuild the shipped lexicon and models; see README.md here."""
