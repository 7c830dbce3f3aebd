// Halves the count of differences twice, with full adders, and rounds up rather than keep the low
// bits. A clock gate holds the lines, and the reset goes through the gates that invert the word.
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

  // Whether three or more are set.
  function automatic logic three(input logic a, b, c, d);
    three = (a && b || c && d) && (a || b) && (c || d);
  endfunction

  logic [15:0] differs;
  logic [5:0]  twos;
  logic [1:0]  fours;
  logic [4:0]  ones;
  logic [1:0]  pair;
  logic        odd, any_two, both_twos, any_four, both_fours, invert, flip, keep;
  assign differs = data ^ lines;
  for (genvar i = 0; i < 5; i++)
    assign {twos[i], ones[i]} = add3(differs[3*i], differs[3*i+1], differs[3*i+2]);
  assign {twos[5], odd} = add3(ones[0], ones[1], ones[2]);
  assign {fours[0], pair[0]} = add3(twos[0], twos[1], twos[2]);
  assign {fours[1], pair[1]} = add3(twos[3], twos[4], twos[5]);

  // Half of four bits, rounded up, is 1 if any is set and 2 if three are. So 9 ones or more make 5
  // twos or more, and those 3 fours or more.
  assign any_two    = ones[3] || ones[4] || odd || differs[15];
  assign both_twos  = three(ones[3], ones[4], odd, differs[15]);
  assign any_four   = any_two || pair[0] || pair[1];
  assign both_fours = (pair[0] && pair[1] && any_two) || (both_twos && (pair[0] || pair[1]));

  assign invert = (fours[0] && fours[1] && any_four) || (both_fours && (fours[0] || fours[1]));
  assign flip   = invert && !rst;
  assign keep   = !invert && !rst;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk;
  assign word_clk = clk || !(in_valid || rst);
  always_ff @(posedge word_clk) {inverted, lines} <= {flip, data & {16{keep}} | ~data & {16{flip}}};
endmodule
