// The state keeps the carry out of its low four bits unresolved, and its top four only count up or
// down, so the loop's longest adder has six bits. That takes two more ranks of flops.
module exponential_smoother (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [9:0] sample,
  output logic       out_valid,
  output logic [9:0] smoothed
);
  // A parallel-prefix adder.
  function automatic logic [10:0] add(input logic [10:0] p, q, input logic carry);
    logic [10:0] make, pass;
    make = {p[9:0] & q[9:0], carry};
    pass = (p | q) << 1;
    for (int span = 1; span < 11; span *= 2) begin
      make = make | pass & make << span;
      pass = pass & pass << span;
    end
    add = p ^ q ^ make;
  endfunction

  // s is state_q, which is signed, plus 16 * low_q.
  logic [14:0] state_q;
  logic [10:0] carries, low, middle;
  logic [9:0]  sample_q, leak, sums;
  logic [4:0]  base, above, below, top;
  logic [1:0]  valid_q;
  logic        low_q, step_q, restart_q;

  assign leak    = ~state_q[13:4];
  assign sums    = state_q[9:0] ^ (leak ^ sample_q);
  assign carries = {state_q[9:0] & leak | sample_q & (state_q[9:0] | leak), !low_q};
  assign low     = add(11'(sums[3:0]), 11'(carries[3:0]), 1'b0);
  assign middle  = add(11'(sums[9:4]), 11'(carries[9:4]), low_q);

  // The only negative top is -1, whose leak takes it to 0.
  assign base  = state_q[14] ? 5'd0 : 5'(state_q[13:10]);
  assign above = restart_q ? 5'd0 : 5'(4'(add(11'(base), 11'd0, carries[10])));
  assign below = restart_q ? 5'd0 : 5'(add(11'(base), '1, carries[10]));
  assign top   = middle[6] ? above : below;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = step_q;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    state_q <= {top, restart_q ? 10'd0 : {middle[5:0], low[3:0]}};
    low_q   <= !restart_q && low[4];
  end

  always_ff @(posedge clk) begin
    {out_valid, valid_q} <= rst ? 3'd0 : {valid_q, in_valid};
    step_q    <= rst || in_valid;
    restart_q <= rst;
    sample_q  <= sample;
    smoothed  <= 10'(add(state_q[14:4], 11'd0, low_q));
  end
endmodule
