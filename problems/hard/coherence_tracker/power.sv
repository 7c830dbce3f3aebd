// Eight bits for a line: who has it, who owns it, whether it is dirty, and whether its holder is
// alone. Each part is clocked only by a request that may change it. The gates have half a cycle.
module coherence_tracker (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [1:0] op,
  input  logic [1:0] core,
  input  logic [1:0] line,
  output logic       out_valid,
  output logic [2:0] state,
  output logic [3:0] supplier,
  output logic [3:0] invalidate,
  output logic       memory_read,
  output logic       memory_write
);
  logic [1:0]  op_q, core_q, line_q;
  logic [31:0] lines_q;
  logic [7:0]  found;
  logic [3:0]  chosen;
  logic [3:0]  present, present_d, me;
  logic [1:0]  owner;
  logic        dirty, sole, sole_d, mine, owns, reading, writing, needs_data;

  assign chosen = 4'd1 << line_q;
  always @* begin
    found = '1;
    for (int i = 0; i < 4; i++) found &= lines_q[8*i+:8] | {8{!chosen[i]}};
  end
  assign {present, owner, dirty, sole} = found;
  assign me         = 4'd1 << core_q;
  assign mine       = |(present & me);
  assign owns       = dirty && owner == core_q;
  assign reading    = op_q == 2'd0;
  assign writing    = op_q == 2'd1;
  assign needs_data = !op_q[1] && !mine;

  assign supplier     = !needs_data ? '0 : dirty ? 4'd1 << owner
      : present & ~{|present[2:0], |present[1:0], present[0], 1'b0};
  assign invalidate   = {4{writing}} & present & ~me;
  assign memory_read  = needs_data && present == '0;
  assign memory_write = op_q[1] && (op_q[0] ? dirty : owns);

  assign present_d = me & {4{!op_q[1] || op_q[0] && mine}} | present & ~me & {4{!writing}};
  assign sole_d    = writing || memory_read || sole && !needs_data;

  assign state = writing || reading && owns && sole ? 3'd4
      : op_q[1] && !(op_q[0] && mine) ? 3'd0 : {1'b0, sole_d || reading && owns, !sole_d};

  // The enables change only while the clock is high, so they need no latches.
  logic valid_clk, request_clk;
  assign valid_clk   = !clk && (rst || in_valid != out_valid);
  assign request_clk = !clk && in_valid;

  always_ff @(negedge valid_clk) out_valid <= !rst && in_valid;
  always_ff @(negedge request_clk) begin
    op_q   <= op;
    core_q <= core;
    line_q <= line;
  end

  // The owner matters only while the line is dirty, so it can share that bit's clock.
  logic changes, store_clk;
  assign changes   = op_q[1] ? (op_q[0] ? dirty : mine) : op_q[0] || !mine;
  assign store_clk = !clk && (rst || out_valid && changes);

  for (genvar i = 0; i < 4; i++) begin : store
    logic [3:0] present_q;
    logic [1:0] owner_q;
    logic       dirty_q, sole_q, line_clk, owner_clk;

    assign line_clk        = store_clk && (rst || chosen[i]);
    assign owner_clk       = line_clk && (rst || writing || memory_write);
    assign lines_q[8*i+:8] = {present_q, owner_q, dirty_q, sole_q};

    always_ff @(negedge owner_clk) {owner_q, dirty_q} <= {core_q, writing && !rst};
    always_ff @(negedge line_clk) begin
      present_q <= rst ? 4'd0 : present_d;
      sole_q    <= sole_d;
    end
  end
endmodule
