"""Comparisons and sweeps: many runs that answer one question."""
