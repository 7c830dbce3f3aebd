// Every word enters the same flops, and is copied to latches only if another arrives while it is
// stalled. Both have gated clocks, whose enables have half a cycle.
module skid_buffer (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] in_data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] out_data
);
  logic [15:0] newer_q, older_l;
  logic        ready_q, valid_q, push, skid_open;
  assign in_ready = ready_q;
  assign out_valid = valid_q;
  assign out_data = {16{ready_q}} & newer_q | {16{!ready_q}} & older_l;
  assign push = in_valid && ready_q;

  // The enables change only while the clock is high, so they need no latches.
  logic push_open;
  assign push_open = !clk && push;
  assign skid_open = push_open && (valid_q && !out_ready);
  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic state_clk;
  assign state_clk = clk || !(rst || push != (valid_q && out_ready));

  always_ff @(negedge push_open) newer_q <= in_data;
  always_latch if (skid_open) older_l <= newer_q;
  always_ff @(posedge state_clk) begin
    valid_q <= !rst && (in_valid || !ready_q || valid_q && !out_ready);
    ready_q <= rst || out_ready || !valid_q || ready_q && !in_valid;
  end
endmodule
