// Folds the word onto its first non-empty nibble, and encodes that alone. Most words end in the
// lowest, so changes in the others stop at the first gate. The encoder has to wait for the choice.
module trailing_zeros (
  input  logic [31:0] word,
  output logic [5:0]  count
);
  logic [7:0] any, first;
  logic [3:0] nibble;
  logic [31:0] kept;
  assign first[0] = 1'b1;
  for (genvar i = 0; i < 8; i++) begin : g_nibble
    assign kept[4*i+:4] = word[4*i+:4] & {4{first[i]}};
    assign any[i] = |kept[4*i+:4];
    if (i < 7) assign first[i+1] = first[i] && word[4*i+:4] == 4'd0;
  end
  always @* begin
    nibble = 4'd0;
    for (int i = 7; i >= 0; i--) nibble |= kept[4*i+:4];
  end
  assign count[5] = first[7] && !any[7];
  assign count[4] = first[4] && !count[5];
  assign count[3] = first[2] && !first[4] || first[6] && !count[5];
  assign count[2] = any[1] || any[3] || any[5] || any[7];
  assign count[1] = nibble[1:0] == 2'd0 && !count[5];
  assign count[0] = !nibble[0] && (nibble[1] || !nibble[2] && !count[5]);
endmodule
