"""The neural phone recognizer. Only `recognizer` is needed at run time; the rest needs torch."""
