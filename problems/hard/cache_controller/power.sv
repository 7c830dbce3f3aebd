// Keeps the bytes in latches, and clocks a set's tags or flags only when they may change. Idle
// addresses and unwritten data are blocked. That costs clock gates and a few AND gates.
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
  logic [2:0] sought;
  logic [1:0] set;

  assign {sought, set} = address & {5{request}};

  logic [7:0] lines [8];
  logic [5:0] tags [4];
  logic [4:0] flags [4];
  logic [5:0] tag;
  logic [4:0] flags_d;
  logic [1:0] valid, dirty, hits, ways, valid_d, dirty_d;
  logic       busy_q, older, hit, way, writing, filling, installing, acked;

  assign tag                   = tags[set];
  assign {older, dirty, valid} = flags[set];
  assign hits                  = valid & {tag[5:3] == sought, tag[2:0] == sought};
  assign hit                   = hits != '0;
  assign way                   = hit ? hits[1] : older;
  assign ways                  = {way, !way};

  // Only a read or a transfer selects a set's bytes.
  logic [7:0] lower, upper;

  always @* begin
    {upper, lower} = 16'd0;
    for (int s = 0; s < 4; s++) begin
      {upper, lower} = {upper, lower} | ({lines[2*s+1], lines[2*s]}
                     & {16{set == 2'(s) && (busy_q || (request && op == 2'd0))}});
    end
  end

  assign mem_valid   = busy_q;
  assign mem_write   = dirty[way];
  assign done        = request && !busy_q && !(mem_write && hit == op[1]) && (hit || op != 2'd0);
  assign rdata       = way ? upper : lower;
  assign mem_wdata   = rdata & {8{busy_q}};
  assign mem_address = {!mem_write ? sought : way ? tag[5:3] : tag[2:0], set} & {5{busy_q}};

  assign acked      = busy_q && mem_ack;
  assign writing    = done && op == 2'd1;
  assign filling    = acked && !mem_write;
  assign installing = writing || filling;

  // One copy of the update logic serves all sets. An evicted line becomes the older one, so the
  // victim needs no look at the valid bits.
  assign valid_d = (valid | ways & {2{installing}}) & ~(hits & {2{done && op == 2'd3}});
  assign dirty_d = (dirty | ways & {2{writing}}) & ~(ways & {2{acked}});

  assign flags_d = rst ? '0 : {
    done && !op[1] ? !way : done && op[0] && hit ? way : older, dirty_d, valid_d
  };

  logic [7:0] incoming;
  logic       changing, byte_open, flag_clk, tag_clk;

  assign incoming = (mem_rdata & {8{acked && !op[0]}}) | (wdata & {8{request && op == 2'd1}});
  assign changing = busy_q ? mem_ack : request && (!done || op[0] || way == older);

  assign byte_open = !clk && installing;

  always_ff @(posedge flag_clk) busy_q <= !rst && !busy_q && !done;

  clock_gate flag_gate (.clk, .en(rst || changing), .gclk(flag_clk));
  clock_gate tag_gate (.clk(flag_clk), .en(installing && !hit), .gclk(tag_clk));

  for (genvar s = 0; s < 4; s++) begin : sets
    gated_word #(5) state (.clk(flag_clk), .en(rst || set == s), .d(flags_d), .q(flags[s]));
    for (genvar w = 0; w < 2; w++) begin : bytes
      gated_word #(3) name (
        .clk(tag_clk), .en(set == s && ways[w]), .d(sought), .q(tags[s][3*w+:3])
      );
      latch_word #(8) line (
        .clk(!byte_open), .en(set == s && ways[w]), .d(incoming), .q(lines[2*s+w])
      );
    end
  end
endmodule

// A register that is clocked only when `en` is high, and so needs no hold multiplexer.
module gated_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic gclk;

  clock_gate gate (.clk, .en, .gclk);
  always_ff @(posedge gclk) q <= d;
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

module clock_gate (
  input  logic clk,
  input  logic en,
  output logic gclk
);
  logic en_l;

  always_latch if (!clk) en_l = en;
  assign gclk = clk & en_l;
endmodule
