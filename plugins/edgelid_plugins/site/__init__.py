"""The stages that `edgelid adapt` adds to a model for one site."""
