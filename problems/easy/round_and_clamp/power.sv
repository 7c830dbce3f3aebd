// An odd number rounds up on the half bit alone, and an even one changes only in bit 0, so no carry
// waits for the sticky bits. Each carry is one wide AND, beside the range test. That costs gates.
module round_and_clamp (
  input  logic signed [23:0] value,
  output logic signed [11:0] result,
  output logic               clamped
);
  logic [11:0] carry;
  logic        above, below, top;
  assign carry[0] = value[7] && (value[6:0] != 7'd0 || value[8]);
  for (genvar i = 1; i < 12; i++) assign carry[i] = &value[7+i:7];

  // Just below the range, rounding up gives the limit too, so only the flag needs the carry.
  assign above        = !value[23] && value[22:19] != 4'd0;
  assign below        = value[23] && !(&value[22:19]);
  assign top          = above || !value[23] && carry[11];
  assign clamped      = top || value[23] && !(&value[22:20] && (value[19] || carry[11]));
  assign result[11]   = value[23] && !(&value[22:19] && carry[11]);
  assign result[10:0] = (value[18:8] ^ carry[10:0]) & {11{!below}} | {11{top}};
endmodule
