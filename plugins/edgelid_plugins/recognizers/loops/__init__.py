"""The decoders: loops over phones or words, one for each language."""
