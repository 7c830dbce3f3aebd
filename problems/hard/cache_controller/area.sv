// Keeps everything in latches. A line's tag and flags are only overwritten with values that the
// request gives, through one row of master latches. The bytes' enables have half a cycle.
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
  logic [63:0] bytes_n;
  logic [43:0] states;
  logic [10:0] state;
  logic [7:0]  incoming_n, chosen;
  logic [5:0]  tag;
  logic [4:0]  line_l;  // {tag, dirty, valid}
  logic [3:0]  sets;
  logic [2:0]  sought;
  logic [1:0]  valid, dirty, hits, ways, ways_l;
  logic        busy_q, older, older_l, hit, way, installing, updating;

  assign sought = address[4:2];
  assign sets   = 4'd1 << address[1:0] | {4{rst}};

  assign {older, tag[5:3], dirty[1], valid[1], tag[2:0], dirty[0], valid[0]} = state;

  assign hits = valid & {tag[5:3] == sought, tag[2:0] == sought};
  assign hit  = hits != 2'd0;
  assign way  = hits[1] || (older && !hits[0]);
  assign ways = {way, !way};

  assign mem_valid   = busy_q;
  assign mem_write   = dirty[way];
  assign done        = request && !busy_q && (op[1] ? !(hit && mem_write)
                                                    : hit || (op[0] && !mem_write));
  assign mem_wdata   = rdata;
  assign mem_address = {!mem_write ? sought : way ? tag[5:3] : tag[2:0], address[1:0]};

  assign installing = (done && op == 2'd1) || (busy_q && !mem_write);
  assign updating   = (busy_q && mem_ack) || (done && op[0] && (hit || !op[1]));
  assign incoming_n = ~((mem_rdata | {8{!busy_q}}) & (wdata | {8{!op[0]}}));

  // The bytes are stored inverted, which saves gates. A line being filled copies the bus until the
  // last cycle.
  logic byte_clk;
  assign byte_clk = clk || !installing;

  always_ff @(posedge clk) busy_q <= !rst && (busy_q ? !mem_ack : request && !done);

  // A victim that has been written back is about to be replaced, so it takes the new tag at once.
  // An evicted line becomes the older one, so the victim needs no look at the valid bits.
  always_latch
    if (!clk) begin
      line_l  = {sought, !rst && !busy_q && !op[1],
                 !rst && (op[0] ? !op[1] || busy_q : op[1] || !mem_write)};
      ways_l  = (ways & {2{updating}}) | {2{rst}};
      older_l = !rst && (done && !op[1] ? !way : done && op[0] ? way : older);
    end

  for (genvar s = 0; s < 4; s++) begin : g_set
    logic set_en_l, set_clk, lru_l;

    always_latch if (!clk) set_en_l = sets[s];
    assign set_clk = clk & set_en_l;
    always_latch if (set_clk) lru_l = older_l;
    assign states[11*s+10] = lru_l;

    for (genvar w = 0; w < 2; w++) begin : g_way
      logic [7:0] byte_n_l;
      logic [4:0] entry_l;
      logic       entry_open, byte_open;

      assign chosen[2*s+w] = sets[s] && ways[w];
      assign entry_open    = set_clk && ways_l[w];
      assign byte_open     = !byte_clk && chosen[2*s+w];
      always_latch if (entry_open) entry_l = line_l;
      always_latch if (byte_open) byte_n_l = incoming_n;
      assign states[11*s+5*w+:5]  = entry_l;
      assign bytes_n[16*s+8*w+:8] = byte_n_l;
    end
  end

  always @* begin
    state = '1;
    rdata = '0;
    for (int s = 0; s < 4; s++) state = state & (states[11*s+:11] | {11{!sets[s]}});
    for (int i = 0; i < 8; i++) rdata = rdata | ~(bytes_n[8*i+:8] | {8{!chosen[i]}});
  end
endmodule
