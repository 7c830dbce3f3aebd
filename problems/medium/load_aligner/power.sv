// An aligned load leaves each byte of the result few lanes to come from, so each is a flat AND-OR
// of those, and nothing is shifted. The three sizes' signs are found apart and then merged.
module load_aligner (
  input  logic [63:0] data,
  input  logic [2:0]  offset,
  input  logic [2:0]  funct3,
  output logic [63:0] value,
  output logic        misaligned
);
  logic [7:0] tops, lane, low, second;
  logic [3:1] kept, fill;
  logic       byte_sign, half_sign, word_sign;

  assign kept = {&funct3[1:0], funct3[1], |funct3[1:0]};
  assign lane = 8'd1 << offset;

  for (genvar i = 0; i < 8; i++) begin : g_bit
    logic [7:0] column;

    for (genvar k = 0; k < 8; k++) begin : g_lane
      assign column[k] = data[8*k+i];
    end

    assign tops[i]   = data[8*i+7];
    assign low[i]    = |(column & lane);
    assign second[i] = |({column[7], column[5], column[3], column[1]}
                         & (4'(kept[1]) << offset[2:1]));
  end

  assign byte_sign = |(tops & lane);
  assign half_sign = |({tops[7], tops[5], tops[3], tops[1]} & (4'd1 << offset[2:1]));
  assign word_sign = offset[2] ? tops[7] : tops[3];

  assign fill[1] = funct3 == 3'd0 && byte_sign;
  assign fill[2] = fill[1] || (funct3 == 3'd1 && half_sign);
  assign fill[3] = fill[1] || ((funct3 == 3'd1 && half_sign) || (funct3 == 3'd2 && word_sign));

  assign value[7:0]   = low;
  assign value[15:8]  = second | {8{fill[1]}};
  assign value[31:16] = (data[31:16] & {16{kept[2] && !offset[2]}})
                      | (data[63:48] & {16{kept[2] && offset[2]}}) | {16{fill[2]}};
  assign value[63:32] = (data[63:32] & {32{kept[3]}}) | {32{fill[3]}};
  assign misaligned   = (offset & kept) != 3'd0;
endmodule
