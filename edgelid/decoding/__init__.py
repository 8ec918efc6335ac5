"""Search: state graphs, the ways that phones become states, and the Viterbi."""
