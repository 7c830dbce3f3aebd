"""Trains the default scorer: `python -m training`.

nets       circuits as expressions, where each operator knows several ways to be written
blocks     the parts that families share
families   functions, each with several architectures
sealed     further families, on which no choice of method was tried
writing    one architecture in one style, as Verilog
reading    one design as a graph
corpus     every family's designs, checked against each other and turned into graphs
fitting    the training loop
baseline   the score to beat
scoring    the figures of the model card
"""
