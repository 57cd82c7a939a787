"""The on/off problem, with a measured or a known background, and its methods."""
