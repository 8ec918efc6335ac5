"""Users' text: reading it from files, and showing it on a terminal."""
