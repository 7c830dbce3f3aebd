// No registers. The word is folded in pairs, five times, and each fold gives a bit of the
// syndrome. Bits are mended by row and column, with no regard for syndromes that can't be mended.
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
  logic [21:0] folded, mended;
  logic [5:0]  row;
  logic [4:0]  syndrome;
  logic [3:0]  column;
  logic        odd;

  always @* begin
    folded = code;
    for (int k = 0; k < 5; k++) begin
      syndrome[k] = ^(folded & {11{2'b10}});
      for (int i = 0; i < 11; i++) folded[i] = folded[2*i] ^ folded[2*i+1];
      folded[21:11] = '0;
    end
    odd = folded[0];
  end

  assign column = 4'd1 << syndrome[1:0];
  assign row[1:0] = {2{syndrome[4:3] == 2'd0}} & {syndrome[2], !syndrome[2]};
  assign row[5:2] = {{2{syndrome[4]}}, {2{syndrome[3]}}} & {2{syndrome[2], !syndrome[2]}};
  for (genvar i = 0; i < 22; i++)
    assign mended[i] = code[i] ^ (row[i/4] && column[i%4]);

  assign data = {mended[21:17], mended[15:9], mended[7:5], mended[3]};
  assign corrected = odd && !(syndrome[4] && (syndrome[3] || &syndrome[2:1]));
  assign uncorrectable = !corrected && !(row[0] && column[0]);
  assign out_valid = in_valid;
  assign in_ready = out_ready;
endmodule
