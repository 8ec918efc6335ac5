"""How the classifiers are fitted."""
