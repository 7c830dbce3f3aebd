// A row of full adders takes the three terms to two, and one ripple adder sums the low ten bits.
// The top four only count up or down. A clock gate replaces the enables.
module exponential_smoother (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [9:0] sample,
  output logic       out_valid,
  output logic [9:0] smoothed
);
  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    logic one;
    one  = (a || b) && !(a && b);
    add3 = {a && b || one && c, (one || c) && !(one && c)};
  endfunction

  logic [13:0] state_d;
  logic [10:0] saved, carry;
  logic [9:0]  held, sums;
  logic [3:0]  flips;
  assign held = sample;

  logic sample_en_l, sample_clk;
  always_latch if (!clk) sample_en_l = in_valid || rst;
  assign sample_clk = clk & sample_en_l;

  logic [13:0] state_q;
  always_ff @(posedge sample_clk) state_q <= rst ? 14'd0 : state_d;
  assign smoothed = state_q[13:4];

  assign saved[0] = 1'b1;
  assign carry[0] = 1'b0;
  for (genvar i = 0; i < 10; i++) begin : g_bit
    assign {saved[i+1], sums[i]}    = add3(state_q[i], !state_q[i+4], held[i]);
    assign {carry[i+1], state_d[i]} = add3(sums[i], saved[i], carry[i]);
  end

  // Two carries count up, and none counts down.
  assign flips[0] = saved[10] == carry[10];
  for (genvar i = 0; i < 3; i++) assign flips[i+1] = flips[i] && state_q[10+i] == saved[10];
  assign state_d[13:10] = state_q[13:10] ^ flips;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
endmodule
