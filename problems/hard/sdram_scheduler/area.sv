// No timer for each bank: only one command issues in a cycle, so a record of the last four tells
// all. Rows sit in latches that follow the request while their bank is closed. Costs comparators.
module sdram_scheduler (
  input  logic       clk,
  input  logic       rst,
  input  logic       req_valid,
  input  logic       req_write,
  input  logic [1:0] req_bank,
  input  logic [3:0] req_row,
  input  logic       refresh,
  output logic       req_ready,
  output logic [2:0] command
);
  // Index k of a history is the command of k cycles ago. ACT and PRE move a row, and ACT and WR
  // hold it open, so an ACT sets both bits. `acted_q` marks an ACT of three cycles ago.
  logic [3:0] rows [4];
  logic [7:0] banks_q;
  logic [4:1] holds_q, same;
  logic [2:1] moves_q;
  logic [3:0] open_q, open_d, asked;

  logic [1:0] owed_q, owed_d;
  logic       acted_q, paused_q, read_q, refreshing, serving, is_open, hit, settled;
  logic       act, read, write, pre, prea, pay;

  for (genvar k = 1; k <= 4; k++) begin : ages
    assign same[k] = banks_q[2*k-1-:2] == req_bank;
  end

  assign asked      = 4'd1 << req_bank;
  assign refreshing = &owed_q || |owed_q && !req_valid;
  assign serving    = req_valid && !(&owed_q);
  assign is_open    = |(open_q & asked);
  assign hit        = rows[req_bank] == req_row;
  assign settled    = (moves_q & same[2:1]) == '0;

  assign act   = serving && !is_open && settled && !(moves_q[1] && holds_q[1]) && !paused_q;
  assign read  = serving && is_open && hit && settled && !req_write
              && (holds_q[2:1] & ~moves_q) == '0;
  assign write = serving && is_open && hit && settled && req_write && !read_q;
  assign pre   = serving && is_open && !hit && (holds_q & same) == '0;
  assign prea  = refreshing && open_q != '0 && holds_q == '0;
  assign pay   = refreshing && open_q == '0 && moves_q == '0 && !paused_q;

  assign req_ready = read || write;
  assign command   = {pre || prea || pay, read || write || pay, act || write || prea};

  assign open_d = open_q & ~(asked & {4{pre}} | {4{prea}}) | asked & {4{act}};
  assign owed_d = refresh == pay ? owed_q
                : {pay ? &owed_q : |owed_q, !owed_q[0] || (owed_q[1] && refresh)};

  for (genvar b = 0; b < 4; b++) begin : store
    latch_word #(4) open_row (.clk, .en(!open_q[b]), .d(req_row), .q(rows[b]));
  end

  always_ff @(posedge clk) begin
    banks_q  <= {banks_q[5:0], req_bank};
    holds_q  <= {acted_q, holds_q[2:1], command[0]};

    // No bank is open after REF or PREA, so the idle records time the pause.
    read_q   <= read || pay;
    moves_q  <= rst ? '0 : {moves_q[1], act || pre || (read_q && paused_q)};
    acted_q  <= prea || (moves_q[2] && (holds_q[2] || paused_q));
    paused_q <= !rst && (pay || prea || (paused_q && !holds_q[4]));
    open_q   <= rst ? '0 : open_d;
    owed_q   <= rst ? '0 : owed_d;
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
