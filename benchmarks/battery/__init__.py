"""Ordinary problems, on which no default fit may lose clearly to a simple model."""
