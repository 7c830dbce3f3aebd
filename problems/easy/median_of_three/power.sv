// The top four bits mostly settle the order, so the low bytes reach their comparators only after a
// tie there. While there is no input, the operands are held and the result's clock stops. That
// costs a gate for each input bit, and three tests for equality.
module median_of_three (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [11:0] a,
  input  logic [11:0] b,
  input  logic [11:0] c,
  output logic        out_valid,
  output logic [11:0] median
);
  // Whether p < q, or `tie` if they are equal.
  function automatic logic less_high(input logic [3:0] p, q, input logic tie);
    less_high = tie;
    for (int i = 0; i < 4; i++) less_high = (!p[i] || q[i]) && (!p[i] && q[i] || less_high);
  endfunction

  // In Ling's form. Either answer will do for equal numbers.
  function automatic logic less_low(input logic [7:0] p, q);
    logic [7:0] wins, holds;
    wins     = ~p & q;
    holds    = ~p | q;
    less_low = holds[1] && q[0];
    for (int i = 2; i < 8; i += 2) less_low = &holds[i+:2] && (|wins[i-1+:2] || less_low);
    less_low |= wins[7];
  endfunction

  logic [7:0] a_low, b_low, c_low;
  logic [3:0] a_high, b_high, c_high;
  logic [2:0] pick;
  logic       tie, tie_l, ab, bc, ac;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic result_clk;
  assign result_clk = clk || !in_valid;

  // The idle values differ, so they make no tie.
  assign {a_high, b_high, c_high} = in_valid ? {a[11:8], b[11:8], c[11:8]} : {4'd0, 4'd15, 4'd1};
  assign tie = a_high == b_high || b_high == c_high || a_high == c_high;

  // A new tie counts only from the middle of the cycle, when its glitches are over.
  always_latch if (!result_clk) tie_l = tie;
  assign {a_low, b_low, c_low} = tie_l && tie ? {a[7:0], b[7:0], c[7:0]} : 24'd0;

  assign ab   = less_high(a_high, b_high, less_low(a_low, b_low));
  assign bc   = !less_high(c_high, b_high, less_low(c_low, b_low));
  assign ac   = less_high(a_high, c_high, less_low(a_low, c_low));
  assign pick = {ab != bc && ab != ac, ab == bc, ab != bc && ab == ac} & {3{in_valid}};

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge result_clk)
    median <= a & {12{pick[2]}} | b & {12{pick[1]}} | c & {12{pick[0]}};
endmodule
