// Each bank has one 3-bit timer, and the four also time the distances between banks. A timer is
// clocked only while it runs, and a row only as it opens or closes. That takes ten clock gates.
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
  logic [3:0]  banks, asked, row, open, waits, early, acted, wrote;
  logic [1:0]  owed_q;
  logic        read_q, refreshing, serving, is_open, rested, ready, hit;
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

  assign act   = rested && !is_open && acted == 4'd0;
  assign pre   = rested && is_open && !hit;
  assign read  = ready && !req_write && wrote == 4'd0;
  assign write = ready && req_write && !read_q;
  assign prea  = refreshing && open != 4'd0 && (open & waits) == 4'd0;
  assign pay   = refreshing && open == 4'd0 && waits == 4'd0;

  assign req_ready = read || write;
  assign command   = {pre || prea || pay, req_ready || pay, act || write || prea};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic owed_clk;
  assign owed_clk = clk || !(rst || refresh || refreshing);

  for (genvar b = 0; b < 4; b++) begin : g_bank
    // The timer runs 3, 5, 4, 2, 1, 0 from REF. ACT joins at 5, and PRE at 2. WR runs 7, 6, 1, 0.
    logic [2:0] timer_q, start;
    logic       open_q;

    assign start    = {banks[b] && (act || write), pay || prea || (banks[b] && (pre || write)),
                       pay || (banks[b] && (act || write))};
    assign open[b]  = open_q;
    assign waits[b] = timer_q != 3'd0;
    assign early[b] = timer_q[2:1] == 2'b10;
    assign acted[b] = timer_q == 3'd5;
    assign wrote[b] = &timer_q[2:1];

    logic bank_clk, row_clk, moves;
    assign moves    = prea || (banks[b] && (act || pre));
    assign bank_clk = clk || !(rst || waits[b] || pay || moves || (banks[b] && write));
    assign row_clk  = bank_clk || !(rst || moves);

    always_ff @(posedge row_clk) begin
      open_q       <= !rst && act;
      rows[4*b+:4] <= asked;
    end

    always_ff @(posedge bank_clk) begin
      timer_q <= rst ? 3'd0 : start | {timer_q[0] && |timer_q[2:1],
                                       timer_q[2] && timer_q[1] == timer_q[0],
                                       timer_q[1] && !(timer_q[2] && timer_q[0]) && !prea};
    end
  end

  logic read_clk;
  assign read_clk = clk || !(rst || read != read_q);
  always_ff @(posedge read_clk) read_q <= !rst && !read_q;

  always_ff @(posedge owed_clk) begin
    owed_q <= rst ? 2'd0 : refresh == pay ? owed_q : pay ? {&owed_q, owed_q == 2'd2}
                                                         : {|owed_q, owed_q != 2'd1};
  end
endmodule
