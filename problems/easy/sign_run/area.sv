// A binary search that keeps only the half in which the run ends, so no bit needs an XOR with the
// sign until the last. The five steps follow each other.
module sign_run (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  input  logic signed [31:0] value,
  output logic               out_valid,
  output logic [4:0]         count
);
  logic [14:0] half;
  logic [6:0]  quarter;
  logic [2:0]  eighth;
  logic [4:0]  run;
  logic        sign;

  // Each step has a select for either way. They take turns to be products of sums and sums of
  // products, which maps to the smallest gates.
  assign sign    = value[31];
  assign run[4]  = sign ? &value[30:15] : value[30:15] == 16'd0;
  assign half    = (value[30:16] | {15{run[4]}}) & (value[14:0] | {15{!(run[4] && in_valid)}});
  assign run[3]  = sign ? &half[14:7] : half[14:7] == 8'd0;
  assign quarter = (half[14:8] & {7{!run[3] && in_valid}}) | (half[6:0] & {7{run[3]}});
  assign run[2]  = sign ? &quarter[6:3] : quarter[6:3] == 4'd0;
  assign eighth  = (quarter[6:4] | {3{run[2]}}) & (quarter[2:0] | {3{!(run[2] && in_valid)}});
  assign run[1]  = eighth[2:1] == {2{sign}};
  assign run[0]  = (run[1] ? eighth[0] : eighth[2]) == sign;

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    count     <= run;
  end
endmodule
