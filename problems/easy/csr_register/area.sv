// Each field changes in place, under a few lines that are decoded from the inputs alone, and is
// stored inverted to suit the smallest gates. A clock gate replaces the mode's hold logic.
module csr_register (
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] address,
  input  logic [1:0] op,
  input  logic [7:0] operand,
  input  logic [4:0] raised,
  output logic [7:0] read_data
);
  logic [4:0] flags_n_q, left;
  logic [2:0] mode_n_q, mode_operand;
  logic       whole, shows_flags, acts, gives_one, drops;

  // The selectors are free during a reset. Each way then has its own select, for smaller gates.
  assign whole       = &address;
  assign shows_flags = address[0] || rst;

  assign read_data[7:5] = ~mode_n_q & {3{whole}};
  assign read_data[4:3] = ~flags_n_q[4:3] & {2{shows_flags}};
  assign read_data[2:0] = (~flags_n_q[2:0] & {3{shows_flags}}) | (~mode_n_q & {3{!address[0]}});

  // What a 1 in the operand leaves in a bit, and whether a 0 clears it.
  assign acts      = op != 2'd0;
  assign gives_one = !rst && !(&op);
  assign drops     = rst || !op[1];

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic mode_clk;

  assign mode_clk     = clk || !(rst || (address[1] && acts));
  assign mode_operand = (operand[2:0] | {3{address[0]}}) & (operand[7:5] | {3{!shows_flags}});

  always_ff @(posedge mode_clk)
    mode_n_q <= ~((~mode_operand | {3{gives_one}}) & (mode_operand | ~(mode_n_q | {3{drops}})));

  logic clears, sets, keeps;

  assign clears = address[0] && op[0];
  assign sets   = address[0] && acts && gives_one;
  assign keeps  = !(rst || (clears && drops));
  assign left   = ~((operand[4:0] & {5{clears}}) | flags_n_q);

  always_ff @(posedge clk)
    flags_n_q <= ~((left & {5{keeps}}) | (operand[4:0] & {5{sets}}) | (raised & {5{!rst}}));
endmodule
