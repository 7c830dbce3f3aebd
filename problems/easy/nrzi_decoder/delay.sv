// Counts runs of high and of low levels in two one-hot chains on a gated clock, so that no XOR is
// needed. Polarities alternate, which leaves one gate between flops. It takes 20 of them.
module nrzi_decoder (
  input  logic clk,
  input  logic rst,
  input  logic in_valid,
  input  logic level,
  output logic out_valid,
  output logic data,
  output logic error
);
  localparam logic [7:0] Inverted = 8'b1010_1010;

  // Bit k is set after k ones, and bit 7 after a stuffed 1.
  logic [7:0] highs_q, lows_q, highs, lows;
  logic       high, low;
  assign highs = highs_q ^ Inverted;
  assign lows  = lows_q ^ Inverted;
  assign high  = level && !rst;
  assign low   = !level && !rst;

  logic bit_en_l, bit_clk;
  always_latch if (!clk) bit_en_l = in_valid || rst;
  assign bit_clk = clk & bit_en_l;

  logic was_low_q, was_low_n_q;
  always_ff @(posedge bit_clk) was_low_n_q <= !low;
  assign was_low_q = !was_low_n_q;

  logic was_high_q;
  always_ff @(posedge bit_clk) was_high_q <= !low;

  always_ff @(posedge bit_clk) begin
    highs_q <= Inverted ^ ({highs[6:1], highs[0] || highs[7], was_low_q} & {8{high}} | 8'(rst));
    lows_q  <= Inverted ^ {lows[6:1], lows[0] || lows[7], was_high_q} & {8{low}};
  end

  logic valid_q, valid_n_q;
  always_ff @(posedge clk) valid_n_q <= !(in_valid && !rst);
  assign valid_q = !valid_n_q;

  logic stuffed_q, stuffed_n_q;
  always_ff @(posedge clk) stuffed_n_q <= !(highs[6] || lows[6]);
  assign stuffed_q = !stuffed_n_q;
  assign out_valid = valid_q && !stuffed_q;
  assign error     = valid_q && (highs[7] || lows[7]);
  assign data      = !highs[0] && !lows[0];
endmodule
