"""The five stages: validate, clean, sentences, features, export."""
