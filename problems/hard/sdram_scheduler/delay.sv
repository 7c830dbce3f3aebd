// Each bank decides its own commands, which are only registered, and reach the state a cycle late.
// So no path is longer than those to the outputs. That takes many more flops.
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
  logic [3:0] acts, writes, pres, idle, stays_open, owed_q;
  logic [2:0] owed, pause_q, closing_q;
  logic       acted_q, read_q, wrote_q, wrote2_q, closed_n_q, closed, paid_q, refreshing, prea, pay;

  // Stored inverted, which saves gates.
  assign closed = ~closed_n_q;

  // `owed_q` counts in unary, and still includes a refresh that was paid in the cycle before.
  assign owed       = paid_q ? owed_q[3:1] : owed_q[2:0];
  assign refreshing = owed_q[2] || (owed_q[0] && !req_valid);

  assign prea = refreshing && |stays_open && !(closed || acted_q) && !(wrote_q || closing_q[0]);
  assign pay  = refreshing && &idle && !acted_q && !paid_q;

  logic [3:0] hits;
  logic       may_act, may_read, may_write, may_close;

  assign may_act   = !(owed_q[2] || closed) && !(acted_q || paid_q);
  assign may_close = !(owed_q[2] || closed);
  assign may_read  = may_close && !req_write && !(wrote_q || wrote2_q);
  assign may_write = may_close && req_write && !read_q;

  assign req_ready = |hits && (may_read || may_write);
  assign command   = {|pres || prea || pay, req_ready || pay,
                      |acts || (|hits && may_write) || prea};

  for (genvar b = 0; b < 4; b++) begin : g_bank
    logic [3:0] row_q;
    logic [1:0] wait_q;
    logic       act_q, pre_q, write_q, open_q, idle_q, ready_q, closable_q, asked, hit, kept;

    assign asked         = req_valid && req_bank == 2'(b);
    assign hit           = row_q == req_row;
    assign kept          = !pre_q && !closed;
    assign idle[b]       = idle_q;
    assign stays_open[b] = open_q && !pre_q;

    assign acts[b] = asked && may_act && idle_q;
    assign hits[b] = hit && (asked && ready_q && !pre_q);

    assign writes[b] = hits[b] && may_write;
    assign pres[b]   = !hit && (asked && may_close && closable_q && !pre_q && !write_q);

    logic row_en_l, row_clk;
    always_latch if (!clk) row_en_l = idle_q && !act_q;
    assign row_clk = clk & row_en_l;

    always_ff @(posedge row_clk) row_q <= req_row;

    always_ff @(posedge clk) begin
      act_q   <= !rst && acts[b];
      pre_q   <= pres[b];
      write_q <= writes[b];

      open_q     <= !rst && (act_q || (open_q && kept));
      ready_q    <= !rst && open_q && kept;
      idle_q     <= rst || !(open_q || act_q || closed || paid_q || pause_q[0]);
      closable_q <= !rst && open_q && kept && !write_q && !wait_q[0];
      wait_q     <= {act_q, act_q || write_q || wait_q[1]};
    end
  end

  always_ff @(posedge clk) begin
    acted_q    <= !rst && |acts;
    read_q     <= |hits && may_read;
    wrote_q    <= |hits && may_write;
    wrote2_q   <= wrote_q;
    closed_n_q <= ~(!rst && prea);
    paid_q     <= !rst && pay;
    owed_q     <= rst ? 4'd0 : refresh ? {owed, 1'b1} : {1'b0, owed};
    pause_q    <= rst ? 3'd0 : pause_q >> 1 | {3{paid_q}};
    closing_q  <= closing_q >> 1 | {3{acted_q}} | {1'b0, {2{wrote_q}}};
  end
endmodule
