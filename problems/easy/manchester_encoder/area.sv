// The byte stays in latches, which are open late in each idle cycle, and the counter picks its bits
// out. Nothing shifts, so no bit needs a flop or a load selector. The enable has half a cycle.
module manchester_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       send,
  input  logic [7:0] data,
  output logic       busy,
  output logic       line
);
  logic [7:0] byte_l;
  logic [3:0] count_q;
  logic       open;

  // Stored inverted, which saves gates.
  logic busy_n_q;

  assign busy = ~busy_n_q;

  assign line = busy && |(byte_l & (8'd1 << count_q[3:1])) == count_q[0];

  // `busy` changes only while the clock is high, so this can't glitch.
  assign open = !clk && !busy;

  always_latch if (open) byte_l = data;

  always_ff @(posedge clk) begin
    busy_n_q <= ~(!rst && (busy ? !(&count_q) : send));
    count_q  <= busy ? count_q ^ {&count_q[2:0], &count_q[1:0], count_q[0], 1'b1} : 4'd0;
  end
endmodule
