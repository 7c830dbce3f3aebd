// The pair gives the two low bits directly. Whether a wrap of those would flip a higher bit is
// known cycles ahead, as it is the same on both sides of the wrap. Working that out costs flops.
module quadrature_decoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       a,
  input  logic       b,
  output logic [9:0] position
);
  logic [1:0] pair_q, low2_q, low3_q;
  logic [7:0] high_q, flip_q;
  logic [7:2] level_q;
  logic [5:0] same_q;
  logic       wrap_q, middle_q, odd_q, clear_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [1:0] pair_n_q;
  assign pair_q = ~pair_n_q;
  logic [7:0] flip_n_q;
  assign flip_q = ~flip_n_q;
  assign position = {high_q, low3_q};

  always_ff @(posedge clk) begin
    pair_n_q <= ~(rst ? 2'd0 : {b, a});
    wrap_q   <= !rst && !a && b != pair_q[1];
    middle_q <= !rst && a && b != pair_q[1];
    low2_q   <= rst ? 2'd0 : {pair_q[1], ^pair_q};
    low3_q   <= rst ? 2'd0 : low2_q;
    // Bits 1 and 2 of the position differ. That changes between 1 and 2, modulo 4.
    odd_q <= !rst && odd_q != middle_q;
    // Bits i-1 to 0 of high_q are all equal. That changes four steps or more from its next use.
    same_q  <= high_q[6:1] ~^ high_q[5:0];
    clear_q <= rst;
    for (int i = 2; i < 8; i++) level_q[i] <= clear_q || &(same_q | 6'h3f << i - 1);
    flip_n_q <= ~({8{wrap_q && !rst}} & {level_q & {6{!odd_q}}, !odd_q, 1'b1});
    high_q   <= rst ? 8'd0 : high_q ^ flip_q;
  end
endmodule
