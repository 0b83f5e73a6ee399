"""Turn damaged token tables into clean, audited Parquet corpora."""
