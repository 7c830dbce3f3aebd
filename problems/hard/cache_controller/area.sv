// Keeps everything in latches. A set's tags and flags are rewritten together, through one row of
// master latches and update logic that all sets share. The bytes' enables have half a cycle.
module cache_controller (
  input  logic       clk,
  input  logic       rst,
  input  logic       request,
  input  logic [1:0] op,
  input  logic [4:0] address,
  input  logic [7:0] wdata,
  output logic       done,
  output logic [7:0] rdata,
  output logic       mem_valid,
  output logic       mem_write,
  output logic [4:0] mem_address,
  output logic [7:0] mem_wdata,
  input  logic       mem_ack,
  input  logic [7:0] mem_rdata
);
  logic [10:0] state, state_l;
  logic [7:0]  incoming, chosen;
  logic [5:0]  tag, tag_d;
  logic [4:0]  flags_d;
  logic [3:0]  sets;
  logic [2:0]  sought;
  logic [1:0]  valid, dirty, hits, ways, valid_d, dirty_d;
  logic        busy_q, older, hit, way, acked, writing, installing, older_d;

  assign sought = address[4:2];
  assign sets   = 4'd1 << address[1:0] | {4{rst}};

  assign {tag, older, dirty, valid} = state;

  assign hits = valid & {tag[5:3] == sought, tag[2:0] == sought};
  assign hit  = hits != 2'd0;
  assign way  = hits[1] || (older && !hits[0]);
  assign ways = {way, !way};

  assign mem_valid   = busy_q;
  assign mem_write   = dirty[way];
  assign done        = request && !busy_q && (op[1] ? !(hit && mem_write)
                                                    : hit || (op[0] && !mem_write));
  assign mem_wdata   = rdata;
  assign mem_address = {way ? tag_d[5:3] : tag_d[2:0], address[1:0]};

  assign acked      = busy_q && mem_ack;
  assign writing    = done && op == 2'd1;
  assign installing = writing || (busy_q && !mem_write);
  assign incoming   = (mem_rdata & {8{!op[0]}}) | (wdata & {8{op == 2'd1}});

  // A line that is being filled takes its tag at once and copies the bus until the last cycle. An
  // evicted line becomes the older one, so the victim needs no look at the valid bits.
  assign valid_d = (valid | (ways & {2{installing}})) & ~(hits & {2{done && op == 2'd3}});
  assign dirty_d = (dirty | (ways & {2{writing}})) & ~(ways & {2{acked}});
  assign older_d = done && !op[1] ? !way : done && op[0] ? way : older;
  assign tag_d   = {installing && way ? sought : tag[5:3], installing && !way ? sought : tag[2:0]};
  assign flags_d = rst ? 5'd0 : {older_d, dirty_d, valid_d};

  always_ff @(posedge clk) busy_q <= !rst && (busy_q ? !mem_ack : request && !done);
  always_latch if (!clk) state_l <= {tag_d, flags_d};

  logic [43:0] states;
  logic [63:0] lines;

  for (genvar s = 0; s < 4; s++) begin : g_set
    logic [10:0] set_l;
    logic set_en_l, set_clk;
    always_latch if (!clk) set_en_l = sets[s];
    assign set_clk = clk & set_en_l;
    always_latch if (set_clk) set_l <= state_l;
    assign states[11*s+:11] = set_l;
  end

  for (genvar i = 0; i < 8; i++) begin : g_line
    assign chosen[i] = sets[i/2] && ways[i%2];
    latch_word #(8) line (.clk, .en(chosen[i] && installing), .d(incoming), .q(lines[8*i+:8]));
  end

  always @* begin
    state = '1;
    rdata = '1;
    for (int s = 0; s < 4; s++) state = state & (states[11*s+:11] | {11{!sets[s]}});
    for (int i = 0; i < 8; i++) rdata = rdata & (lines[8*i+:8] | {8{!chosen[i]}});
  end
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;
  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
