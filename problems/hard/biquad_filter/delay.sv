// Takes a sample in every cycle. The loop looks one sample ahead, which leaves sums of four rows,
// and the cases after a limited result are summed alongside. It takes many adders.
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

  // p + q + r + s if `wanted`, or else `other`. The choice is made before the carries arrive.
  function automatic logic [14:0] sum_or(input logic wanted, input logic [14:0] p, q, r, s, other);
    logic [14:0] early, odd, sums, late, half, make, pass, flipped;
    early = (p & q | r & (p | q)) << 1;
    odd   = (p ^ q) ^ (r ^ s);
    sums  = odd ^ early;
    late  = (odd & early | ~odd & s) << 1;
    half  = sums ^ late;

    // A Ling adder: `make` lacks the last factor of each carry, which `flipped` has instead.
    pass    = (sums | late) << 1;
    flipped = half ^ pass;
    make    = sums & late | (sums & late) << 1;
    pass    = pass & pass << 1;
    for (int span = 2; span < 15; span *= 2) begin
      make = make | pass & make << span;
      pass = pass & pass << span;
    end
    make   = make << 1;
    sum_or = make & (flipped & {15{wanted}}) | ~make & (half & {15{wanted}})
           | other & {15{!wanted}};
  endfunction

  logic [6:0] valid_q;
  assign out_valid = valid_q[6];
  assign in_ready  = !out_valid || out_ready;

  logic pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = rst || in_ready;
  assign pipe_clk = clk & pipe_en_l;

  logic input_en_l, input_clk;
  always_latch if (!clk) input_en_l = rst || in_ready && in_valid;
  assign input_clk = clk & input_en_l;

  logic loop_en_l, loop_clk;
  always_latch if (!clk) loop_en_l = rst || in_ready && valid_q[4];
  assign loop_clk = clk & loop_en_l;

  // All samples are offset by 128. The gain is 1, so the offset comes out as it went in.
  logic [14:0] feed_q, feed_m32_q, feed_m23_q, feed_m12_q, feed_p20_q;
  logic [11:0] triple_q;
  logic [9:0]  inputs_q;
  logic [8:0]  newer_q, older_q;
  logic [7:0]  x0_q, x1_q, x2_q;

  always_ff @(posedge input_clk) begin
    {x0_q, x1_q} <= rst ? {2{8'h80}} : {x ^ 8'h80, x0_q};
    x2_q         <= x1_q;
  end

  // The feed is 3 x + 6 x1 + 3 x2. Its copies are less (m) or more (p) by a multiple of 255.
  always_ff @(posedge pipe_clk) begin
    valid_q    <= rst ? 7'd0 : {valid_q[5:0], in_valid};
    newer_q    <= 9'(add(15'(x0_q), 15'(x1_q)));
    older_q    <= 9'(add(15'(x1_q), 15'(x2_q)));
    inputs_q   <= 10'(add(15'(newer_q), 15'(older_q)));
    triple_q   <= 12'(add(15'(inputs_q), 15'(inputs_q) << 1));
    feed_q     <= 15'(triple_q);
    feed_m32_q <= add(15'(triple_q), 15'(-32 * 255));
    feed_m23_q <= add(15'(triple_q), 15'(-23 * 255));
    feed_m12_q <= add(15'(triple_q), 15'(-12 * 255));
    feed_p20_q <= add(15'(triple_q), 15'(20 * 255));
  end

  // `rest` is the feed - 23 y2, and `ahead` is that plus the last total. If that total was within
  // the limits, it is 32 y1 + e, so the next one is ahead + 11 y1. An inverted copy of y1 shares
  // its load.
  logic [14:0] rest_q, ahead_q, y1, not_y1, total;
  logic [9:0]  whole_q, result_q;
  logic [7:0]  not_y1_q;
  logic        under, fits;

  assign y1     = 15'(whole_q[7:0]);
  assign not_y1 = 15'(not_y1_q);
  assign under  = whole_q[9];
  assign fits   = !rst && whole_q[9:8] == 2'd0;
  assign total  = sum_or(fits, y1, y1 << 1, y1 << 3, ahead_q,
                         rst ? 15'(32 * 128) : under ? rest_q : add(rest_q, 15'(43 * 255)));

  always_ff @(posedge loop_clk) begin
    whole_q  <= total[14:5];
    not_y1_q <= ~total[12:5];
    ahead_q  <= sum_or(fits, not_y1 << 2, not_y1 << 3, feed_m12_q, ahead_q,
                       rst ? 15'(21 * 128) : under ? add(rest_q, feed_q) : add(rest_q, feed_p20_q));
    rest_q   <= sum_or(fits, not_y1 ^ 15'hff, (not_y1 ^ 15'hff) << 3, not_y1 << 5,
                       feed_m32_q, under ? feed_q : feed_m23_q);
  end

  // The loop takes in a total only with the next sample, so the output has a copy of its own.
  always_ff @(posedge pipe_clk) result_q <= total[14:5];
  assign y = (result_q[9] ? 8'd0 : result_q[7:0] | {8{result_q[8]}}) ^ 8'h80;
endmodule
