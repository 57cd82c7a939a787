"""Simulation, exact sums and proofs. Engines know no method and no problem by name."""
