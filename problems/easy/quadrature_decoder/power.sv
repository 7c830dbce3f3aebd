// The pair is the position's two low bits in Gray code, each clocked only when it changes. The
// other bits toggle on clocks gated from that of the bit below. The gates have half a cycle.
module quadrature_decoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       a,
  input  logic       b,
  output logic [9:0] position
);
  logic [7:0] high_q, toggle_clk;
  logic       a_q, b_q, a_clk, b_clk;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic a_n_q;
  assign a_q = ~a_n_q;
  logic b_n_q;
  assign b_q = ~b_n_q;
  assign position = {high_q, b_q, a_q ^ b_q};

  // The enables change only while the clock is high, so they need no latches.
  assign a_clk = !clk && (rst || a != a_q);
  assign b_clk = !clk && (rst || b != b_q);
  assign toggle_clk[0] = b_clk && (rst || !a);
  for (genvar i = 1; i < 8; i++)
    assign toggle_clk[i] = toggle_clk[i-1] &&
        (rst || high_q[i-1] == (i == 1 ? b_q : high_q[i == 1 ? 0 : i-2]));

  always_ff @(negedge a_clk) a_n_q <= ~(!rst && a);
  always_ff @(negedge b_clk) b_n_q <= ~(!rst && b);
  for (genvar i = 0; i < 8; i++) begin : g_high
    always_ff @(negedge toggle_clk[i]) high_q[i] <= !rst && !high_q[i];
  end
endmodule
