// Bit k of the count says whether the first non-empty group of 2^k bits has an odd index: one
// AND-OR chain over the groups' flags. Each chain is a gate a group, but as long as it is wide.
module trailing_zeros (
  input  logic [31:0] word,
  output logic [5:0]  count
);
  logic [15:0] pair;
  logic [7:0]  nibble;
  logic [3:0]  octet;
  logic [1:0]  half;
  for (genvar i = 0; i < 16; i++) assign pair[i] = |word[2*i+:2];
  for (genvar i = 0; i < 8; i++) assign nibble[i] = |word[4*i+:4];
  for (genvar i = 0; i < 4; i++) assign octet[i] = |nibble[2*i+:2];
  assign half = {|octet[3:2], |octet[1:0]};

  always @* begin
    count = {half == 2'd0, half[1] && !half[0], 4'd0};
    for (int i = 30; i >= 0; i -= 2) count[0] = !word[i] && (word[i+1] || count[0]);
    for (int i = 14; i >= 0; i -= 2) count[1] = !pair[i] && (nibble[i/2] || count[1]);
    for (int i = 6; i >= 0; i -= 2) count[2] = !nibble[i] && (octet[i/2] || count[2]);
    count[3] = !octet[0] && (octet[1] || !octet[2] && octet[3]);
  end
endmodule
