// No registers. The parities of the three bytes stand in for the top of the syndrome, and need no
// decoding. Bits are mended by row and column, with no regard for words that can't be mended.
module secded_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [21:0] code,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] data,
  output logic        corrected,
  output logic        uncorrectable
);
  logic [15:0] given, flip;
  logic [10:0] odds, evens, pairs;
  logic [5:0]  row;
  logic [4:0]  odd_pairs, nibbles;
  logic [3:0]  column;
  logic [2:0]  bytes, place;
  logic        lower, none, beyond;

  for (genvar i = 0; i < 11; i++) assign {odds[i], evens[i]} = code[2*i+:2];
  assign pairs     = odds ^ evens;
  assign odd_pairs = {pairs[9], pairs[7], pairs[5], pairs[3], pairs[1]};
  assign nibbles   = odd_pairs ^ {pairs[8], pairs[6], pairs[4], pairs[2], pairs[0]};

  // Each byte of a valid word is even, so an odd one holds the wrong bit, and `place` says where.
  assign bytes = {nibbles[4] ^ pairs[10], nibbles[2] ^ nibbles[3], nibbles[0] ^ nibbles[1]};
  assign place = {nibbles[1] ^ nibbles[3] ^ pairs[10], ^odd_pairs, ^odds};

  for (genvar i = 0; i < 4; i++) assign column[i] = place[1:0] == 2'(i);
  for (genvar i = 0; i < 3; i++) assign row[2*i+:2] = {2{bytes[i]}} & {place[2], !place[2]};

  assign given = {code[21:17], code[15:9], code[7:5], code[3]};
  assign flip  = {{2{row[5]}} & column[1:0], {3{row[4]}} & column[3:1], {4{row[3]}} & column,
                  {3{row[2]}} & column[3:1], {3{row[1]}} & column[3:1], row[0] & column[3]};
  assign data  = given ^ flip;

  assign lower  = bytes[0] | bytes[1];
  assign none   = !(lower | bytes[2]);
  assign beyond = (bytes[0] & bytes[1]) | (bytes[2] & (lower | (place[2] & place[1])));

  assign corrected     = !(none | beyond);
  assign uncorrectable = beyond | (none & (place[2] | !column[0]));
  assign out_valid     = in_valid;
  assign in_ready      = out_ready;
endmodule
