"""Proved worst cases over a box of parameter values, and what rests on them."""
