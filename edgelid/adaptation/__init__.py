"""Fits a model to one site, from clips without transcripts."""
