"""Listening live: the threads and queues between sources, the engine and sinks."""
