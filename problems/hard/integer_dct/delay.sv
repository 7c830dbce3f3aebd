// A pipeline of six ranks of prefix adders, with three stages each. The odd half is built around
// 9u and 9v, and the even half is a multiple of 64. A clock gate stalls it. It takes over a
// thousand flops.
module integer_dct (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic              inverse,
  input  logic signed [5:0] x0,
  input  logic signed [5:0] x1,
  input  logic signed [5:0] x2,
  input  logic signed [5:0] x3,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [5:0] y0,
  output logic signed [5:0] y1,
  output logic signed [5:0] y2,
  output logic signed [5:0] y3
);
  localparam int Ranks = 22;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  logic signed [5:0]  a0_q, a1_q, a2_q, a3_q, b0_q, b1_q, b2_q;
  logic signed [6:0]  p, q, u, v, u3, v3, u6, v6;
  logic signed [7:0]  even0, even1, late0, late1;
  logic signed [10:0] nine_u, nine_v, inner0, inner1, inner0_late, inner1_late, lower0, lower1;
  logic signed [13:0] odd0, odd1;
  logic               forward, backward;

  // The inverse skips the first butterflies.
  always_ff @(posedge step_clk) begin
    {a0_q, a2_q}       <= {x0, x2};
    {a1_q, a3_q, b2_q} <= {x1, x3, x2} & {18{!inverse}};
    {b0_q, b1_q}       <= inverse ? {x1, x3} : {x0, x1};
  end

  // p has the half that rounds, in units of 64.
  adder #(7) add_p (step_clk, 7'(a0_q), 7'(a3_q), 1'b1, p);
  adder #(7) add_q (step_clk, 7'(a2_q), 7'(a1_q), 1'b0, q);
  adder #(7) add_u (step_clk, 7'(b0_q), ~7'(a3_q), 1'b1, u);
  adder #(7) add_v (step_clk, 7'(b1_q), ~7'(b2_q), 1'b1, v);

  adder #(8) add_even0 (step_clk, 8'(p), 8'(q), 1'b0, even0);
  adder #(8) add_even1 (step_clk, 8'(p), ~8'(q), 1'b1, even1);

  // 83u + 36v is 9 (9u + 4v) + 2u, and 36u - 83v is 9 (4u - 9v) - 2v.
  adder #(11) add_nine_u (step_clk, 11'(u), 11'(u) << 3, 1'b0, nine_u);
  adder #(11) add_nine_v (step_clk, 11'(v), 11'(v) << 3, 1'b0, nine_v);
  adder #(11) add_inner0 (step_clk, nine_u, 11'(v3) << 2, 1'b0, inner0);
  adder #(11) add_inner1 (step_clk, 11'(u3) << 2, ~nine_v, 1'b1, inner1);
  adder #(11) add_lower0 (step_clk, inner0, 11'(u6) << 1, 1'b0, lower0);
  adder #(11) add_lower1 (step_clk, inner1, ~(11'(v6) << 1), 1'b1, lower1);
  adder #(11) add_odd0 (step_clk, lower0 >>> 3, inner0_late, 1'b0, odd0[13:3]);
  adder #(11) add_odd1 (step_clk, lower1 >>> 3, inner1_late, 1'b0, odd1[13:3]);

  delay_line #(14, 3) line3 (step_clk, {u, v}, {u3, v3});
  delay_line #(14, 3) line6 (step_clk, {u3, v3}, {u6, v6});
  delay_line #(22, 3) inner_line (step_clk, {inner0, inner1}, {inner0_late, inner1_late});
  delay_line #(6, 3) low_line (step_clk, {lower0[2:0], lower1[2:0]}, {odd0[2:0], odd1[2:0]});
  delay_line #(16, 9) even_line (step_clk, {even0, even1}, {late0, late1});
  delay_line #(2, 16) mode_line (step_clk, {!inverse, inverse}, {forward, backward});

  // The last butterflies, which the forward transform skips.
  logic [31:0] evens_q, odds_q;
  logic [3:0]  carries_q;
  logic [23:0] results;

  always_ff @(posedge step_clk) begin
    evens_q   <= {late0 & {8{backward}}, late1, late1 & {8{backward}}, late0};
    odds_q    <= ({~odd0[13:6], ~odd1[13:6], odd1[13:6], odd0[13:6]} & {32{backward}})
               | ({odd1[13:6], 8'd0, odd0[13:6], 8'd0} & {32{forward}});
    carries_q <= {forward || odd0[5:0] == 6'd0, backward && odd1[5:0] == 6'd0, forward, 1'b0};
  end

  for (genvar k = 0; k < 4; k++) begin : g_row
    logic [8:0] sum;
    logic [5:0] bits_q, result_q;
    logic       above_q, below_q;

    adder #(9) add_sum (
      step_clk, 9'($signed(evens_q[8*k+:8])), 9'($signed(odds_q[8*k+:8])), carries_q[k], sum
    );

    always_ff @(posedge step_clk) begin
      bits_q   <= {sum[8], sum[5:1]};
      above_q  <= !sum[8] && |sum[7:6];
      below_q  <= sum[8] && !(&sum[7:6]);
      result_q <= {bits_q[5], (bits_q[4:0] | {5{above_q}}) & {5{!below_q}}};
    end

    assign results[6*k+:6] = result_q;
  end

  assign {y3, y2, y1, y0} = results;
endmodule

// Kogge and Stone's adder, of up to 12 bits, in three cycles.
module adder #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic [W-1:0] p,
  input  logic [W-1:0] q,
  input  logic         carry,
  output logic [W-1:0] sum_q
);
  // Bit i is about the carry into bit i.
  logic [W-1:0] makes, passes, makes1_q, passes1_q, makes2, passes2, makes2_q, passes2_q;
  logic [W-1:0] differ1_q, differ2_q;

  assign makes   = W'({p & q, carry});
  assign passes  = (p | q) << 1;
  assign makes2  = makes1_q | (passes1_q & makes1_q << 2);
  assign passes2 = passes1_q & passes1_q << 2;

  always_ff @(posedge clk) begin
    makes1_q  <= makes | (passes & makes << 1);
    passes1_q <= passes & passes << 1;
    differ1_q <= p ^ q;
    makes2_q  <= makes2 | (passes2 & makes2 << 4);
    passes2_q <= passes2 & passes2 << 4;
    differ2_q <= differ1_q;
    sum_q     <= differ2_q ^ (makes2_q | (passes2_q & makes2_q << 8));
  end
endmodule

// `q` is `d` of `Cycles` clock edges ago.
module delay_line #(
  parameter int Width  = 1,
  parameter int Cycles = 1
) (
  input  logic             clk,
  input  logic [Width-1:0] d,
  output logic [Width-1:0] q
);
  logic [Width*Cycles-1:0] line_q;
  always_ff @(posedge clk) line_q <= (Width * Cycles)'({line_q, d});
  assign q = line_q[Width*(Cycles-1)+:Width];
endmodule
