"""Snapshots of conversations at public addresses, and files that carry conversations away and back."""
