"""Markdown to safe HTML, whole and as it grows."""
