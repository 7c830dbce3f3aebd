// Compares in decode, a cycle early, so the stall shares its comparators and no source or
// write-back register number is kept. The comparisons then lie on the inputs' paths.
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
  logic [4:0] ex_rd_q, mem_rd_q;
  logic [1:0] near, far;
  logic       ex_writes_n_q, ex_writes, ex_load_q, mem_writes_q, loaded;

  // Stored inverted, which saves gates.
  assign ex_writes = ~ex_writes_n_q;

  assign near   = {ex_rd_q == rs2, ex_rd_q == rs1} & {2{ex_writes}};
  assign far    = {&{mem_writes_q, mem_rd_q ~^ rs2}, &{mem_writes_q, mem_rd_q ~^ rs1}};
  assign loaded = ex_load_q && near != 2'd0;
  assign stall  = valid && !flush && loaded;

  always_ff @(posedge clk) begin
    ex_rd_q      <= rd;
    ex_load_q    <= is_load;
    mem_rd_q     <= ex_rd_q;
    ex_writes_n_q <= !(!rst && valid && !flush && !loaded && writes && rd != 5'd0);
    mem_writes_q <= !rst && ex_writes;
    forward1     <= {far[0] && !near[0], near[0]};
    forward2     <= {far[1] && !near[1], near[1]};
  end
endmodule
