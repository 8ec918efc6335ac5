"""Sends each call to the speech recogniser of its language, by the Wyoming protocol."""
