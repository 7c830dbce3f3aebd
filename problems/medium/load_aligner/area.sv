// Halves the data three times, as an aligned load allows, and takes the sign from the end of that
// chain. Each way of a selector has its own select, which maps to the smallest gates. The sign
// comes late.
module load_aligner (
  input  logic [63:0] data,
  input  logic [2:0]  offset,
  input  logic [2:0]  funct3,
  output logic [63:0] value,
  output logic        misaligned
);
  logic [31:0] word;
  logic [15:0] half;
  logic [7:0]  low;
  logic [3:1]  kept;
  logic        sign;

  assign kept = {&funct3[1:0], funct3[1], |funct3[1:0]};

  assign word = (data[31:0] | {32{offset[2]}}) & (data[63:32] | {32{!offset[2] || kept[3]}});
  assign half = (word[15:0] & {16{!offset[1]}}) | (word[31:16] & {16{offset[1] && !kept[2]}});
  assign low  = offset[0] ? half[15:8] : half[7:0];

  assign sign = !funct3[2] && (funct3[1] ? word[31] : funct3[0] ? half[15] : low[7]);

  assign value[7:0]   = low;
  assign value[15:8]  = (half[15:8] & {8{kept[1]}}) | {8{!kept[1] && sign}};
  assign value[31:16] = (word[31:16] | {16{!kept[2]}}) & {16{kept[2] || sign}};
  assign value[63:32] = (data[63:32] | {32{!kept[3]}}) & {32{kept[3] || sign}};
  assign misaligned   = (offset & kept) != 3'd0;
endmodule
