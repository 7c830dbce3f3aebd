// No registers. It normalises the signed number as it is, and one chain then both negates and
// rounds. Each step of the shifter finds its own bit of the exponent. The path is long.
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
  logic [14:0] by8, by4, by2, normal;
  logic [9:0]  fraction;
  logic [3:0]  top;
  logic [4:0]  exponent;
  logic        sign, flip, carry, nonzero;

  // A step shifts if it would only drop copies of the sign. Each has a select for either way, and
  // they alternate between products and sums, which maps to the smallest gates.
  assign sign = number[15];

  assign top[3]    = sign ? !(&number[14:7]) : |number[14:7];
  assign by8[14:8] = (number[14:8] | {7{!top[3]}}) & (number[6:0] | {7{top[3] || rst}});
  assign by8[7:0]  = number[7:0] & {8{top[3]}};

  assign top[2]    = sign ? !(&by8[14:11]) : |by8[14:11];
  assign by4[14:4] = (by8[14:4] & {11{top[2]}}) | (by8[10:0] & {11{!top[2] && !rst}});
  assign by4[3:0]  = by8[3:0] & {4{top[2]}};

  assign top[1]    = sign ? !(&by4[14:13]) : |by4[14:13];
  assign by2[14:2] = (by4[14:2] | {13{!top[1]}}) & (by4[12:0] | {13{top[1] || rst}});
  assign by2[1:0]  = by4[1:0] & {2{top[1]}};

  assign top[0]       = by2[14] != sign;
  assign normal[14:1] = (by2[14:1] & {14{top[0]}}) | (by2[13:0] & {14{!top[0] && !rst}});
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
