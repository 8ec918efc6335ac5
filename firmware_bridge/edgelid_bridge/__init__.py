"""The serial wire format between edgelid and a console."""

DEFAULT_BAUD = 115200
MIN_BAUD = 1200
MAX_BAUD = 4_000_000
