"""The serial wire format between edgelid and a console."""
