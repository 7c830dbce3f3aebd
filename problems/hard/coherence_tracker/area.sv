// Seven latches for a line, not twelve flops: who has it, and a code for its state or its owner.
// The line is read while the clock is high, and written back while it is low. Slower.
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
  logic [27:0] lines_l;
  logic [6:0]  found, found_l, line_d;
  logic [3:0]  chosen, present, present_d, me;
  logic [1:0]  tag, tag_d;
  logic        owned, owned_d, modified, mine, owns, writing, needs_data, stays;

  always_ff @(posedge clk) begin
    out_valid <= !rst && in_valid;
    op_q      <= op;
    core_q    <= core;
    line_q    <= line;
  end

  assign chosen = 4'd1 << line_q;
  always @* begin
    found = '1;
    for (int i = 0; i < 4; i++) found &= lines_l[7*i+:7] | {7{!chosen[i]}};
  end
  always_latch if (clk) found_l = found;

  // If a core is in O, `tag` is its number. Otherwise it is 00 for S, 10 for E and 11 for M.
  assign {present, owned, tag} = found_l;

  assign me         = 4'd1 << core_q;
  assign mine       = |(present & me);
  assign modified   = !owned && tag[0];
  assign owns       = owned && tag == core_q;
  assign writing    = op_q == 2'd1;
  assign needs_data = !op_q[1] && !mine;
  assign stays      = !op_q[1] || op_q[0] && mine;

  assign supplier     = !needs_data ? '0 : owned ? 4'd1 << tag
      : present & ~{|present[2:0], |present[1:0], present[0], 1'b0};
  assign invalidate   = {4{writing}} & present & ~me;
  assign memory_read  = !op_q[1] && present == '0;
  assign memory_write = op_q[1] && (op_q[0] ? owned || tag[0] : owns || modified && mine);

  assign present_d = me & {4{stays}} | present & ~me & {4{!writing}};
  assign owned_d   = !writing && (owned ? !memory_write : tag[0] && needs_data);
  assign tag_d[1]  = writing || memory_read
      || tag[1] && (owned ? !memory_write : !needs_data || tag[0] && |present[3:2]);
  assign tag_d[0]  = writing
      || tag[0] && !memory_write && (owned || !needs_data || present[1] || present[3]);
  assign line_d    = {present_d, owned_d, tag_d} & ~{{5{rst}}, 1'b0, rst};

  assign state[2] = writing || !op_q[1] && modified && mine;
  assign state[1] = stays && (owned_d ? owns : tag_d == 2'b10);
  assign state[0] = stays && (owned_d || !tag_d[1]);

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  for (genvar i = 0; i < 4; i++) begin : store
    logic       line_clk;
    logic [6:0] line_l;

    assign line_clk        = clk || !(rst || out_valid && chosen[i]);
    assign lines_l[7*i+:7] = line_l;
    always_latch if (!line_clk) line_l = line_d;
  end
endmodule
