"""Whisper's 99 languages, without the 30 s of padding that cost it most of its time."""
