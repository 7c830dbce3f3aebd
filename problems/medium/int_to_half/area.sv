// No registers. It normalises the ones' complement, so one increment both negates and rounds. Each
// step of the shifter finds its own bit of the exponent. The path is long.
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
  logic [14:0] digits, by8, by4;
  logic [14:2] by2;
  logic [13:3] normal;
  logic [9:0]  fraction;
  logic [3:0]  top;
  logic [4:0]  exponent;
  logic        sign, sticky, carry, nonzero;

  assign sign   = number[15];
  assign digits = number[14:0] ^ {15{sign}};

  // A step shifts if it would only drop zeros, and brings in copies of the sign. A select for
  // either way, which `rst` keeps apart, maps to the smallest gates.
  assign top[3]    = |digits[14:7];
  assign by8[14:8] = digits[14:8] | (digits[6:0] & {7{!top[3]}});
  assign by8[7:0]  = (digits[7:0] & {8{top[3]}}) | {8{sign && !top[3]}};

  assign top[2]     = |by8[14:11];
  assign by4[14:11] = by8[14:11] | (by8[10:7] & {4{!top[2]}});
  assign by4[10:4]  = (by8[10:4] & {7{top[2]}}) | (by8[6:0] & {7{!top[2] && !rst}});
  assign by4[3:0]   = (by8[3:0] & {4{top[2]}}) | {4{sign && !top[2]}};

  assign top[1]     = |by4[14:13];
  assign by2[14:13] = by4[14:13] | (by4[12:11] & {2{!top[1]}});
  assign by2[12:2]  = (by4[12:2] | {11{!top[1]}}) & (by4[10:0] | {11{top[1] || rst}});

  assign top[0] = by2[14];
  assign normal = (by2[13:3] & {11{top[0]}}) | (by2[12:2] & {11{!top[0] && !rst}});

  // Only the three lowest bits of the number can fall below the first bit that is lost.
  assign sticky = &top[3:2]
      && (top[1] ? |number[1:0] || (top[0] && number[2]) : top[0] && number[0]);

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
