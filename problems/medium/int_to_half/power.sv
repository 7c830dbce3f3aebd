// No registers. It normalises the ones' complement, so one increment both negates and rounds. Long
// shifts see only numbers that need them, and the input is zero between offers. The path is long.
module int_to_half (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  output logic               in_ready,
  input  logic signed [15:0] number,
  output logic               out_valid,
  input  logic               out_ready,
  output logic [15:0]        half,
  output logic               inexact
);
  logic [14:0] digits, coarse, by4;
  logic [14:2] by2;
  logic [13:3] normal;
  logic [9:0]  fraction;
  logic [3:0]  top;
  logic [4:0]  exponent;
  logic        sign, sticky, carry, nonzero;

  logic [15:0] held;
  logic [10:0] little;
  logic        common, fill;

  assign held   = number & {16{in_valid}};
  assign sign   = held[15];
  assign digits = held[14:0] ^ {15{sign}};
  assign common = |digits[14:11] || !in_valid;
  assign little = digits[10:0] & {11{!common}};

  // A step shifts if it would only drop zeros, and brings in copies of the sign.
  assign fill   = sign && !common;
  assign top[3] = common || |little[10:7];
  assign top[2] = common || (!top[3] && |little[6:3]);
  assign coarse = top[3] ? {little, {4{fill}}}
                : top[2] ? {little[6:0], {8{fill}}} : {little[2:0], {12{fill}}};
  assign by4    = (digits & {15{common}}) | coarse;

  // A select for either way, which `rst` keeps apart, maps to the smallest gates.
  assign top[1]     = |by4[14:13];
  assign by2[14:13] = by4[14:13] | (by4[12:11] & {2{!top[1]}});
  assign by2[12:2]  = (by4[12:2] | {11{!top[1]}}) & (by4[10:0] | {11{top[1] || rst}});

  assign top[0] = by2[14];
  assign normal = (by2[13:3] & {11{top[0]}}) | (by2[12:2] & {11{!top[0] && !rst}});

  // Only the three lowest bits of the number can fall below the first bit that is lost.
  assign sticky = common && (top[1] ? |held[1:0] || (top[0] && held[2]) : top[0] && held[0]);

  always @* begin
    carry = sign ? normal[3] || (normal[4] && !sticky) : normal[3] && (normal[4] || sticky);
    for (int i = 0; i < 10; i++) begin
      fraction[i] = normal[4+i] ^ carry;
      carry       = carry && normal[4+i];
    end
  end

  // The exponent is 14 + top + carry.
  assign nonzero = by2[14:13] != 2'd0;

  logic [2:0] upper;
  logic       lower;

  assign upper = top[3:1];
  assign lower = !(top[0] && carry);
  assign exponent = {|upper || !lower,
                     (upper ^ {lower && upper[1:0] == 2'd0, lower && !upper[0], lower})
                     & {3{nonzero}}, top[0] ^ carry};

  assign half    = {sign, exponent, fraction};
  assign inexact = sticky || normal[3] != sign;

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
