// Keeps only the length of the match so far, in four flops on a gated clock, and in a code that
// makes the next-state logic short. It is deeper than a shift register.
module sequence_detector (
  input  logic clk,
  input  logic rst,
  input  logic valid,
  input  logic data,
  output logic found
);
  logic [3:0] state_d;
  logic       completes;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(rst || valid);

  logic [3:0] state_q, state_n_q;
  always_ff @(posedge bit_clk) state_n_q <= ~(rst ? 4'd0 : state_d);
  assign state_q = ~state_n_q;

  // The codes of the lengths 0 to 11, in hexadecimal: 0, f, 8, d, e, 9, 4, a, 1, 6, b, 5.
  assign state_d[0] = state_q[1] && !state_q[0] || data && state_q[1]
      || data && !state_q[2] && !state_q[0];
  assign state_d[1] = data && state_q[2] || data && !state_q[3]
      || !state_q[3] && state_q[2] && !state_q[0];
  assign state_d[2] = data;
  assign state_d[3] = state_q[2] || data && !state_q[2] && !state_q[0];
  assign completes  = data && !state_q[3] && state_q[2] && state_q[0];

  always_ff @(posedge clk) found <= !rst && valid && completes;
endmodule
