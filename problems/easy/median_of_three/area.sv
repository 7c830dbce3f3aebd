// Three comparators on the inputs steer one selector, so no minimum or maximum is ever formed.
// Each ripples two bits at a time in Ling's form, which suits AND-OR gates but is slow.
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
  // Either answer will do for equal numbers.
  function automatic less(input [11:0] p, input [11:0] q);
    logic [11:0] wins, holds;
    wins  = ~p & q;
    holds = ~p | q;
    less  = holds[1] && q[0];
    for (int i = 2; i < 12; i += 2) less = &holds[i+:2] && (|wins[i-1+:2] || less);
    less |= wins[11];
  endfunction

  logic [11:0] median_q, chosen;
  logic        ab, bc, ac;
  assign ab = less(a, b);
  assign bc = !less(c, b);
  assign ac = less(a, c);
  assign chosen = (a | {12{ab == bc || ab == ac}}) & (b | {12{ab != bc}}) &
      (c | {12{ab == bc || ab != ac}});
  assign median = median_q;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge clk) median_q <= {a[11] && b[11] || c[11] && (a[11] || b[11]), chosen[10:0]};
endmodule
