// Each field has a clock that runs only when it may change. The operand and the operation are held
// at zero unless a field is selected, and so is the read port. That takes more gates.
module csr_register (
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] address,
  input  logic [1:0] op,
  input  logic [7:0] operand,
  input  logic [4:0] raised,
  output logic [7:0] read_data
);
  logic [2:0] mode_operand;
  logic [4:0] flags_operand;
  logic       mode_only, whole, acts, clears, writes, to_flags, to_mode;
  assign mode_only = address == 2'd2;
  assign whole     = address == 2'd3;
  assign acts      = op != 2'd0;
  assign to_flags  = address[0] && acts;
  assign to_mode   = address[1] && acts;
  assign clears    = &op;
  assign writes    = (to_flags || to_mode) && !op[1];
  assign mode_operand  = operand[7:5] & {3{whole}} | operand[2:0] & {3{mode_only}};
  assign flags_operand = operand[4:0] & {5{address[0] && acts && !rst}};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic mode_clk;
  assign mode_clk = clk || !(rst || to_mode);

  logic [2:0] mode_q;
  always_ff @(posedge mode_clk)
    mode_q <= rst ? 3'd0 : mode_operand & {3{!clears}} | ~mode_operand & mode_q & {3{!writes}};

  logic [4:0] changed;
  logic flags_clk;
  assign flags_clk = clk || !(rst || to_flags || (raised & ~flags_q) != 5'd0);

  logic [4:0] flags_q, flags_n_q;
  always_ff @(posedge flags_clk) flags_n_q <= ~(rst ? 5'd0 : raised | changed);
  assign flags_q = ~flags_n_q;
  assign changed = flags_operand & {5{!clears}}
      | ~flags_operand & flags_q & {5{!(writes && to_flags)}};

  assign read_data[7:5] = mode_q & {3{whole}};
  assign read_data[4:3] = flags_q[4:3] & {2{!mode_only}};
  assign read_data[2:0] = flags_q[2:0] & {3{address[0]}} | mode_q & {3{mode_only}};
endmodule
