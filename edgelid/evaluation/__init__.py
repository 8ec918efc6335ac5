"""Measures a model on labelled clips."""
