// Each field changes in place, under a few lines that are decoded from the inputs alone: a bit is
// kept unless it is overwritten. A clock gate replaces the mode's hold logic.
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
  logic [4:0] kept;
  logic       sets, clears, writes, set_mode, keep_mode;
  assign mode_operand = address[0] ? operand[7:5] : operand[2:0];
  assign sets      = address[0] && op[1] != op[0];
  assign clears    = address[0] && op[0];
  assign writes    = address[0] && op == 2'd1;
  assign set_mode  = !rst && !(&op);
  assign keep_mode = !rst && op[1];

  logic mode_en_l, mode_clk;
  always_latch if (!clk) mode_en_l = rst || address[1] && op != 2'd0;
  assign mode_clk = clk & mode_en_l;

  logic [2:0] mode_q;
  always_ff @(posedge mode_clk)
    mode_q <= mode_operand & {3{set_mode}} | ~mode_operand & mode_q & {3{keep_mode}};

  logic [4:0] flags_q;
  always_ff @(posedge clk) flags_q <= rst ? 5'd0 : raised | operand[4:0] & {5{sets}} | kept;
  assign kept = flags_q & ~(operand[4:0] & {5{clears}} | {5{writes}});

  assign read_data[7:5] = mode_q & {3{address[0] == address[1]}};
  assign read_data[4:3] = flags_q[4:3] & {2{address[0]}};
  assign read_data[2:0] = address[0] ? flags_q[2:0] : mode_q;
endmodule
