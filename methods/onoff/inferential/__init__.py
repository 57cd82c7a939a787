"""The inferential models."""
