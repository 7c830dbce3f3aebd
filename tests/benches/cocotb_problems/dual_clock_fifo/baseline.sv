// Gray-coded pointers cross between the clocks through two flops each.
module dual_clock_fifo (
  input  logic       wclk,
  input  logic       wrst_n,
  input  logic       push,
  input  logic [3:0] wdata,
  output logic       full,
  input  logic       rclk,
  input  logic       rrst_n,
  input  logic       pop,
  output logic [3:0] rdata,
  output logic       empty
);
  logic [3:0] words[4];
  logic [2:0] wcount_q, wcount_d, wgray_q, wgray_meta_q, wgray_seen_q;
  logic [2:0] rcount_q, rcount_d, rgray_q, rgray_meta_q, rgray_seen_q;

  assign full     = wgray_q == (rgray_seen_q ^ 3'b110);
  assign empty    = rgray_q == wgray_seen_q;
  assign wcount_d = wcount_q + 3'(push && !full);
  assign rcount_d = rcount_q + 3'(pop && !empty);
  assign rdata    = words[rcount_q[1:0]];

  always_ff @(posedge wclk) if (push && !full) words[wcount_q[1:0]] <= wdata;

  always_ff @(posedge wclk or negedge wrst_n) begin
    if (!wrst_n) begin
      {wcount_q, wgray_q, rgray_meta_q, rgray_seen_q} <= '0;
    end else begin
      wcount_q <= wcount_d;
      wgray_q  <= wcount_d ^ (wcount_d >> 1);
      {rgray_seen_q, rgray_meta_q} <= {rgray_meta_q, rgray_q};
    end
  end

  always_ff @(posedge rclk or negedge rrst_n) begin
    if (!rrst_n) begin
      {rcount_q, rgray_q, wgray_meta_q, wgray_seen_q} <= '0;
    end else begin
      rcount_q <= rcount_d;
      rgray_q  <= rcount_d ^ (rcount_d >> 1);
      {wgray_seen_q, wgray_meta_q} <= {wgray_meta_q, wgray_q};
    end
  end
endmodule
