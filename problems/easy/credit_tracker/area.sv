// The count is never shown, so it is kept in a feedback shift register that steps forwards or
// backwards on a gated clock. Each step inverts, so selecting and resetting take one gate a bit.
module credit_tracker (
  input  logic clk,
  input  logic rst,
  input  logic request,
  input  logic refund,
  output logic grant,
  output logic all_home
);
  // The sequence has 31 states, so 30 steps from zero is one step back from it: all ones.
  logic [4:0] spent_q, ahead, behind;
  logic       forwards, backwards;
  assign ahead = {~spent_q[3:0], spent_q[4] ^ spent_q[1]};
  assign behind = ~{spent_q[0] ^ spent_q[2], spent_q[4:1]};
  assign grant = request && spent_q != 5'b11111;
  assign all_home = spent_q == 5'd0;
  assign forwards = !rst && !refund;
  assign backwards = !rst && refund;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic step_clk;
  assign step_clk = clk || !(grant ? !backwards : !forwards);

  always_ff @(posedge step_clk) spent_q <= {5{forwards}} & ahead | {5{backwards}} & behind;
endmodule
