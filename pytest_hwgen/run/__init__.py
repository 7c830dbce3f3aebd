"""Asks a model for answers and evaluates them, for a pytest run and for `grade()`."""
