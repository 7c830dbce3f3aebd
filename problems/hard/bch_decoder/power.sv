// Majority logic: a bit is wrong if three of its four parity checks fail, and the word is beyond
// repair if three checks five apart all do. The input rests between words, and the clock stops.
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

  logic [14:0] checks, held;

  assign held = word | {15{!in_valid}};
  logic [6:0]  first, second, third, fourth, wrong;
  logic [4:0]  low, middle, high;
  logic        hopeless, several, some;

  assign checks = (held ^ turn(held, 1)) ^ (turn(held, 3) ^ turn(held, 7));

  assign {first, second, third, fourth} = {checks[14:8], checks[13:7], checks[11:5], checks[7:1]};
  assign wrong = (first & second & (third | fourth)) | (third & fourth & (first | second));

  // One error fails one check in four of the five trios. Two errors fail two in at least two trios.
  assign {high, middle, low} = checks;
  assign hopeless            = |(low & middle & high);
  assign several             = |(4'((low & middle) | (high & (low | middle))));
  assign some                = |(2'(low | middle | high));

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk, valid_clk;

  assign word_clk  = clk || !in_valid;
  assign valid_clk = clk || !(rst || in_valid != out_valid);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  always_ff @(posedge word_clk) begin
    data   <= held[14:8] ^ (wrong & {7{!hopeless}});
    errors <= {hopeless || several, hopeless || (some && !several)};
  end
endmodule
