// Compares in decode, a cycle early. Two slots take the register numbers in turn, so a number is
// clocked once and never moves, and the forwarding flops are clocked only for a match. That takes
// four clock gates.
module hazard_unit (
  input  logic       clk,
  input  logic       rst,
  input  logic       valid,
  input  logic       flush,
  input  logic [4:0] rs1,
  input  logic [4:0] rs2,
  input  logic [4:0] rd,
  input  logic       writes,
  input  logic       is_load,
  output logic       stall,
  output logic [1:0] forward1,
  output logic [1:0] forward2
);
  logic [4:0] rd0_q, rd1_q;
  logic [1:0] hit0, hit1, near, far, live_q;
  logic       turn_q, ex_load_q, writing, enters;

  // Slot `turn_q` is in memory, and is the next to be written. The other is in execute.
  assign hit0    = {rd0_q == rs2, rd0_q == rs1} & {2{live_q[0]}};
  assign hit1    = {rd1_q == rs2, rd1_q == rs1} & {2{live_q[1]}};
  assign near    = turn_q ? hit0 : hit1;
  assign far     = turn_q ? hit1 : hit0;
  assign stall   = valid && !flush && ex_load_q && near != 2'd0;
  assign writing = valid && !flush && writes;
  assign enters  = !rst && writing && !stall && rd != 5'd0;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic any_clk, rd0_clk, rd1_clk, forward_clk;

  assign any_clk     = clk || !(rst || writing || live_q != 2'd0);
  assign rd0_clk     = clk || !(writing && !turn_q);
  assign rd1_clk     = clk || !(writing && turn_q);
  assign forward_clk = clk || !(rst || (valid && |{hit0, hit1, forward1, forward2}));

  always_ff @(posedge rd0_clk) rd0_q <= rd;
  always_ff @(posedge rd1_clk) rd1_q <= rd;

  always_ff @(posedge any_clk) begin
    turn_q    <= !rst && !turn_q;
    ex_load_q <= is_load;
    live_q    <= rst ? 2'd0 : turn_q ? {enters, live_q[0]} : {live_q[1], enters};
  end

  always_ff @(posedge forward_clk) begin
    forward1 <= {far[0] && !near[0], near[0]} & {2{!rst}};
    forward2 <= {far[1] && !near[1], near[1]} & {2{!rst}};
  end
endmodule
