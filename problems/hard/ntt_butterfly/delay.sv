// A pipeline of 24 stages, each one full adder or about two gates deep. The product's top bits are
// twice replaced by their residues, from tables. It gives a result a cycle, with some 1,200 flops.
module ntt_butterfly (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic       inverse,
  input  logic [6:0] a,
  input  logic [6:0] b,
  input  logic [6:0] twiddle,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [6:0] x,
  output logic [6:0] y
);
  localparam int C = 15, STAGES = 24;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

  // n * 2^place, modulo 113.
  function automatic [6:0] residue(input [3:0] n, input int place);
    residue = 7'd0;
    for (int i = 1; i < 16; i++) residue |= 7'((i << place) % 113) & {7{n == 4'(i)}};
  endfunction

  // The whole pipeline stops while a result waits.
  logic [STAGES-1:0] full;
  assign out_valid = full[STAGES-1];
  assign in_ready = out_ready || !out_valid;
  logic step_en, step_clk;
  always_latch if (!clk) step_en = out_ready || !out_valid || rst;
  assign step_clk = clk & step_en;
  always_ff @(posedge step_clk)
    if (rst) full <= '0;
    else full <= {full[STAGES-2:0], in_valid};

  // A name ends in the stage that it leaves. Forwards, y is a - b * twiddle; for the inverse, it
  // is 0 - (b - a) * (twiddle / 2).
  logic [6:0] a1, b1, minus1, half1, extra1, factor3;
  logic [7:0] gap3;
  logic       inverse1;
  always_ff @(posedge step_clk) begin
    {a1, b1, inverse1} <= {a, b, inverse};
    minus1 <= ~(a & {7{inverse}});
    half1  <= inverse ? twiddle >> 1 : twiddle;
    extra1 <= inverse && twiddle[0] ? 7'd57 : 7'd0;
  end
  piped_adder #(8, 1'b1) u_gap (.clk(step_clk), .a(8'(b1)), .b({1'b1, minus1}), .sum(gap3));
  piped_adder #(7) u_factor (.clk(step_clk), .a(half1), .b(extra1), .sum(factor3));

  // The row of the sign is -128 * factor, which modulo 113 is 128 * ~factor + 16.
  logic [119:0] rows4;
  logic [89:0]  rows5;
  logic [59:0]  rows6;
  logic [44:0]  rows7;
  logic [29:0]  rows8, rows13;
  logic [20:0]  rows12;
  logic [14:0]  product11;
  always_ff @(posedge step_clk) begin
    for (int i = 0; i < 7; i++) rows4[15*i+:15] <= 15'(factor3 & {7{gap3[i]}}) << i;
    rows4[119:105] <= {1'b0, ~factor3, 7'd16} & {15{gap3[7]}};
    rows5          <= {rows4[119:90], compress(rows4[45+:15], rows4[60+:15], rows4[75+:15]),
        compress(rows4[0+:15], rows4[15+:15], rows4[30+:15])};
    rows6 <= {compress(rows5[45+:15], rows5[60+:15], rows5[75+:15]),
        compress(rows5[0+:15], rows5[15+:15], rows5[30+:15])};
    rows7 <= {rows6[45+:15], compress(rows6[0+:15], rows6[15+:15], rows6[30+:15])};
    rows8 <= compress(rows7[0+:15], rows7[15+:15], rows7[30+:15]);

    rows12 <= {residue(product11[14:11], 11), residue(product11[10:7], 7), product11[6:0]};
    rows13 <= compress(15'(rows12[0+:7]), 15'(rows12[7+:7]), 15'(rows12[14+:7]));
  end
  piped_adder #(15) u_product (.clk(step_clk), .a(rows8[14:0]), .b(rows8[29:15]), .sum(product11));

  logic [8:0] folded15;
  logic [7:0] near18, near20, less20;
  logic [6:0] high16, low16, plus21, minus21, base21, start21, base20;
  logic       inverse20;
  piped_adder #(9) u_fold (.clk(step_clk), .a(rows13[8:0]), .b(rows13[23:15]), .sum(folded15));
  piped_adder #(8) u_near (.clk(step_clk), .a(8'(high16)), .b(8'(low16)), .sum(near18));
  piped_adder #(8) u_less (.clk(step_clk), .a(near18), .b(-8'd113), .sum(less20));
  delay_line #(8, 2) u_near20 (.clk(step_clk), .d(near18), .q(near20));
  always_ff @(posedge step_clk) begin
    high16  <= residue(4'(folded15[8:6]), 6);
    low16   <= 7'(folded15[5:0]);
    minus21 <= ~(less20[7] ? near20[6:0] : less20[6:0]);
  end

  // Meanwhile the base of x: a forwards, and (a + b) / 2 for the inverse.
  logic [7:0] sum4, sum6, less6, lowered20, lowered21;
  logic [6:0] a2, b2, sum7, half8, extra8, base10, base18, raised21;
  logic       inverse7;
  piped_adder #(8) u_sum (.clk(step_clk), .a(8'(a2)), .b(8'(b2)), .sum(sum4));
  piped_adder #(8) u_less6 (.clk(step_clk), .a(sum4), .b(-8'd113), .sum(less6));
  piped_adder #(7) u_base (.clk(step_clk), .a(half8), .b(extra8), .sum(base10));
  piped_adder #(8) u_lowered (.clk(step_clk), .a(8'(base18)), .b(-8'd113), .sum(lowered20));
  delay_line #(8, 2) u_sum6 (.clk(step_clk), .d(sum4), .q(sum6));
  delay_line #(1, 6) u_inverse7 (.clk(step_clk), .d(inverse1), .q(inverse7));
  delay_line #(1, 13) u_inverse20 (.clk(step_clk), .d(inverse7), .q(inverse20));
  delay_line #(7, 8) u_base18 (.clk(step_clk), .d(base10), .q(base18));
  delay_line #(7, 2) u_base20 (.clk(step_clk), .d(base18), .q(base20));
  logic [6:0] raised20;
  piped_adder #(7) u_raised (.clk(step_clk), .a(base18), .b(7'd113), .sum(raised20));
  always_ff @(posedge step_clk) begin
    {a2, b2} <= {a1, b1 & {7{inverse1}}};
    sum7   <= less6[7] ? sum6[6:0] : less6[6:0];
    half8  <= inverse7 ? sum7 >> 1 : sum7;
    extra8 <= inverse7 && sum7[0] ? 7'd57 : 7'd0;

    // For the inverse, x is the base itself, so its adders see no product.
    plus21    <= inverse20 ? 7'd0 : less20[7] ? near20[6:0] : less20[6:0];
    base21    <= base20;
    lowered21 <= lowered20;
    start21   <= inverse20 ? 7'd0 : base20;
    raised21  <= inverse20 ? 7'd113 : raised20;
  end

  // Each result is formed with and without its correction.
  logic [7:0] x_less23, y23;
  logic [6:0] x23, y_more23;
  piped_adder #(7) u_x (.clk(step_clk), .a(base21), .b(plus21), .sum(x23));
  piped_adder #(8) u_x_less (.clk(step_clk), .a(lowered21), .b(8'(plus21)), .sum(x_less23));
  piped_adder #(8, 1'b1) u_y (.clk(step_clk), .a(8'(start21)), .b({1'b1, minus21}), .sum(y23));
  piped_adder #(7, 1'b1) u_y_more (.clk(step_clk), .a(raised21), .b(minus21), .sum(y_more23));
  always_ff @(posedge step_clk) begin
    x <= x_less23[7] ? x23 : x_less23[6:0];
    y <= y23[7] ? y_more23 : y23[6:0];
  end
endmodule

// Gives a + b + CARRY two cycles later, or three if it is wider than 9 bits, by a Kogge-Stone
// tree.
module piped_adder #(
  parameter int   W     = 8,
  parameter logic CARRY = 1'b0
) (
  input  logic         clk,
  input  logic [W-1:0] a,
  input  logic [W-1:0] b,
  output logic [W-1:0] sum
);
  // The levels of a Kogge-Stone tree of {passes, makes} whose spans are `first` to `last`.
  function automatic [2*W-1:0] levels(input [2*W-1:0] tree, input int first, input int last);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < W; span *= 2)
      if (span >= first && span <= last) begin
        makes  = makes | passes & makes << span;
        passes = passes & ~(~passes << span);
      end
    levels = {passes, makes};
  endfunction

  logic [2*W-1:0] tree, tree_q, rest, last;
  logic [W-1:0]   odd_q, odd;
  assign tree = {a | b, a & b | W'(CARRY && (a[0] || b[0]))};
  assign rest = levels(tree_q, 2, 8);
  delay_line #(3 * W, W > 9) u_wide (.clk, .d({rest, odd_q}), .q({last, odd}));

  always_ff @(posedge clk) begin
    tree_q <= levels(tree, 1, 1);
    odd_q  <= a ^ b;
    sum    <= odd ^ {last[W-2:0], CARRY};
  end
endmodule

// Delays a word by N cycles, which may be none.
module delay_line #(
  parameter int W = 1,
  parameter int N = 1
) (
  input  logic         clk,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  if (N == 0) begin : g_none
    assign q = d;
  end else begin : g_flops
    logic [N*W-1:0] words;
    always_ff @(posedge clk) words <= (N * W)'({words, d});
    assign q = words[N*W-1-:W];
  end
endmodule
