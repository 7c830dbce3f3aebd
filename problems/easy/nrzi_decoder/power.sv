// Counts the ones in a 3-bit feedback shift register on a gated clock. The count is nonzero just
// when the last bit was a 1, so the data needs no flop, but it comes through a gate.
module nrzi_decoder (
  input  logic clk,
  input  logic rst,
  input  logic in_valid,
  input  logic level,
  output logic out_valid,
  output logic data,
  output logic error
);
  logic one, stuffed, error_d, valid_d;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(in_valid || rst);

  logic level_q;
  always_ff @(posedge bit_clk) level_q <= level || rst;
  assign one = !rst && level == level_q;

  // The count goes 000, 001, 011, 110, 101, 010, 100, and then to 000 by itself.
  logic [2:0] ones_q;
  always_ff @(posedge bit_clk) ones_q <= one ? {ones_q[1:0], ones_q[2] ~^ ones_q[1]} : 3'd0;
  assign stuffed = ones_q == 3'b100;
  assign data    = ones_q != 3'd0;
  assign valid_d = !rst && in_valid && !stuffed;
  assign error_d = in_valid && stuffed && one;

  // These two are clocked only when `out_valid` changes, or around a stuffed bit.
  logic report_clk;
  assign report_clk = clk || !(rst || in_valid != out_valid || stuffed || error);
  always_ff @(posedge report_clk) {out_valid, error} <= {valid_d, error_d};
endmodule
