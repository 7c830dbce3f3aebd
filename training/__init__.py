"""Trains the default scorer: run `python -m training` in a clone, with the `train` extra.

nets       circuits as expressions, where each operator knows several ways to be written
blocks     the parts that families share
families   functions, each with several architectures
sealed     further families, on which no choice of method was tried
writing    one architecture in one style, as Verilog
reading    one design as a graph
corpus     every family's designs, checked against each other and turned into graphs
network    the network, in torch and PyTorch Geometric
fitting    the training loop
baseline   the score to beat
scoring    the figures of the model card
"""
