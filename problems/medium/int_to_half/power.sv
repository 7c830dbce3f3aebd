// No registers. One chain both negates and rounds, and the long shifts see only the numbers that
// need them. The input is held at zero between offers. The path is long.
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
  logic [14:0] coarse, by4, by2, normal;
  logic [9:0]  fraction;
  logic [3:0]  top;
  logic [4:0]  exponent;
  logic        sign, flip, carry, nonzero;

  // A step shifts if it would only drop copies of the sign.
  logic [15:0] held;
  logic [10:0] little;
  logic        common;

  assign held   = number & {16{in_valid}};
  assign sign   = held[15];
  assign common = sign ? !(&held[14:11]) : |held[14:11] || !in_valid;
  assign little = held[10:0] & {11{!common}};

  assign top[3] = common || (sign ? !(&little[10:7]) : |little[10:7]);
  assign top[2] = common || (!top[3] && (sign ? !(&little[6:3]) : |little[6:3]));
  assign coarse = top[3] ? {little, 4'd0} : top[2] ? {little[6:0], 8'd0} : {little[2:0], 12'd0};
  assign by4    = (held[14:0] & {15{common}}) | coarse;

  assign top[1]    = sign ? !(&by4[14:13]) : |by4[14:13];
  assign by2[14:2] = (by4[14:2] | {13{!top[1]}}) & (by4[12:0] | {13{top[1]}});
  assign by2[1:0]  = by4[1:0] & {2{top[1]}};

  assign top[0]       = by2[14] != sign;
  assign normal[14:1] = (by2[14:1] & {14{top[0]}}) | (by2[13:0] & {14{!top[0]}});
  assign normal[0]    = by2[0] && top[0];

  // Rounding up flips a positive fraction as far as its first 0. Rounding down leaves a negative
  // one alone as far as its first 1, and flips the rest.
  always @* begin
    flip = normal[3] && (normal[4] || |normal[2:0]);
    for (int i = 0; i < 10; i++) begin
      fraction[i] = normal[4+i] ^ flip;
      flip        = (flip && normal[4+i]) || (sign && (flip || normal[4+i]));
    end
  end

  // The exponent is 14 + top + carry.
  assign carry   = flip != sign;
  assign nonzero = sign || normal[14];

  logic [2:0] upper;
  logic       lower;

  assign upper = top[3:1];
  assign lower = !(top[0] && carry);
  assign exponent = {|upper || !lower,
                     (upper ^ {lower && upper[1:0] == 2'd0, lower && !upper[0], lower})
                     & {3{nonzero}}, top[0] ^ carry};

  assign half    = {sign, exponent, fraction};
  assign inexact = |normal[3:0];

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
