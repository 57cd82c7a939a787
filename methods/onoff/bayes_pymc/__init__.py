"""The posterior through PyMC. No module here imports PyMC until it is called."""
