// Eight bits for a line, not twelve: who has it, who owns it, whether it is dirty, and whether its
// holder is alone. Registers the request, not the answer, and gates each line's clock. Slower.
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
  logic [1:0] op_q, core_q, line_q;
  logic [31:0] lines_q;
  logic [7:0]  found;
  logic [3:0]  chosen;
  logic [7:0] line_d;
  logic [3:0] present, present_d, me;
  logic [1:0] owner;
  logic       dirty, sole, dirty_d, sole_d, mine, owns, reading, writing, needs_data;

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
  assign dirty_d   = writing || dirty && !memory_write;
  assign sole_d    = writing || memory_read || sole && !needs_data;
  assign line_d    = {rst ? 4'd0 : present_d, writing ? core_q : owner, !rst && dirty_d, sole_d};

  assign state = writing || reading && owns && sole ? 3'd4
      : op_q[1] && !(op_q[0] && mine) ? 3'd0 : {1'b0, sole_d || reading && owns, !sole_d};

  always_ff @(posedge clk) out_valid <= !rst && in_valid;
  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic request_clk;
  assign request_clk = clk || !in_valid;
  always_ff @(posedge request_clk) begin
    op_q   <= op;
    core_q <= core;
    line_q <= line;
  end

  for (genvar i = 0; i < 4; i++) begin : store
    logic line_clk;
    assign line_clk = clk || !(rst || out_valid && chosen[i]);
    always_ff @(posedge line_clk) lines_q[8*i+:8] <= line_d;
  end
endmodule
