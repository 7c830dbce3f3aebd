// Takes a sample in every cycle. The input terms and 23 y2 are summed beforehand, which leaves the
// loop with three rows of full adders, a prefix adder and the limits.
module biquad_filter (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic signed [7:0] x,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [7:0] y
);
  // Three rows as {carries, sums}. The last may come late.
  function automatic logic [29:0] compress(input logic [14:0] p, q, r);
    compress = {(p & q | (p | q) & r) << 1, p ^ q ^ r};
  endfunction

  // A parallel-prefix adder.
  function automatic logic [14:0] add(input logic [14:0] p, q);
    logic [14:0] make, pass;
    make = p & q;
    pass = p | q;
    for (int span = 1; span < 15; span *= 2) begin
      make = make | pass & make << span;
      pass = pass & pass << span;
    end
    add = p ^ q ^ make << 1;
  endfunction

  function automatic logic [14:0] add3(input logic [14:0] p, q, r);
    logic [29:0] pair;
    pair = compress(p, q, r);
    add3 = add(pair[14:0], pair[29:15]);
  endfunction

  logic [2:0] valid_q;
  assign out_valid = valid_q[2];
  assign in_ready  = !out_valid || out_ready;

  logic pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = rst || in_ready;
  assign pipe_clk = clk & pipe_en_l;

  logic input_en_l, input_clk;
  always_latch if (!clk) input_en_l = rst || in_ready && in_valid;
  assign input_clk = clk & input_en_l;

  logic output_en_l, output_clk;
  always_latch if (!clk) output_en_l = rst || in_ready && valid_q[1];
  assign output_clk = clk & output_en_l;

  // All samples are offset by 128. The gain is 1, so the offset comes out as it went in.
  logic [29:0] own, rest, three, pair;
  logic [14:0] ahead_q, y1, not_y1, total;
  logic [12:0] back_q, state_q;  // the state is y1, then e
  logic [9:0]  inputs_q;
  logic [7:0]  x1_q, x2_q;

  always_ff @(posedge input_clk) begin
    {x1_q, x2_q} <= rst ? {2{8'h80}} : {x ^ 8'h80, x1_q};
    inputs_q     <= 10'(add3(15'(x2_q), 15'(x1_q) << 1, {7'd0, !x[7], x[6:0]}));
  end

  // The constant takes off the 24 * 255 that the complements in `back_q` bring.
  always_ff @(posedge pipe_clk) begin
    valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
    ahead_q <= add3(15'(inputs_q), 15'(inputs_q) << 1, -15'd6120);
  end

  assign y1     = 15'(state_q[12:5]);
  assign not_y1 = {7'd0, ~state_q[12:5]};
  assign own    = compress(y1, y1 << 1, y1 << 3);
  assign rest   = compress(15'(back_q), ahead_q, 15'(state_q));
  assign three  = compress(own[29:15], rest[29:15], rest[14:0]);
  assign pair   = compress(own[14:0], three[29:15], three[14:0]);
  assign total  = add(pair[14:0], pair[29:15]);
  assign y      = state_q[12:5] ^ 8'h80;

  always_ff @(posedge output_clk) begin
    back_q <= rst ? 13'd3176 : 13'(add3(y1, not_y1 << 3, not_y1 << 4));
    if (rst) state_q <= 13'h1000;
    else state_q <= total[14] ? 13'd0 : total[13] ? 13'h1fe0 : total[12:0];
  end
endmodule
