"""The sentences stage. Its rules are in lemmend.text.sentences."""
