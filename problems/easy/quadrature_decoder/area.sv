// The pair is the Gray code of the position's two low bits. Each other bit toggles on a clock of
// its own, gated from that of the bit below, so it needs no adder. The gates have half a cycle.
module quadrature_decoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       a,
  input  logic       b,
  output logic [9:0] position
);
  logic [1:0] low_q;
  logic [7:0] high_q, toggle_clk;
  assign position = {high_q, low_q[1], ^low_q};

  // The enables change only while the clock is high, so they need no latches.
  assign toggle_clk[0] = !clk && (rst || (!a && b != low_q[1]));
  for (genvar i = 1; i < 8; i++)
    assign toggle_clk[i] = toggle_clk[i-1] &&
        (rst || high_q[i-1] == (i == 1 ? low_q[1] : high_q[i == 1 ? 0 : i-2]));

  always_ff @(posedge clk) low_q <= rst ? 2'd0 : {b, a};
  for (genvar i = 0; i < 8; i++) begin : g_high
    always_ff @(negedge toggle_clk[i]) high_q[i] <= !rst && !high_q[i];
  end
endmodule
