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
  logic        ready_q, valid_q, stalled, first_open;
  assign in_ready = ready_q;
  assign out_valid = valid_q;
  assign stalled = valid_q && !out_ready;
  // ready_q changes only while the clock is high, so this can't glitch.
  assign first_open = !clk && ready_q;

  logic second_en, second_clk;
  always_latch if (!clk) second_en = !stalled;
  assign second_clk = clk & second_en;

  always_latch if (first_open) first_l[15:0] <= in_data;
  always_latch if (second_clk) out_data <= first_l;
  always_ff @(posedge clk) begin
    valid_q <= !rst && (in_valid || !ready_q || stalled);
    ready_q <= rst || !stalled || ready_q && !in_valid;
  end
endmodule
