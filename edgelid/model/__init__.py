"""A model: its description, its stage graph, and its bundle on disk."""
