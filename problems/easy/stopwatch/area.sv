// A chain of OR gates clocks each digit, and the top bits of a decade only when its lowest falls,
// so little logic is left between flops. The enables must pass that chain in half a cycle.
module stopwatch (
  input  logic       clk,
  input  logic       rst,
  input  logic       tick,
  input  logic       start_stop,
  input  logic       clear,
  output logic       running,
  output logic [2:0] tens,
  output logic [3:0] ones,
  output logic [3:0] tenths
);
  logic zero;
  assign zero = rst || clear;

  always_ff @(posedge clk) running <= !rst && running != start_stop;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic tenths_clk, fifths_clk, ones_clk, twos_clk, tens_clk;

  assign tenths_clk = clk || !(zero || (tick && running));
  assign fifths_clk = tenths_clk || !(zero || tenths[0]);
  assign ones_clk   = fifths_clk || !(zero || tenths[3]);
  assign twos_clk   = ones_clk || !(zero || ones[0]);
  assign tens_clk   = twos_clk || !(zero || ones[3]);

  function automatic logic [2:0] next_of_five(input logic [2:0] n);
    next_of_five = {&n[1:0], ^n[1:0], !n[0] && !n[2]};
  endfunction

  logic [2:0] fifths_q, twos_q;
  logic       tenth_q, one_q;

  assign {ones, tenths} = {twos_q, one_q, fifths_q, tenth_q};

  always_ff @(posedge tenths_clk) tenth_q <= !(zero || tenth_q);
  always_ff @(posedge fifths_clk) fifths_q <= zero ? 3'd0 : next_of_five(fifths_q);
  always_ff @(posedge ones_clk) one_q <= !(zero || one_q);
  always_ff @(posedge twos_clk) twos_q <= zero ? 3'd0 : next_of_five(twos_q);

  logic [1:0] twenties_q;
  logic       ten_q, twenties_clk;

  assign twenties_clk = tens_clk || !(zero || ten_q);
  assign tens         = {twenties_q, ten_q};

  always_ff @(posedge tens_clk) ten_q <= !(zero || ten_q);
  always_ff @(posedge twenties_clk) twenties_q <= zero ? 2'd0 : {twenties_q[0], twenties_q == 2'd0};
endmodule
