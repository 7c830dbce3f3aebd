// Multiplies by adding logarithms to the base 3, one-hot modulo 16 and modulo 7, so the product
// needs no carries and no reduction. Most of the 24 stages are one gate, which takes many flops.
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

  // A name ends in the stage that it leaves, and has _n if it is stored inverted, which saves a
  // gate. Forwards, y is a - b * twiddle; for the inverse, it is 0 - (b - a) * twiddle / 2.
  logic [7:0] gap5;
  logic [6:0] twiddle3;
  logic       inverse6, forward6, inverse9, forward9;

  piped_adder #(1'b1) u_gap (
    .clk(step_clk), .a(b), .b(~(a & {7{inverse}})), .sum(gap5), .no_carry()
  );
  delay_line #(7, 3) u_twiddle (.clk(step_clk), .d(twiddle), .q(twiddle3));
  delay_line #(2, 6) u_mode6 (.clk(step_clk), .d({inverse, !inverse}), .q({inverse6, forward6}));
  delay_line #(2, 3) u_mode9 (.clk(step_clk), .d({inverse6, forward6}), .q({inverse9, forward9}));

  // A logarithm has its residue modulo 16 in bits 22 to 7, and that modulo 7 in the rest.
  logic [22:0] gap11, twiddle9, whole_n10, half_n10, factor11, log14;

  logarithm u_gap_log (.clk(step_clk), .number(gap5), .log(gap11));
  logarithm u_twiddle_log (.clk(step_clk), .number({1'b1, twiddle3}), .log(twiddle9));

  // 2 is 3 to the power 12, so halving takes 12 from the logarithm.
  always_ff @(posedge step_clk) begin
    whole_n10 <= ~(twiddle9 & {23{forward9}});
    half_n10  <= ~({twiddle9[18:7], twiddle9[22:19], twiddle9[4:0], twiddle9[6:5]}
                   & {23{inverse9}});
    factor11  <= ~(whole_n10 & half_n10);
  end

  one_hot_adder #(16) u_16 (.clk(step_clk), .a(gap11[22:7]), .b(factor11[22:7]), .sum(log14[22:7]));
  one_hot_adder #(7) u_7 (.clk(step_clk), .a(gap11[6:0]), .b(factor11[6:0]), .sum(log14[6:0]));

  // 3 to the power k, modulo 113.
  function automatic integer power(input integer k);
    integer i;
    power = 1;
    for (i = 0; i < k; i = i + 1) power = power * 3 % 113;
  endfunction

  logic [112:1] lines, lines_n15;
  logic [6:0]   product18;

  for (genvar k = 0; k < 112; k++) begin : g_power
    localparam int Power = power(k);
    assign lines[Power] = log14[7+k%16] && log14[k%7];
  end

  always_ff @(posedge step_clk) lines_n15 <= ~lines;
  piped_encoder u_product (.clk(step_clk), .lines({15'd0, ~lines_n15, 1'b0}), .place(product18));

  // For the inverse, x is half of a + b rounded down, plus 57 if that sum is odd. Forwards, the
  // same adder takes a + a.
  logic [7:0] total13, lowered19, raised19;
  logic [6:0] a6, b6, a7, a_n7, b_n7, a8, other8, base14, start14, base19, start19, plus19, minus19;
  logic       forward13, forward18, odd18;

  delay_line #(14, 6) u_operands (.clk(step_clk), .d({a, b}), .q({a6, b6}));
  delay_line #(1, 4) u_forward (.clk(step_clk), .d(forward9), .q(forward13));
  piped_adder u_total (.clk(step_clk), .a(a8), .b(other8), .sum(total13), .no_carry());
  piped_adder u_lowered (.clk(step_clk), .a(base14), .b(-7'd113), .sum(lowered19), .no_carry());
  piped_adder u_raised (.clk(step_clk), .a(start14), .b(7'd113), .sum(raised19), .no_carry());
  delay_line #(14, 5) u_bases (.clk(step_clk), .d({base14, start14}), .q({base19, start19}));
  delay_line #(2, 5) u_flags (.clk(step_clk), .d({forward13, total13[0]}), .q({forward18, odd18}));

  always_ff @(posedge step_clk) begin
    {a7, a_n7, b_n7}  <= {a6, ~(a6 & {7{forward6}}), ~(b6 & {7{inverse6}})};
    {a8, other8}      <= {a7, ~(a_n7 & b_n7)};
    {base14, start14} <= {total13[7:1], total13[7:1] & {7{forward13}}};

    plus19  <= product18 & {7{forward18}} | 7'd57 & {7{odd18}};
    minus19 <= ~product18;
  end

  // Each result is formed with and without its correction, and a carry chooses.
  logic [7:0] x24, x_less24, y24, y_more24;
  logic       x_fits24, y_short24;

  piped_adder u_x (.clk(step_clk), .a(base19), .b(plus19), .sum(x24), .no_carry());
  piped_adder u_x_less (
    .clk(step_clk), .a(lowered19[6:0]), .b(plus19), .sum(x_less24), .no_carry(x_fits24)
  );
  piped_adder #(1'b1) u_y (
    .clk(step_clk), .a(start19), .b(minus19), .sum(y24), .no_carry(y_short24)
  );
  piped_adder #(1'b1) u_y_more (
    .clk(step_clk), .a(raised19[6:0]), .b(minus19), .sum(y_more24), .no_carry()
  );

  assign x = x_less24[6:0] & {7{x_less24[7]}} | x24[6:0] & {7{x_fits24}};
  assign y = y24[6:0] & {7{y24[7]}} | y_more24[6:0] & {7{y_short24}};
endmodule

// The logarithm of `number` - 128, one-hot modulo 16 and modulo 7, six cycles later. For 0, no bit
// is high.
module logarithm (
  input  logic        clk,
  input  logic [7:0]  number,
  output logic [22:0] log
);
  // 3 to the power k, modulo 113.
  function automatic integer power(input integer k);
    integer i;
    power = 1;
    for (i = 0; i < k; i = i + 1) power = power * 3 % 113;
  endfunction

  logic [111:0] lines_n_q;
  logic [15:0]  high, low;

  piped_decoder u_high (.clk, .number(number[7:4]), .lines(high));
  piped_decoder u_low (.clk, .number(number[3:0]), .lines(low));

  for (genvar k = 0; k < 112; k++) begin : g_power
    localparam int Plus = 128 + power(k), Minus = Plus - 113;
    logic plus_n_q, minus_n_q;

    always_ff @(posedge clk) begin
      plus_n_q     <= !(high[Plus/16] && low[Plus%16]);
      minus_n_q    <= !(high[Minus/16] && low[Minus%16]);
      lines_n_q[k] <= plus_n_q && minus_n_q;
    end
  end

  fold #(16, 7) u_16 (.clk, .words_n(lines_n_q), .any(log[22:7]));
  fold #(7, 16) u_7 (.clk, .words_n(lines_n_q), .any(log[6:0]));
endmodule

// The sum of two one-hot numbers, modulo their width, three cycles later.
module one_hot_adder #(
  parameter int Width = 16
) (
  input  logic             clk,
  input  logic [Width-1:0] a,
  input  logic [Width-1:0] b,
  output logic [Width-1:0] sum
);
  logic [Width*Width-1:0] turned_n_q;

  always_ff @(posedge clk) begin
    for (int i = 0; i < Width; i++)
      turned_n_q[Width*i+:Width] <= ~((a << i | a >> Width - i) & {Width{b[i]}});
  end

  fold #(Width, Width) u_sum (.clk, .words_n(turned_n_q), .any(sum));
endmodule

// The OR of up to 16 words, which come inverted, two cycles later.
module fold #(
  parameter int Width = 8,
  parameter int Words = 16
) (
  input  logic                   clk,
  input  logic [Width*Words-1:0] words_n,
  output logic [Width-1:0]       any
);
  logic [16*Width-1:0] words;
  logic [4*Width-1:0]  fours_q;

  // The braces keep the padding from being inverted.
  assign words = {~words_n};

  always_ff @(posedge clk) begin
    fours_q <= words[0+:4*Width] | words[4*Width+:4*Width] | words[8*Width+:4*Width]
             | words[12*Width+:4*Width];
    any     <= fours_q[0+:Width] | fours_q[Width+:Width] | fours_q[2*Width+:Width]
             | fours_q[3*Width+:Width];
  end
endmodule

// Gives a + b + Carry five cycles later, by a Kogge-Stone tree with one gate in each stage.
// `no_carry` is the complement of the top bit, so that a selector needs no inverter.
module piped_adder #(
  parameter logic Carry = 1'b0
) (
  input  logic       clk,
  input  logic [6:0] a,
  input  logic [6:0] b,
  output logic [7:0] sum,
  output logic       no_carry
);
  // One level of the tree, on {passes, makes}.
  function automatic logic [13:0] widen(input logic [13:0] groups, input int span);
    logic [6:0] pass, make;
    {pass, make} = groups;
    widen = {pass & pass << span, make | pass & make << span};
  endfunction

  logic [13:0] pairs_q, fours_n_q, whole_q;
  logic [6:0]  pass_n_q, make_n_q, odd;

  delay_line #(7, 3) u_odd (.clk, .d(make_n_q & ~pass_n_q), .q(odd));

  always_ff @(posedge clk) begin
    pass_n_q  <= ~(a | b);
    make_n_q  <= ~(a & b);
    pairs_q   <= widen(~{pass_n_q, make_n_q[6:1], Carry ? pass_n_q[0] : make_n_q[0]}, 1);
    fours_n_q <= ~widen(pairs_q, 2);
    whole_q   <= widen(~fours_n_q, 4);
    no_carry  <= !whole_q[6];
    sum       <= {1'b0, odd} ^ {whole_q[6:0], Carry};
  end
endmodule

// `lines` is `number` of two cycles ago, one-hot.
module piped_decoder (
  input  logic        clk,
  input  logic [3:0]  number,
  output logic [15:0] lines
);
  logic [3:0] high_n_q, low_n_q;

  always_ff @(posedge clk) begin
    high_n_q <= ~(4'd1 << number[3:2]);
    low_n_q  <= ~(4'd1 << number[1:0]);
    for (int i = 0; i < 4; i++) lines[4*i+:4] <= ~(low_n_q | {4{high_n_q[i]}});
  end
endmodule

// The place of the 1 among `lines`, or 0 if there is none, three cycles later.
module piped_encoder (
  input  logic         clk,
  input  logic [127:0] lines,
  output logic [6:0]   place
);
  for (genvar i = 0; i < 7; i++) begin : g_bit
    localparam int Run = 1 << i;
    logic [63:0] with_bit;

    for (genvar k = 0; k < 64; k += Run) assign with_bit[k+:Run] = lines[2*k+Run+:Run];
    piped_or #(64) tree (.clk, .bits(with_bit), .any(place[i]));
  end
endmodule

// The OR of up to 125 bits, three cycles later.
module piped_or #(
  parameter int Width = 64
) (
  input  logic             clk,
  input  logic [Width-1:0] bits,
  output logic             any
);
  localparam int Group = Width > 64 ? 5 : 4;
  localparam int Firsts = (Width + Group - 1) / Group, Seconds = (Firsts + Group - 1) / Group;

  logic [Firsts-1:0]  first_d, first_q;
  logic [Seconds-1:0] second_n_d, second_n_q;

  for (genvar i = 0; i < Firsts; i++) assign first_d[i] = |(Group'(bits >> Group * i));
  for (genvar i = 0; i < Seconds; i++) assign second_n_d[i] = ~|(Group'(first_q >> Group * i));

  always_ff @(posedge clk) {first_q, second_n_q, any} <= {first_d, second_n_d, ~&second_n_q};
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
