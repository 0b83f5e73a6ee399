"""Error rates against a reference set. README.md here has the measures and the form of a set."""
