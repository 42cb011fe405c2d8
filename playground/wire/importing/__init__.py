"""A pasted request becomes settings and a transcript. Nothing is run, and nothing is changed without being listed."""
