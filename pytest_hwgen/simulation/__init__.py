"""Runs designs against their testbenches in Icarus Verilog, or else in Verilator."""
