"""The clean stage. Its rules are in lemmend.text.clean."""
