// Two ripple adders, and a clock gate in place of 14 enable multiplexers. Subtraction needs no
// carry in, as p - q is ~(~p + q). The carry chains are slow. Between samples the input is held at
// zero.
module exponential_smoother (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [9:0] sample,
  output logic       out_valid,
  output logic [9:0] smoothed
);
  function automatic logic [13:0] ripple(input logic [13:0] p, q, input logic carry);
    for (int i = 0; i < 14; i++) begin
      logic one;
      one = (p[i] || q[i]) && !(p[i] && q[i]);
      ripple[i] = (one || carry) && !(one && carry);
      carry = p[i] && q[i] || one && carry;
    end
  endfunction

  logic [13:0] state_d, first;
  logic [9:0]  held;
  assign held = in_valid ? sample : 10'd0;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic sample_clk;
  assign sample_clk = clk || !(in_valid || rst);

  logic [13:0] state_q;
  always_ff @(posedge sample_clk) state_q <= rst ? 14'd0 : state_d;
  assign first   = ~ripple(~state_q, state_q >> 4, 1'b0);
  assign state_d = ripple(first, 14'(held), 1'b0);
  assign smoothed = state_q[13:4];

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
endmodule
