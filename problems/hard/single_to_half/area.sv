// A narrow shifter takes the inverted exponent as it is, and the exponent's ranges are read off its
// bits. An overflow is the largest number, which the one increment may take to infinity.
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
  logic [10:0] digits;
  logic [9:0]  start, by4, by2, by1, fraction;
  logic [7:0]  e;
  logic [4:0]  field;
  logic        nearest, away, special, huge, limited, border, direct, lower, shifting, low;
  logic        lost, sticky, up, carry, rescued, rounded_off, extreme_q;
  logic [14:0] magnitude;

  assign e       = single[30:23];
  assign nearest = mode == 2'd0;
  assign away    = mode[1] && mode[0] != single[31];
  assign special = &e;
  assign huge    = e[7] && (|e[6:4] || &e[3:0]);
  assign limited = huge && !special;
  assign lower   = !e[7] && !(&e[6:4]);
  assign border  = e == 8'd112;
  assign direct  = !lower && !border && !limited;
  assign low     = |single[11:0];

  // Below 112, the number moves down by 2 more than the inverse of the exponent's low bits.
  assign shifting = e[6:4] == 3'd6;
  assign start    = {1'b1, single[22:14]};
  assign by4      = (start & {10{shifting && e[3:2] == 2'd3}})
                  | (start >> 4 & {10{shifting && e[3:2] == 2'd2}})
                  | (start >> 8 & {10{shifting && e[3:2] == 2'd1}});
  assign by2      = {by4[9:8] & {2{e[1]}},
                     (by4[7:0] & {8{e[1]}}) | (by4[9:2] & {8{!e[1] && lower}})};
  assign by1      = {by2[9] && e[0], (by2[8:0] | {9{!e[0]}}) & (by2[9:1] | {9{e[0] || !lower}})};
  assign lost     = single[13] || (!(shifting && &e[3:2]) && |start[3:0])
                  || (!(shifting && e[3]) && |start[7:4])
                  || (!(shifting && |e[3:2]) && (start[8] || |e[6:0]))
                  || (!e[1] && |by4[1:0]) || (!e[0] && by2[0]);

  // The fraction and its guard bit. With no source chosen they are all ones.
  assign digits = (single[22:12] | {11{!direct}}) & ({1'b1, single[22:13]} | {11{!border}})
                & ({1'b0, by1} | {11{!lower}});
  assign sticky = low || (!direct && single[12]) || (lower && lost);
  assign up     = !special && ((nearest && digits[0] && (digits[1] || sticky))
                               || (away && (digits[0] || sticky)));

  assign fraction = {digits[10] || (special && (low || |single[21:12])), digits[9:1]};
  assign field    = {e[7], (e[3:1] & {3{!lower}}) | {3{huge}}, special || (e[0] && direct)};

  always @* begin
    carry = up;
    for (int i = 0; i < 10; i++) begin
      magnitude[i] = fraction[i] ^ carry;
      carry        = fraction[i] && carry;
    end
    // A subnormal that rounds up to 2^-14 is tiny unless it would also with one more bit.
    rescued = carry && digits[0] && (single[12] || (away && low));
    for (int i = 0; i < 5; i++) begin
      magnitude[10+i] = field[i] ^ carry;
      carry           = field[i] && carry;
    end
  end

  assign rounded_off = !special && (digits[0] || sticky);

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    half      <= {single[31], magnitude};
    extreme_q <= limited || (lower || border) && !rescued;
    inexact   <= rounded_off;
  end

  // One flop serves for two flags, as the top of the exponent tells them apart.
  assign overflow  = inexact && half[14] && (extreme_q || &half[13:10]);
  assign underflow = inexact && !half[14] && extreme_q;
endmodule
