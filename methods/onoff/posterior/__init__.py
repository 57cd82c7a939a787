"""The posterior under gamma priors, without PyMC."""
