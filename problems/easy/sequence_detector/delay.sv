// A flop for each prefix of the sequence says that it has just been seen. A clock gate holds them,
// and their polarities are chosen so that a single gate lies between flops.
module sequence_detector (
  input  logic clk,
  input  logic rst,
  input  logic valid,
  input  logic data,
  output logic found
);
  localparam logic [11:0] Sequence = 12'b1011_0100_1011;
  localparam logic [10:0] Inverted = 11'b010_1010_1010;

  logic [10:0] prefix_q;
  logic [11:0] so_far, agrees, seen;
  assign so_far = {1'b1, prefix_q ^ Inverted};
  assign agrees = rst ? 12'd0 : data ? Sequence : ~Sequence;
  assign seen   = so_far & agrees;

  logic bit_en_l, bit_clk;
  always_latch if (!clk) bit_en_l = rst || valid;
  assign bit_clk = clk & bit_en_l;
  always_ff @(posedge bit_clk) prefix_q <= seen[11:1] ^ Inverted;

  logic found_n_q;
  always_ff @(posedge clk) found_n_q <= !(valid && seen[0]);
  assign found = !found_n_q;
endmodule
