"""From rows of text cells to the `tokens` table, or to the fault of each document."""
