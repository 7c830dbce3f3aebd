// Keeps the bytes in latches, and clocks a line's tag and flags only when they change. Idle
// addresses and unwritten data are blocked. That costs a tree of clock gates, which have half a
// cycle.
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
  logic [7:0] bytes [8];
  logic [4:0] entries [8];
  logic [7:0] incoming [2];
  logic [7:0] chosen;
  logic [5:0] tag;
  logic [4:0] entry_d;
  logic [3:0] olders, sets;
  logic [2:0] sought;
  logic [1:0] set, valid, dirty, hits, ways;
  logic       busy_q, older, hit, way, acked, writing, installing, updating, ageing;
  logic       byte_clk, any_clk, entry_clk;

  assign {sought, set} = address & {5{request}};
  assign sets          = 4'd1 << set;

  always @* begin
    {tag, dirty, valid, older} = '0;
    for (int s = 0; s < 4; s++) begin
      older |= olders[s] && sets[s];
      for (int w = 0; w < 2; w++)
        {tag[3*w+:3], dirty[w], valid[w]} =
            {tag[3*w+:3], dirty[w], valid[w]} | (entries[2*s+w] & {5{sets[s]}});
    end
  end

  assign hits = valid & {tag[5:3] == sought, tag[2:0] == sought};
  assign hit  = hits != 2'd0;
  assign way  = hits[1] || (older && !hits[0]);
  assign ways = {way, !way};

  // Only a read that hits, or a write-back, selects a byte.
  always @* begin
    rdata = 8'd0;
    for (int i = 0; i < 8; i++)
      rdata |= bytes[i] & {8{sets[i/2] && (busy_q ? ways[i%2] && mem_write
                                                  : hits[i%2] && request && op == 2'd0)}};
  end

  assign mem_valid   = busy_q;
  assign mem_write   = dirty[way];
  assign done        = request && !busy_q && !(mem_write && hit == op[1]) && (hit || op != 2'd0);
  assign mem_wdata   = rdata & {8{busy_q}};
  assign mem_address = {!mem_write ? sought : way ? tag[5:3] : tag[2:0], set} & {5{busy_q}};

  assign acked      = busy_q && mem_ack;
  assign writing    = done && op == 2'd1;
  assign installing = writing || (acked && !mem_write);

  // New data reaches only half of the latches.
  for (genvar i = 0; i < 2; i++)
    assign incoming[i] = (mem_rdata & {8{acked && !op[0] && set[1] == 1'(i)}})
        | (wdata & {8{request && op == 2'd1 && set[1] == 1'(i)}});

  // A victim that has been written back is about to be replaced, so it takes the new tag at once.
  // An evicted line becomes the older one, so the victim needs no look at the valid bits.
  assign entry_d  = {sought, !rst && !busy_q && !op[1],
                     !rst && (op[0] ? !op[1] || busy_q : op[1] || !mem_write)};
  assign updating = acked || (done && op[0] && !mem_write && (hit || !op[1]));
  assign ageing   = done && (op[1] ? op[0] && way != older : way == older);

  // The enables settle while the clock is high, so OR gates can stop the clocks without a glitch.
  assign byte_clk  = clk || !installing;
  assign any_clk   = clk || !(rst || updating || ageing || (request && !busy_q && !done));
  assign entry_clk = any_clk || !(rst || updating);

  always_ff @(posedge any_clk) busy_q <= !rst && !busy_q && !done;

  for (genvar s = 0; s < 4; s++) begin : g_set
    logic older_q, age_clk;

    assign age_clk = any_clk || !(rst || (sets[s] && ageing));
    always_ff @(posedge age_clk) older_q <= !rst && !older;
    assign olders[s] = older_q;

    for (genvar w = 0; w < 2; w++) begin : g_way
      logic [7:0] byte_l;
      logic [4:0] entry_q;  // {tag, dirty, valid}
      logic       line_clk, open;

      assign chosen[2*s+w] = sets[s] && ways[w];
      assign line_clk      = entry_clk || !(rst || chosen[2*s+w]);
      assign open          = !byte_clk && chosen[2*s+w];

      always_ff @(posedge line_clk) entry_q <= entry_d;
      always_latch if (open) byte_l = incoming[s/2];
      assign entries[2*s+w] = entry_q;
      assign bytes[2*s+w]   = byte_l;
    end
  end
endmodule
