"""On/off counts with a signal efficiency that a third count measures."""
