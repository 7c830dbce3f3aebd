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
  logic [7:0] high_q, high_d, toggle_clk;
  logic       down;

  assign position = {high_q, low_q};
  assign high_d   = rst ? 8'd0 : ~high_q;

  // When the low bits wrap, `b` tells the direction.
  assign down = b && !rst;

  // The enables change only while the clock is high, so they need no latches.
  assign toggle_clk[0] = clk || (!rst && (a || b == low_q[1]));
  for (genvar i = 0; i < 7; i++) begin : g_carry
    assign toggle_clk[i+1] = toggle_clk[i] || ((high_q[i] || !b) && (high_d[i] || down));
  end

  always_ff @(posedge clk) low_q <= {down, !rst && a != b};

  for (genvar i = 0; i < 8; i++) begin : g_high
    always_ff @(posedge toggle_clk[i]) high_q[i] <= high_d[i];
  end
endmodule
