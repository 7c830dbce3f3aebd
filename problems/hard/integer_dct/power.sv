// The odd half is a few ripple additions around 9u and 9v. Rows of latches part them and open in
// turn, once for each input, so that glitches don't pile up. The source holds the inputs.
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
  function automatic logic [13:0] add(input logic [13:0] p, q, input logic carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 14; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = (p[i] & q[i]) | ((p[i] | q[i]) & carry);
    end
  endfunction

  function automatic logic [5:0] narrow(input logic [7:0] rounded);
    if (rounded[7:5] == 3'b000 || rounded[7:5] == 3'b111) narrow = rounded[5:0];
    else narrow = {rounded[7], {5{!rounded[7]}}};
  endfunction

  logic signed [5:0]  a0, a1, a2, a3, b0, b1;
  logic signed [6:0]  p, q, u, v, u_l, v_l, u_late, v_late;
  logic signed [7:0]  high0, high1;
  logic signed [8:0]  even0, even1, sum0, sum1, sum2, sum3;
  logic signed [10:0] nine_u, nine_v, inner0, inner1, lower0, lower1;
  logic signed [13:0] odd0, odd1;
  logic               forward, backward, turn_q, busy_clk, turn_clk, exact0, exact1, inverse_l;

  assign forward   = in_valid && !inverse;
  assign backward  = in_valid && inverse;
  assign out_valid = turn_q;
  assign in_ready  = turn_q && out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign busy_clk = clk || !in_valid;
  assign turn_clk = clk || !(rst || (in_valid && (!turn_q || out_ready)));

  always_ff @(posedge turn_clk) turn_q <= !rst && !turn_q;

  // The first butterflies, which the inverse skips. p has the half that rounds, in units of 64.
  assign {a0, a2} = {x0, x2} & {12{in_valid}};
  assign {a1, a3} = {x1, x3} & {12{forward}};
  assign {b0, b1} = ({x0, x1} & {12{forward}}) | ({x1, x3} & {12{backward}});

  assign p = 7'(add(14'(a0), 14'(a3), 1'b1));
  assign q = 7'(add(14'(a2), 14'(a1), 1'b0));
  assign u = 7'(add(14'(b0), ~14'(a3), 1'b1));
  assign v = 7'(add(14'(b1), ~14'($signed(x2 & {6{forward}})), 1'b1));

  assign even0 = 9'(add(14'(p), 14'(q), 1'b0));
  assign even1 = 9'(add(14'(p), ~14'(q), 1'b1));

  latch_word #(14) first (.clk(busy_clk), .en(!turn_q), .d({u, v}), .q({u_l, v_l}));

  // 83u + 36v is 9 (9u + 4v) + 2u, and 36u - 83v is 9 (4u - 9v) - 2v.
  assign nine_u = 11'(add(14'(u_l), 14'(u_l) << 3, 1'b0));
  assign nine_v = 11'(add(14'(v_l), 14'(v_l) << 3, 1'b0));

  logic middle_en_l, middle_open;
  always_latch if (!busy_clk) middle_en_l = !turn_q;
  assign middle_open = busy_clk & middle_en_l;

  // These open in the half cycle between the other two rows.
  always_latch if (middle_open) begin
    {u_late, v_late} = {u_l, v_l};
    inner0 = 11'(add(14'(nine_u), 14'(v_l) << 2, 1'b0));
    inner1 = 11'(add(14'(u_l) << 2, ~14'(nine_v), 1'b1));
  end

  assign lower0 = 11'(add(14'(inner0), 14'(u_late) << 1, 1'b0));
  assign lower1 = 11'(add(14'(inner1), ~(14'(v_late) << 1), 1'b1));
  assign odd0   = add(14'(lower0), 14'(inner0) << 3, 1'b0);
  assign odd1   = add(14'(lower1), 14'(inner1) << 3, 1'b0);

  logic signed [8:0] even0_l, even1_l;

  latch_word #(37) second (
    .clk(busy_clk),
    .en (turn_q),
    .d  ({backward, even0, even1, odd0[13:6], odd1[13:6], odd0[5:0] == 6'd0, odd1[5:0] == 6'd0}),
    .q  ({inverse_l, even0_l, even1_l, high0, high1, exact0, exact1})
  );

  assign sum0 = 9'(add(14'(even0_l), inverse_l ? 14'(high0) : 14'sd0, 1'b0));
  assign sum1 = 9'(add(inverse_l ? 14'(even1_l) : 14'sd1,
                       inverse_l ? 14'(high1) : 14'(high0), 1'b0));
  assign sum2 = 9'(add(14'(even1_l), inverse_l ? ~14'(high1) : 14'sd0, inverse_l && exact1));
  assign sum3 = 9'(add(inverse_l ? 14'(even0_l) : 14'sd0, inverse_l ? ~14'(high0) : 14'(high1),
                       !inverse_l || exact0));

  assign y0 = narrow(sum0[8:1]);
  assign y1 = narrow(sum1[8:1]);
  assign y2 = narrow(sum2[8:1]);
  assign y3 = narrow(sum3[8:1]);
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;
  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
