// The two latches that make up a flop can each hold a word if they are opened separately, so there
// are no multiplexers and half the storage. The first latch's enable has only half a cycle.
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
  logic [15:0] first_l;
  logic        full_q, moves, none, first_shut;

  assign in_ready = !full_q;
  assign moves    = rst || out_ready || !out_valid;
  assign none     = !(full_q || in_valid);

  // full_q changes only while the clock is high, so this can't glitch.
  assign first_shut = clk || full_q;

  logic second_en, second_clk;
  always_latch if (!clk) second_en = moves;
  assign second_clk = clk & second_en;

  always_latch if (!first_shut) first_l <= in_data;
  always_latch if (second_clk) out_data <= first_l;

  always_ff @(posedge second_clk) out_valid <= !(rst || none);
  always_ff @(posedge clk) full_q <= !(moves || none);
endmodule
