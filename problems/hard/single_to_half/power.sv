// The shifter sees only subnormals, and nothing moves between numbers. The flags and the top of the
// exponent are clocked only when they change. The gates lengthen the path.
module single_to_half (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [31:0] single,
  input  logic [1:0]  mode,
  output logic        out_valid,
  output logic [15:0] half,
  output logic        overflow,
  output logic        underflow,
  output logic        inexact
);
  logic [10:0] digits, little;
  logic [9:0]  start, by4, by2, by1, fraction;
  logic [7:0]  e;
  logic [4:0]  field;
  logic        nearest, away, special, huge, limited, border, direct, lower, shifting, low;
  logic        lost, sticky, up, carry, rescued, rounded_off;
  logic [14:0] magnitude;

  // Between numbers the exponent is that of an ordinary one.
  assign e       = in_valid ? single[30:23] : 8'd124;
  assign nearest = in_valid && mode == 2'd0;
  assign away    = in_valid && mode[1] && mode[0] != single[31];
  assign special = &e;
  assign huge    = e[7] && (|e[6:4] || &e[3:0]);
  assign limited = huge && !special;
  assign lower   = !e[7] && !(&e[6:4]);
  assign border  = e == 8'd112;
  assign direct  = in_valid && !lower && !border && !limited;
  assign low     = |single[11:0] || !in_valid;

  // Below 112, the number moves down by 2 more than the inverse of the exponent's low bits.
  assign shifting = e[6:4] == 3'd6;
  assign little   = single[22:12] & {11{lower || border}};
  assign start    = {1'b1, little[10:2]};
  assign by4      = (start & {10{shifting && e[3:2] == 2'd3}})
                  | (start >> 4 & {10{shifting && e[3:2] == 2'd2}})
                  | (start >> 8 & {10{shifting && e[3:2] == 2'd1}});
  assign by2      = {by4[9:8] & {2{e[1]}},
                     (by4[7:0] & {8{e[1]}}) | (by4[9:2] & {8{!e[1] && lower}})};
  assign by1      = {by2[9] && e[0], (by2[8:0] | {9{!e[0]}}) & (by2[9:1] | {9{e[0] || !lower}})};
  assign lost     = little[1] || (!(shifting && &e[3:2]) && |start[3:0])
                  || (!(shifting && e[3]) && |start[7:4])
                  || (!(shifting && |e[3:2]) && (start[8] || |e[6:0]))
                  || (!e[1] && |by4[1:0]) || (!e[0] && by2[0]);

  // The fraction and its guard bit. With no source chosen they are all ones.
  assign digits = (single[22:12] | {11{!direct}}) & ({1'b1, little[10:1]} | {11{!border}})
                & ({1'b0, by1} | {11{!lower}});
  assign sticky = low || little[0] || (lower && lost);
  assign up     = !special && ((nearest && digits[0] && (digits[1] || sticky))
                               || (away && (digits[0] || sticky)));

  assign fraction = {digits[10] || (special && (low || |digits[9:0])), digits[9:1]};
  assign field    = {e[7], (e[3:1] & {3{!lower}}) | {3{huge}}, special || (e[0] && direct)};

  always @* begin
    carry = up;
    for (int i = 0; i < 10; i++) begin
      magnitude[i] = fraction[i] ^ carry;
      carry        = fraction[i] && carry;
    end
    // A subnormal that rounds up to 2^-14 is tiny unless it would also with one more bit.
    rescued = carry && digits[0] && (little[0] || (away && low));
    for (int i = 0; i < 5; i++) begin
      magnitude[10+i] = field[i] ^ carry;
      carry           = field[i] && carry;
    end
  end

  assign rounded_off = !special && (digits[0] || sticky);

  // The flags and the top of the exponent seldom change, so they are clocked only when they do.
  logic [12:0] bottom_q;
  logic [4:0]  steady, steady_q;
  logic        sign_q;

  assign steady = {magnitude[14:13], limited || (!special && &magnitude[14:10]),
                   (lower || border) && rounded_off && !rescued, rounded_off};

  assign {half, overflow, underflow, inexact} = {sign_q, steady_q[4:3], bottom_q, steady_q[2:0]};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic number_clk, steady_clk, valid_clk;

  assign number_clk = clk || !(rst || in_valid);
  assign steady_clk = number_clk || !(rst || steady != steady_q);
  assign valid_clk  = clk || !(rst || in_valid != out_valid);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  always_ff @(posedge number_clk) {sign_q, bottom_q} <= {single[31], magnitude[12:0]};
  always_ff @(posedge steady_clk) steady_q <= steady;
endmodule
