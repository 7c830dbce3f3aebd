// Majority logic: a bit is wrong if three of its four parity checks fail, so there is no field
// arithmetic. The word is beyond repair just when three checks that are five apart all fail.
module bch_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [14:0] word,
  output logic        out_valid,
  output logic [6:0]  data,
  output logic [1:0]  errors
);
  // Every codeword passes these 15 checks. Four of them see each bit, and share no other bit.
  function automatic logic [14:0] turn(input logic [14:0] bits, input int places);
    turn = 15'({bits, bits} >> places);
  endfunction

  logic [14:0] checks;
  logic [6:0]  first, second, third, fourth, wrong;
  logic [4:0]  low, middle, high;
  logic        hopeless, several, some;

  assign checks = (word ^ turn(word, 1)) ^ (turn(word, 3) ^ turn(word, 7));

  assign {first, second, third, fourth} = {checks[14:8], checks[13:7], checks[11:5], checks[7:1]};
  assign wrong = (first & second & (third | fourth)) | (third & fourth & (first | second));

  // One error fails one check in four of the five trios. Two errors fail two in at least two trios.
  assign {high, middle, low} = checks;
  assign hopeless            = |(low & middle & high);
  assign several             = |(4'((low & middle) | (high & (low | middle))));
  assign some                = |(2'(low | middle | high));

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    data      <= word[14:8] ^ (wrong & {7{!hopeless}});
    errors    <= {hopeless || several, hopeless || (some && !several)};
  end
endmodule
