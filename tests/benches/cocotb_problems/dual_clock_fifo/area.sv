// Counts in Gray code, which saves both binary counters. The next value costs a little more logic.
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
  logic [2:0] wgray_q, wgray_meta_q, wgray_seen_q;
  logic [2:0] rgray_q, rgray_meta_q, rgray_seen_q;

  function automatic logic [2:0] following(input logic [2:0] gray);
    return gray ^ (^gray ? (gray[0] ? 3'b010 : 3'b100) : 3'b001);
  endfunction

  assign full  = wgray_q == (rgray_seen_q ^ 3'b110);
  assign empty = rgray_q == wgray_seen_q;
  assign rdata = words[{rgray_q[2] ^ rgray_q[1], rgray_q[0]}];

  always_ff @(posedge wclk) if (!full) words[{wgray_q[2] ^ wgray_q[1], wgray_q[0]}] <= wdata;

  always_ff @(posedge wclk or negedge wrst_n) begin
    if (!wrst_n) begin
      {wgray_q, rgray_meta_q, rgray_seen_q} <= '0;
    end else begin
      if (push && !full) wgray_q <= following(wgray_q);
      {rgray_seen_q, rgray_meta_q} <= {rgray_meta_q, rgray_q};
    end
  end

  always_ff @(posedge rclk or negedge rrst_n) begin
    if (!rrst_n) begin
      {rgray_q, wgray_meta_q, wgray_seen_q} <= '0;
    end else begin
      if (pop && !empty) rgray_q <= following(rgray_q);
      {wgray_seen_q, wgray_meta_q} <= {wgray_meta_q, wgray_q};
    end
  end
endmodule
