// A systolic pipeline: words are skewed, with bit i travelling i cycles behind bit 0, so one gate
// lies between flops. A clock gate stalls it. It takes over a thousand flops, and all 24 cycles.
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
  localparam int Ranks = 24;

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

  // The inverse skips the first butterflies.
  logic [5:0] a0_q, a1_q, a2_q, a3_q, b0_q, b1_q, b2_q;

  always_ff @(posedge step_clk) begin
    {a0_q, a2_q}       <= {x0, x2};
    {a1_q, a3_q, b2_q} <= {x1, x3, x2} & {18{!inverse}};
    {b0_q, b1_q}       <= inverse ? {x1, x3} : {x0, x1};
  end

  logic [41:0] starts;
  logic [6:0]  a0, a1, a2, a3, b0, b1, b2;
  logic [48:0] skewed;

  assign starts                       = {a0_q, a1_q, a2_q, a3_q, b0_q, b1_q, b2_q};
  assign {a0, a1, a2, a3, b0, b1, b2} = skewed;

  for (genvar k = 0; k < 7; k++) begin : g_word
    for (genvar i = 0; i < 7; i++) begin : g_bit
      delay_line #(i) line (step_clk, starts[6*k+(i<6 ? i : 5)], skewed[7*k+i]);
    end
  end

  // Bit 0 of these is in rank 3. p has the half that rounds, in units of 64.
  logic [6:0] p, q, u, v;

  adder #(7) add_p (step_clk, a0, a3, 1'b1, p);
  adder #(7) add_q (step_clk, a2, a1, 1'b0, q);
  adder #(7) add_u (step_clk, b0, ~a3, 1'b1, u);
  adder #(7) add_v (step_clk, b1, ~b2, 1'b1, v);

  // Rank 5, and then rank 13, where they meet bit 6 of the odd half.
  logic [7:0] wide_p, wide_q, even0, even1, late0, late1;

  align #(7, 8, 0, 0) align_p (step_clk, p, wide_p);
  align #(7, 8, 0, 0) align_q (step_clk, q, wide_q);
  adder #(8) add_even0 (step_clk, wide_p, wide_q, 1'b0, even0);
  adder #(8) add_even1 (step_clk, wide_p, ~wide_q, 1'b1, even1);
  align #(8, 8, 0, 8) align_even0 (step_clk, even0, late0);
  align #(8, 8, 0, 8) align_even1 (step_clk, even1, late1);

  // Rank 7.
  logic [13:0] odd0, odd1;

  rotation #(1'b0) rotate0 (step_clk, v, u, odd0);
  rotation #(1'b1) rotate1 (step_clk, u, v, odd1);

  // The last butterflies, which the forward transform skips. Their operands are in rank 8.
  logic [20:1] forward_q, backward_q;
  logic [55:0] odds_q;
  logic [31:0] evens_q;
  logic [23:0] results;
  logic [13:0] forward, backward;
  logic [7:0]  half;
  logic [3:0]  carries;

  assign forward  = forward_q[20:7];
  assign backward = backward_q[20:7];
  assign half     = 8'(forward[6]);
  assign carries  = {backward_q[9], 3'b100};

  always_ff @(posedge step_clk) begin
    forward_q  <= {forward_q[19:1], !inverse};
    backward_q <= {backward_q[19:1], inverse};
    evens_q    <= {(late0 & ~forward[13:6]) | half, late1, (late1 & ~forward[13:6]) | half, late0};
    odds_q     <= {(~odd0 & backward) | (odd1 & forward), ~(odd1 & backward),
                   (odd1 & backward) | (odd0 & forward), odd0 & backward};
  end

  for (genvar k = 0; k < 4; k++) begin : g_row
    logic [13:0] total;
    logic [4:0]  bits, bits_q;
    logic        top_q, sign_q, within_top_q, within_bottom_q;

    adder #(14) add_total (step_clk, {evens_q[8*k+:8], 6'd0}, odds_q[14*k+:14], carries[k], total);

    // The sign is in rank 23, and the other bits wait for it.
    for (genvar i = 0; i < 5; i++) begin : g_bit
      delay_line #(6 - i) line (step_clk, total[7+i], bits[i]);
    end

    always_ff @(posedge step_clk) begin
      top_q           <= total[12];
      bits_q          <= bits;
      sign_q          <= total[13];
      within_top_q    <= total[13] || !top_q;
      within_bottom_q <= !total[13] || top_q;
    end

    assign results[6*k+:6] = {sign_q, (bits_q & {5{within_bottom_q}}) | {5{!within_top_q}}};
  end

  assign {y3, y2, y1, y0} = results;
endmodule

// 36 p + 83 q or 36 p - 83 q, in four cycles. 83 q is 16 * 5q + 3q.
module rotation #(
  parameter logic Subtract = 1'b0
) (
  input  logic        clk,
  input  logic [6:0]  p,
  input  logic [6:0]  q,
  output logic [13:0] total
);
  logic [13:0] p36, q80, q3_wide, most;
  logic [10:0] p1, p8, p9;
  logic [9:0]  q1, q4, q5;
  logic [8:0]  q2, q3;

  align #(7, 11, 0, 0) align_p1 (clk, p, p1);
  align #(7, 11, 3, 0) align_p8 (clk, p, p8);
  align #(7, 10, 0, 0) align_q1 (clk, q, q1);
  align #(7, 9, 1, 0) align_q2 (clk, q, q2);
  align #(7, 10, 2, 0) align_q4 (clk, q, q4);
  adder #(11) add_p9 (clk, p1, p8, 1'b0, p9);
  adder #(9) add_q3 (clk, q1[8:0], q2, 1'b0, q3);
  adder #(10) add_q5 (clk, q1, q4, 1'b0, q5);

  // A shift by two places wins back the two cycles of an adder.
  align #(11, 14, 2, -2) align_p36 (clk, p9, p36);
  align #(10, 14, 4, -2) align_q80 (clk, q5, q80);
  align #(9, 14, 0, 0) align_q3 (clk, q3, q3_wide);
  adder #(14) add_most (clk, p36, q80 ^ {14{Subtract}}, Subtract, most);
  adder #(14) add_total (clk, most, q3_wide ^ {14{Subtract}}, Subtract, total);
endmodule

// Adds skewed words in two cycles. `carry` is due a cycle after bit 0.
module adder #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic [W-1:0] p,
  input  logic [W-1:0] q,
  input  logic         carry,
  output logic [W-1:0] sum_q
);
  logic [W-1:0] differ_q, not_both_q, carries;
  logic [W-2:0] carries_q;

  assign carries = {carries_q, carry};

  always_ff @(posedge clk) begin
    differ_q   <= p ^ q;
    not_both_q <= ~(p & q);
    carries_q  <= (W - 1)'(~not_both_q | (differ_q & carries));
    sum_q      <= differ_q ^ carries;
  end
endmodule

// Shifts a skewed word left and extends its sign. Bit 0 of `q` is `Cycles` behind bit 0 of `d`.
module align #(
  parameter int From   = 1,
  parameter int To     = 1,
  parameter int Shift  = 0,
  parameter int Cycles = 0
) (
  input  logic            clk,
  input  logic [From-1:0] d,
  output logic [To-1:0]   q
);
  for (genvar i = 0; i < To; i++) begin : g_bit
    localparam int Source = i - Shift < From ? i - Shift : From - 1;

    if (i < Shift) assign q[i] = 1'b0;
    else delay_line #(Cycles + i - Source) line (clk, d[Source], q[i]);
  end
endmodule

// `q` is `d` of `Cycles` clock edges ago.
module delay_line #(
  parameter int Cycles = 1
) (
  input  logic clk,
  input  logic d,
  output logic q
);
  if (Cycles == 0) begin : g_wire
    assign q = d;
  end else begin : g_line
    logic [Cycles-1:0] line_q;
    always_ff @(posedge clk) line_q <= Cycles'({line_q, d});
    assign q = line_q[Cycles-1];
  end
endmodule
