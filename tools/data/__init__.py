"""Commands that prepare audio for training and judging."""
