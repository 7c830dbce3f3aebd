// Counts the differences with full adders, and keeps only the carries that tell "more than 8". A
// clock gate holds the lines, and the reset goes through the gates that invert the word.
module bus_invert (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic [15:0] lines,
  output logic        inverted
);
  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    add3 = {a && b || (a ^ b) && c, a ^ b ^ c};
  endfunction

  logic [15:0] differs;
  logic [6:0]  twos;
  logic [2:0]  fours;
  logic [4:0]  ones;
  logic [1:0]  pair;
  logic        odd, one, two, four, eight, invert, flip, keep;
  assign differs = data ^ lines;
  for (genvar i = 0; i < 5; i++)
    assign {twos[i], ones[i]} = add3(differs[3*i], differs[3*i+1], differs[3*i+2]);
  assign {twos[5], odd} = add3(ones[0], ones[1], ones[2]);
  assign {twos[6], one} = add3(ones[3], ones[4], odd);
  assign {fours[0], pair[0]} = add3(twos[0], twos[1], twos[2]);
  assign {fours[1], pair[1]} = add3(twos[3], twos[4], twos[5]);
  assign {fours[2], two} = add3(pair[0], pair[1], twos[6]);
  assign {eight, four} = add3(fours[0], fours[1], fours[2]);
  assign invert = eight && (four || two || one || differs[15]);
  assign flip   = invert && !rst;
  assign keep   = !invert && !rst;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk;
  assign word_clk = clk || !(in_valid || rst);
  always_ff @(posedge word_clk) {inverted, lines} <= {flip, data & {16{keep}} | ~data & {16{flip}}};
endmodule
