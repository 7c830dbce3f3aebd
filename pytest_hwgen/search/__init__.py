"""Looks for inputs on which an answer that passed its bench is wrong. It only proposes them.

Its modules load numba and a SAT solver, so they are imported where they are used.
"""
