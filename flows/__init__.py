"""Prefect flows: which stage runs when, and where."""
