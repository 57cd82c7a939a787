"""The engine of the Neyman constructions: exact sums over acceptance regions, and two ways to invert them."""
