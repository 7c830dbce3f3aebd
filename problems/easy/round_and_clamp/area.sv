// An odd number rounds up on the half bit alone, and an even one changes only in bit 0, so no
// carry waits for the sticky bits. Groups of four ones make the carries, and the range test comes
// last.
module round_and_clamp (
  input  logic signed [23:0] value,
  output logic signed [11:0] result,
  output logic               clamped
);
  logic [2:0]  ones;
  logic [10:0] sum;
  logic        above, below, wraps;

  assign ones  = {&value[18:15], &value[14:11], &value[10:7]};
  assign wraps = &ones;
  assign above = !value[23] && value[22:19] != 4'd0;
  assign below = value[23] && !(&value[22:19]);

  assign sum[0] = value[7] ? !value[8] && value[6:0] != 7'd0 : value[8];

  for (genvar i = 1; i < 11; i++) begin : g_bit
    localparam int Group = (i + 1) / 4;
    logic carry;
    assign carry  = &(ones | 3'b111 << Group) && &(value[7+4*Group+:4] | 4'hf << (i + 1) % 4);
    assign sum[i] = value[8+i] ^ carry;
  end

  // A positive number that would wrap keeps its ones.
  logic [10:0] forced;
  assign forced = {11{above || (!value[23] && wraps)}};

  assign result[10:0] = forced | (sum & {11{!below}});
  assign result[11]   = below || (value[23] && !wraps);
  assign clamped      = above || (!value[23] && wraps) || (below && !(&value[22:20] && wraps));
endmodule
