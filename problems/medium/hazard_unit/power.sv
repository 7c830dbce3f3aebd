// Compares in decode, and uses each comparator twice: a latch shows memory's register number while
// the clock is high, and execute's while it is low. Four gates stop the clocks that have no work.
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
  logic [1:0] hit, far_l, near, far;
  logic       ex_writes_q, ex_load_q, mem_writes_q, writing;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic any_clk, rd_clk, move_clk, forward_clk;
  assign writing  = valid && !flush && writes;
  assign any_clk  = clk || !(rst || valid || ex_writes_q || mem_writes_q);
  assign rd_clk   = any_clk || !writing;
  assign move_clk = any_clk || !ex_writes_q;

  always_latch if (!move_clk) rd_l <= ex_rd_q;
  assign hit = {rd_l == rs2, rd_l == rs1};
  always_latch if (any_clk) far_l <= hit;

  assign near = hit & {2{ex_writes_q}};
  assign far  = far_l & {2{mem_writes_q}};

  assign stall = valid && !flush && ex_load_q && near != 2'd0;

  always_ff @(posedge rd_clk) {ex_rd_q, ex_load_q} <= {rd, is_load};
  always_ff @(posedge any_clk) begin
    ex_writes_q  <= !rst && writing && !stall && rd != 5'd0;
    mem_writes_q <= !rst && ex_writes_q;
  end

  // `near` settles while the clock is low, so this gate needs a latch.
  logic forward_en_l;
  always_latch if (!clk) forward_en_l = rst || (valid && |{near, far, forward1, forward2});
  assign forward_clk = clk & forward_en_l;
  always_ff @(posedge forward_clk) begin
    forward1 <= {far[0] && !near[0], near[0]};
    forward2 <= {far[1] && !near[1], near[1]};
  end
endmodule
