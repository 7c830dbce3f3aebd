// Three Ling comparators steer one selector. While there is no input, the operands are held at
// zero and the result's clock stops, which costs a gate for each input bit.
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

  logic [11:0] x, y, z, median_q, chosen;
  logic        xy, yz, xz;
  assign {x, y, z} = in_valid ? {a, b, c} : {12'd0, 12'hfff, 12'd0};
  assign xy = less(x, y);
  assign yz = !less(z, y);
  assign xz = less(x, z);
  assign chosen = x & {12{xy != yz && xy != xz}} | y & {12{xy == yz}} |
      z & {12{xy != yz && xy == xz}};
  assign median = median_q;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic result_clk;
  assign result_clk = clk || !in_valid;
  always_ff @(posedge result_clk) median_q <= chosen;
endmodule
