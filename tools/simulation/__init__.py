"""Radios and a sound card, for tests and benchmarks."""
