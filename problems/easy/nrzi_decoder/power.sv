// Counts the ones on gated clocks, so that the count's upper two bits mostly rest. The count is
// nonzero just when the last bit was a 1, so the data needs no flop, but it comes through a gate.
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

  // The count of ones is twice a Gray code, plus `odd_q`. The Gray code is clocked only to change.
  logic [1:0] pairs_q;
  logic       odd_q, carry, pair_clk;
  assign carry    = one && odd_q;
  assign pair_clk = bit_clk || !(rst || carry || stuffed || (!one && pairs_q[0]));
  always_ff @(posedge bit_clk) odd_q <= one && !odd_q && !stuffed;
  always_ff @(posedge pair_clk) pairs_q <= carry ? {pairs_q[0], !pairs_q[1]} : 2'd0;

  assign stuffed = pairs_q == 2'b10;
  assign data    = odd_q || pairs_q != 2'd0;
  assign valid_d = !rst && in_valid && !stuffed;
  assign error_d = in_valid && stuffed && one;

  // These two are clocked only when `out_valid` changes, or around a stuffed bit.
  logic report_clk;
  assign report_clk = clk || !(rst || in_valid != out_valid || stuffed || error);
  always_ff @(posedge report_clk) {out_valid, error} <= {valid_d, error_d};
endmodule
