// A chain of OR gates clocks each flop hardly more often than it changes, so little logic is left
// between flops. It takes nine gates, and the enables must pass the chain in half a cycle.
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

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic button_clk, tenths_clk, fifths_clk, ones_clk, twos_clk, tens_clk;

  assign button_clk = clk || !(rst || start_stop);
  assign tenths_clk = clk || !(zero || (tick && running));
  assign fifths_clk = tenths_clk || !(zero || tenths[0]);
  assign ones_clk   = fifths_clk || !(zero || tenths[3]);
  assign twos_clk   = ones_clk || !(zero || ones[0]);
  assign tens_clk   = twos_clk || !(zero || ones[3]);

  // The two top bits of a decade stay as they are when it leaves 1 or 5.
  logic fifths_top_clk, twos_top_clk;

  assign fifths_top_clk = fifths_clk || !(zero || tenths[1] || tenths[3]);
  assign twos_top_clk   = twos_clk || !(zero || ones[1] || ones[3]);

  function automatic logic [1:0] next_of_three(input logic [1:0] n);
    next_of_three = {n[0], n == 2'd0};
  endfunction

  logic [1:0] fifths_top_q, twos_top_q;
  logic       tenth_q, fifth_q, one_q, two_q;

  assign {ones, tenths} = {twos_top_q, two_q, one_q, fifths_top_q, fifth_q, tenth_q};

  always_ff @(posedge button_clk) running <= !(rst || running);
  always_ff @(posedge tenths_clk) tenth_q <= !(zero || tenth_q);
  always_ff @(posedge fifths_clk) fifth_q <= !(zero || fifth_q || tenths[3]);
  always_ff @(posedge fifths_top_clk) fifths_top_q <= zero ? 2'd0 : next_of_three(fifths_top_q);
  always_ff @(posedge ones_clk) one_q <= !(zero || one_q);
  always_ff @(posedge twos_clk) two_q <= !(zero || two_q || ones[3]);
  always_ff @(posedge twos_top_clk) twos_top_q <= zero ? 2'd0 : next_of_three(twos_top_q);

  logic [1:0] twenties_q;
  logic       ten_q, twenties_clk;

  assign twenties_clk = tens_clk || !(zero || ten_q);
  assign tens         = {twenties_q, ten_q};

  always_ff @(posedge tens_clk) ten_q <= !(zero || ten_q);
  always_ff @(posedge twenties_clk) twenties_q <= zero ? 2'd0 : {twenties_q[0], twenties_q == 2'd0};
endmodule
