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
  // Index k of a history is the command of k cycles ago.
  logic [3:0] rows [4];
  logic [7:0] banks_q;
  logic [4:1] act_q, same;
  logic [3:1] write_q;
  logic [2:1] pre_q;
  logic [3:0] open_q, open_d;

  logic [1:0] owed_q, owed_d;
  logic       paused_q, read_q, refreshing, serving, is_open, hit, settled;
  logic       act, read, write, pre, prea, pay;
  logic [4:1] closing_waits;

  for (genvar k = 1; k <= 4; k++) begin : ages
    assign same[k] = banks_q[2*k-1-:2] == req_bank;
  end

  assign closing_waits = act_q | {1'b0, write_q};
  assign refreshing    = &owed_q || |owed_q && !req_valid;
  assign serving       = req_valid && !rst && !(&owed_q);
  assign is_open       = open_q[req_bank];
  assign hit           = rows[req_bank] == req_row;
  assign settled       = ((act_q[2:1] | pre_q) & same[2:1]) == '0;

  assign act   = serving && !is_open && settled && !act_q[1] && !paused_q;
  assign read  = serving && is_open && hit && settled && !req_write && write_q[2:1] == '0;
  assign write = serving && is_open && hit && settled && req_write && !read_q;
  assign pre   = serving && is_open && !hit && (closing_waits & same) == '0;
  assign prea  = refreshing && open_q != '0 && closing_waits == '0;
  assign pay   = refreshing && open_q == '0 && pre_q == '0 && !paused_q;

  assign req_ready = read || write;
  assign command   = {pre || prea || pay, read || write || pay, act || write || prea};

  assign open_d = prea ? '0 : open_q ^ 4'(act || pre) << req_bank;
  assign owed_d = refresh == pay ? owed_q : pay ? owed_q - 2'd1 : {|owed_q, owed_q != 2'd1};

  for (genvar b = 0; b < 4; b++) begin : store
    latch_word #(4) open_row (.clk, .en(!open_q[b]), .d(req_row), .q(rows[b]));
  end

  always_ff @(posedge clk) begin
    banks_q <= {banks_q[5:0], req_bank};
    write_q <= {write_q[2:1], write};
    pre_q   <= {pre_q[1] && !rst, pre};

    // No bank is open after REF or PREA, so the idle records time the pause.
    read_q   <= read || (pay && !rst);
    act_q    <= {act_q[3], act_q[2] || prea, act_q[1] && !rst,
                 act || (read_q && paused_q && !rst)};
    paused_q <= !rst && (pay || prea || (paused_q && !act_q[4]));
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
