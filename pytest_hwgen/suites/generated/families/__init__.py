"""One module for each family of problems.

Each draws a description, and derives three things from it that share no logic: the specification,
the golden model and the baseline. So the model and the baseline check each other.

Every input is allowed and every output is defined in every cycle. A mutant of a baseline is then
either wrong or equivalent, which `hwgen check` can tell.
"""
