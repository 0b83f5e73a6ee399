"""What the clean and sentences stages share: tokens as arrays, the ledger, the lexicon and the models."""
