"""From samples to decisions, for a recording or a stream."""
