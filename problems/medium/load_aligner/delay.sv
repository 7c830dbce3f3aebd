// The sign has the most to drive, so it has its own selector, which works while `funct3` is
// decoded. Each field of the result is one AND-OR behind it. That selector costs area.
module load_aligner (
  input  logic [63:0] data,
  input  logic [2:0]  offset,
  input  logic [2:0]  funct3,
  output logic [63:0] value,
  output logic        misaligned
);
  logic [15:0] half, upper;
  logic [7:0]  tops;
  logic [3:0]  at;
  logic [3:1]  kept, fill;
  logic        top_even, top_odd, top_word, narrow, even_sign;

  assign kept = {&funct3[1:0], funct3[1], |funct3[1:0]};

  for (genvar k = 0; k < 4; k++) assign at[k] = offset[2:1] == 2'(k);
  for (genvar k = 0; k < 8; k++) assign tops[k] = data[8*k+7];

  assign top_even = (tops[0] && !offset[1] || tops[2] && offset[1]) && !offset[2]
                 || (tops[4] && !offset[1] || tops[6] && offset[1]) && offset[2];
  assign top_odd  = (tops[1] && !offset[1] || tops[3] && offset[1]) && !offset[2]
                 || (tops[5] && !offset[1] || tops[7] && offset[1]) && offset[2];
  assign top_word = tops[3] && !offset[2] || tops[7] && offset[2];

  // An aligned load at an odd offset is a byte load.
  assign narrow    = !(funct3[2] || funct3[1]);
  assign even_sign = top_even && (narrow && !(funct3[0] || offset[0]));
  assign fill[1]   = even_sign || top_odd && (!funct3[2] && offset[0]);
  assign fill[2]   = even_sign || top_odd && (narrow && (funct3[0] || offset[0]));
  assign fill[3]   = fill[2] || top_word && (!(funct3[2] || funct3[0]) && funct3[1]);

  assign half  = ((data[15:0] & {16{at[0]}}) | (data[31:16] & {16{at[1]}}))
               | ((data[47:32] & {16{at[2]}}) | (data[63:48] & {16{at[3]}}));
  assign upper = (data[31:16] & {16{kept[2] && !offset[2]}})
               | (data[63:48] & {16{kept[2] && offset[2]}});

  assign value[7:0]   = (half[7:0] & {8{!offset[0]}})
                      | (half[15:8] & {8{offset[0] && !funct3[0]}});
  assign value[15:8]  = (half[15:8] & {8{kept[1]}}) | {8{fill[1]}};
  assign value[31:16] = upper | {16{fill[2]}};
  assign value[63:32] = (data[63:32] & {32{kept[3]}}) | {32{fill[3]}};
  assign misaligned   = (offset & kept) != 3'd0;
endmodule
