"""How a loop is made from transcripts."""
