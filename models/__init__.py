"""The model bundles that ship with edgelid, one folder each."""
