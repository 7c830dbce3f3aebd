// Each bank has one 3-bit timer for all its distances, which REF and PREA load too, and is clocked
// only while it is asked for or waits. Rows sit in latches. That takes six clock gates.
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
  logic [15:0] rows;
  logic [3:0]  banks, asked, row, open, waits, early;
  logic [1:0]  owed_q, write_q;
  logic        act_q, read_q, refreshing, serving, is_open, rested, ready, hit;
  logic        act, read, write, pre, prea, pay;

  assign banks      = 4'(req_valid) << req_bank;
  assign asked      = req_row & {4{req_valid}};
  assign refreshing = &owed_q || (|owed_q && !req_valid);
  assign serving    = req_valid && !(&owed_q);

  always @* begin
    row = 4'hf;
    for (int b = 0; b < 4; b++) row = row & (rows[4*b+:4] | {4{!banks[b]}});
  end

  assign hit     = row == asked;
  assign is_open = |(open & banks);
  assign rested  = serving && (waits & banks) == 4'd0;
  assign ready   = serving && is_open && hit && (early & banks) == 4'd0;

  assign act   = rested && !is_open && !act_q;
  assign pre   = rested && is_open && !hit;
  assign read  = ready && !req_write && write_q == 2'd0;
  assign write = ready && req_write && !read_q;
  assign prea  = refreshing && open != 4'd0 && (open & waits) == 4'd0;
  assign pay   = refreshing && open == 4'd0 && waits == 4'd0;

  assign req_ready = read || write;
  assign command   = {pre || prea || pay, req_ready || pay, act || write || prea};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic owed_clk;
  assign owed_clk = clk || !(rst || refresh || refreshing);

  for (genvar b = 0; b < 4; b++) begin : g_bank
    // The timer steps through 7, 6, 5, 2, 1 and 0, or from 3 to 2. A command is its first value.
    logic [2:0] timer_q, start;
    logic       open_q;

    assign start    = {pay || (banks[b] && act), pay || prea || (banks[b] && (act || pre || write)),
                       pay || (banks[b] && write)};
    assign open[b]  = open_q;
    assign waits[b] = timer_q[1:0] != 2'd0;
    assign early[b] = timer_q[2];

    logic bank_clk;
    assign bank_clk = clk || !(rst || waits[b] || refreshing || banks[b]);

    latch_word #(4) open_row (.clk(bank_clk), .en(!open_q), .d(asked), .q(rows[4*b+:4]));

    always_ff @(posedge bank_clk) begin
      open_q  <= !rst && !prea && (banks[b] && (act || pre) ? act : open_q);
      timer_q <= rst ? 3'd0 : start | {&timer_q[2:1], timer_q[0] && |timer_q[2:1],
                                       timer_q[1] && !timer_q[0] && !prea};
    end
  end

  logic [3:0] flags;
  assign flags = {act, read, write_q[0], write};

  logic flags_en_l, flags_clk;
  always_latch if (!clk) flags_en_l = rst || flags != {act_q, read_q, write_q};
  assign flags_clk = clk & flags_en_l;

  always_ff @(posedge flags_clk) begin
    {act_q, read_q, write_q} <= rst ? 4'd0 : flags;
  end

  always_ff @(posedge owed_clk) begin
    owed_q <= rst ? 2'd0 : refresh == pay ? owed_q : pay ? {&owed_q, owed_q == 2'd2}
                                                         : {|owed_q, owed_q != 2'd1};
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
