"""A problem, and the prompts that put it to a model."""
