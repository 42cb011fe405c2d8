"""A self-hosted playground for GLM models."""

__version__ = "0.1.0"
