"""Makes the network from Whisper's weights, and tunes it for radio."""
