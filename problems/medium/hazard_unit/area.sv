// Compares in decode, and uses each comparator twice: a latch shows memory's register number while
// the clock is high, and execute's while it is low. Each comparison has only half a cycle.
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
  logic [4:0] ex_rd_q, rd_l;
  logic [1:0] hit, far_l;
  logic       ex_writes_q, ex_load_q, writes_l, loaded;

  always_latch if (!clk) {writes_l, rd_l} <= {ex_writes_q && !rst, ex_rd_q};
  assign hit = {&{writes_l, rd_l ~^ rs2}, &{writes_l, rd_l ~^ rs1}};
  always_latch if (clk) far_l <= hit;

  assign loaded = ex_load_q && hit != 2'd0;
  assign stall  = valid && !flush && loaded;

  always_ff @(posedge clk) begin
    ex_rd_q     <= rd;
    ex_load_q   <= is_load;
    ex_writes_q <= !rst && valid && !flush && !loaded && writes && rd != 5'd0;
    forward1    <= {far_l[0] && !hit[0], hit[0]};
    forward2    <= {far_l[1] && !hit[1], hit[1]};
  end
endmodule
