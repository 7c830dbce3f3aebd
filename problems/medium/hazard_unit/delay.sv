// Execute's register number is kept in both senses, so a bit of a comparison is one gate. Each
// comparison is finished in execute, and the stall cancels an instruction a cycle late. It takes
// more flops.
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
  logic [4:0] ex_rd_q, ex_rd_n_q, mem_rd_q, same1, same2;
  logic [3:0] near_n_q, far_n_q;
  logic [1:0] near, far;
  logic       ex_writes_n_q, ex_writes, ex_load_q, mem_writes_q, wb_writes_q, waited_q, stalled,
              writing, waiting;

  // Stored inverted, which saves gates.
  assign ex_writes = ~ex_writes_n_q;

  assign writing = !rst && valid && !flush && writes && rd != 5'd0;
  assign stalled = waited_q && (near_n_q[3:2] == 2'd0 || near_n_q[1:0] == 2'd0);
  assign waiting = valid && !flush && ex_load_q && !stalled;
  assign same1   = ~((ex_rd_q & ~rs1) | (ex_rd_n_q & rs1));
  assign same2   = ~((ex_rd_q & ~rs2) | (ex_rd_n_q & rs2));
  assign stall   = (&same1[4:2] && (&same1[1:0] && waiting))
                || (&same2[4:2] && (&same2[1:0] && waiting));

  assign near     = {near_n_q[3:2] == 2'd0, near_n_q[1:0] == 2'd0} & {2{mem_writes_q}};
  assign far      = {far_n_q[3:2] == 2'd0, far_n_q[1:0] == 2'd0} & {2{wb_writes_q}};
  assign forward1 = {far[0] && !near[0], near[0]};
  assign forward2 = {far[1] && !near[1], near[1]};

  always_ff @(posedge clk) begin
    ex_rd_q       <= rd;
    ex_rd_n_q     <= ~rd;
    ex_writes_n_q <= ~writing;
    ex_load_q     <= writing && is_load;
    waited_q      <= waiting;
    mem_rd_q      <= ex_rd_q;
    mem_writes_q  <= !rst && ex_writes && !stalled;
    wb_writes_q   <= mem_writes_q;
    near_n_q      <= ~{&same2[4:2], &same2[1:0], &same1[4:2], &same1[1:0]};
    far_n_q[1:0]  <= {mem_rd_q[4:2] != rs1[4:2], mem_rd_q[1:0] != rs1[1:0]};
    far_n_q[3:2]  <= {mem_rd_q[4:2] != rs2[4:2], mem_rd_q[1:0] != rs2[1:0]};
  end
endmodule
