// Old comparisons are remembered, so a sample needs only four ripple comparators, and the value
// with two others above it is picked. Stale comparisons can pick only a missing value, which is 0.
module median_filter (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] sample,
  output logic       out_valid,
  output logic [7:0] median
);
  function automatic logic two_of(input logic [3:0] v);
    two_of = !(^v) && v != 4'b0000 && v != 4'b1111;
  endfunction

  function automatic logic less(input logic [7:0] p, q);
    less = 1'b0;
    for (int i = 0; i < 8; i++) less = !p[i] && q[i] || (!p[i] || q[i]) && less;
  endfunction

  // Bit k of these four says that the value of that age is less than the one k + 1 before it.
  logic [3:0]  fresh;
  logic [2:0]  one_q;
  logic [1:0]  two_q;
  logic        three_q;
  logic [39:0] all;
  logic [7:0]  picked;
  logic [4:0]  chosen;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic sample_clk;
  assign sample_clk = clk || !(rst || in_valid);

  logic [31:0] window_q, window_n_q;
  always_ff @(posedge sample_clk) window_n_q <= ~all[31:0];
  assign window_q = ~window_n_q;

  logic [3:0] filled_q;
  logic [4:0] filled;
  assign filled = {filled_q, 1'b1};
  always_ff @(posedge sample_clk) filled_q <= rst ? 4'd0 : filled[3:0];
  assign all = {window_q, sample};

  for (genvar i = 0; i < 4; i++) assign fresh[i] = filled_q[i] && less(sample, window_q[8*i+:8]);

  assign chosen[0] = two_of(fresh);
  assign chosen[1] = two_of({one_q, !fresh[0]});
  assign chosen[2] = two_of({two_q, !one_q[0], !fresh[1]});
  assign chosen[3] = two_of({three_q, !two_q[0], !one_q[1], !fresh[2]});
  assign chosen[4] = chosen[3:0] == 4'd0;

  always @* begin
    picked = 8'd0;
    for (int i = 0; i < 5; i++) picked = picked | (all[8*i+:8] & {8{chosen[i] && filled[i]}});
  end

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge sample_clk) {one_q, two_q, three_q} <= {fresh[2:0], one_q[1:0], two_q[0]};
  always_ff @(posedge clk) median <= picked;
endmodule
