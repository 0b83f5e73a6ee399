"""A run apart from Prefect: its job, its plan, what its gates decide, and its record."""
