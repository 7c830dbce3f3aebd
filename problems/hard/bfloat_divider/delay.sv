// A restoring array, pipelined with two stages for each quotient bit. The exponent and the special
// cases are worked out beside it. It gives a result a cycle, with about 900 flops.
module bfloat_divider (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] a,
  input  logic [15:0] b,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] quotient
);
  localparam int W = 8, STAGES = 24;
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

  // Each step first chooses the remainder and starts to subtract, then finishes.
  logic [9:0] digits;
  for (genvar i = 0; i < 10; i++) begin : g_step
    logic [15:0] tree_q, tree;
    logic [8:0]  remainder, remainder_q;
    logic [7:0]  divisor, divisor1_q, divisor2_q, kept_q, reduced_q;
    logic        fits_q, short_q;
    if (i == 0) begin : g_first
      assign remainder = {2'b01, a[6:0]};
      assign divisor = {1'b1, b[6:0]};
    end else begin : g_later
      assign remainder = {(g_step[i-1].reduced_q | {8{g_step[i-1].short_q}}) &
          (g_step[i-1].kept_q | {8{g_step[i-1].fits_q}}), 1'b0};
      assign divisor = {1'b1, g_step[i-1].divisor2_q[6:0]};
    end
    assign tree = levels(tree_q, 2, 4);

    always_ff @(posedge step_clk) begin
      tree_q      <= levels({~remainder[7:0] | divisor, ~remainder[7:0] & divisor}, 1, 1);
      remainder_q <= remainder;
      divisor1_q  <= divisor;

      fits_q     <= remainder_q[8] || !tree[7];
      short_q    <= !remainder_q[8] && tree[7];
      reduced_q  <= remainder_q[7:0] ^ divisor1_q ^ {tree[6:0], 1'b0};
      kept_q     <= remainder_q[7:0];
      divisor2_q <= divisor1_q;
    end
    delay_line #(1, 18 - 2 * i) u_digit (.clk(step_clk), .d(fits_q), .q(digits[9-i]));
  end

  // A name ends in the stage that it leaves. raised5 is the exponent plus 129.
  logic [8:0] raised5, gap3;
  logic [7:0] exponent7, exponent8, exponent22, a1, b1;
  logic [5:0] kinds1;
  logic [3:0] flags2, flags7;
  logic       sign1, whole3, a_zero, b_zero, a_special, b_special, a_rest, b_rest;
  logic       tiny6, huge6, tiny7, huge7, sign8, nan8, finite8, sign22, nan22, finite22;
  assign {a_zero, b_zero, a_special, b_special, a_rest, b_rest} = kinds1;
  piped_adder #(9) u_gap (.clk(step_clk), .a(9'(a1)), .b(9'(b1)), .sum(gap3));
  piped_adder #(9) u_raised (.clk(step_clk), .a(gap3), .b(9'(whole3)), .sum(raised5));
  piped_adder #(8) u_exponent (.clk(step_clk), .a(raised5[7:0]), .b(8'd127), .sum(exponent7));
  delay_line #(4, 5) u_flags (.clk(step_clk), .d(flags2), .q(flags7));
  always_ff @(posedge step_clk) begin
    {a1, b1} <= {a[14:7], ~b[14:7]};
    sign1  <= a[15] != b[15];
    kinds1 <= {a[14:7] == 8'd0, b[14:7] == 8'd0, &a[14:7], &b[14:7], |a[6:0], |b[6:0]};
    // {sign, NaN, infinite, zero}
    flags2 <= {sign1, a_special && (a_rest || b_special) || b_special && b_rest ||
        a_zero && b_zero, a_special || b_zero, a_zero || b_special};
    whole3 <= g_step[0].fits_q;
    huge6  <= &raised5[8:7];
    tiny6  <= !raised5[8] && (!raised5[7] || raised5[6:1] == 6'd0);
    {huge7, tiny7} <= {huge6, tiny6};

    {sign8, nan8} <= {flags7[3] && !flags7[2], flags7[2]};
    finite8   <= flags7[2:0] == 3'd0 && !huge7 && !tiny7;
    exponent8 <= exponent7;
  end

  logic [7:0] exponent9;
  logic [2:0] flags9;
  logic       infinite8;
  delay_line #(11, 13) u_exponent22 (.clk(step_clk), .d({flags9, exponent9}),
      .q({sign22, nan22, finite22, exponent22}));

  // No quotient is a tie, or rounds up to a power of two.
  logic [7:0] fraction21;
  logic [6:0] fraction22, flips22, rounded23;
  logic [10:0] rest23;
  always_ff @(posedge step_clk) begin
    infinite8 <= |flags7[2:1] || huge7;
    flags9    <= {sign8, nan8, finite8};
    exponent9 <= exponent8 & {8{finite8}} | {8{infinite8}};

    fraction21 <= digits[9] ? digits[8:1] : digits[7:0];
    fraction22 <= fraction21[7:1];
    for (int i = 0; i < 7; i++) flips22[i] <= &(fraction21 | 8'hfe << i);
    rounded23 <= fraction22 ^ flips22;
    rest23    <= {nan22, finite22, sign22, exponent22};
    quotient  <= {rest23[8:0], rounded23 & {7{rest23[9]}} | {rest23[10], 6'd0}};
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
  assign rest = levels(tree_q, 4, 8);
  delay_line #(3 * W, W > 9) u_wide (.clk, .d({rest, odd_q}), .q({last, odd}));

  always_ff @(posedge clk) begin
    tree_q <= levels(tree, 1, 2);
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
