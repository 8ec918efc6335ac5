"""Samples, resampling and reading files."""
