"""The back end that `edgelid adapt` puts on top of a model."""
