// The value is clocked only when a run opens, and each low bit of the count gates the clock of the
// next. The comparator sees only valid bytes. The comparison lies before the clock gates, and has
// half a cycle.
module run_length_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       valid,
  input  logic [7:0] data,
  input  logic       flush,
  output logic       run_valid,
  output logic [7:0] run_value,
  output logic [3:0] run_repeats
);
  logic [7:0] isolated;
  logic [1:0] high_q;
  logic       ones_q, twos_q, open_q, active, continues;

  assign active      = rst || valid || flush;
  assign isolated    = data & {8{valid}};
  assign continues   = open_q && !rst && !flush && isolated == run_value;
  assign run_repeats = {high_q, twos_q, ones_q};
  assign run_valid   = open_q && active && (!continues || &run_repeats);

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic ones_clk, twos_clk, high_clk, value_clk;

  assign ones_clk  = clk || !active;
  assign twos_clk  = ones_clk || (continues && !ones_q);
  assign high_clk  = twos_clk || (continues ? !twos_q : high_q == 2'd0 && !rst);
  assign value_clk = ones_clk || continues;

  always_ff @(posedge ones_clk) ones_q <= continues && !ones_q;
  always_ff @(posedge twos_clk) twos_q <= continues && !twos_q;
  always_ff @(posedge high_clk) high_q <= continues ? {^high_q, !high_q[0]} : 2'd0;
  always_ff @(posedge value_clk) {open_q, run_value} <= {valid && !rst, isolated};
endmodule
