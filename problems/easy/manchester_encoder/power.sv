// The byte is written once, and a counter picks its bits out. All flops but one are clocked only
// when they may change. That takes five clock gates.
module manchester_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       send,
  input  logic [7:0] data,
  output logic       busy,
  output logic       line
);
  logic [7:0] byte_q;
  logic [2:0] left;
  logic       second_q, take;

  assign take = send && !busy;
  assign line = busy && byte_q[~left] == second_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk, state_clk;

  assign bit_clk   = clk || !(rst || second_q);
  assign state_clk = clk || !(rst || take || (second_q && left == 3'd0));

  logic load_clk;
  assign load_clk = state_clk || busy;
  always_ff @(posedge load_clk) byte_q <= data;

  gated_counter #(3) counter (.clk(bit_clk), .restart(rst), .count(left));

  always_ff @(posedge clk) second_q <= !rst && busy && !second_q;
  always_ff @(posedge state_clk) busy <= !rst && !busy;
endmodule

// Counts down, and clocks a bit only when it changes. `restart` sets all bits.
module gated_counter #(
  parameter int Width = 4
) (
  input  logic             clk,
  input  logic             restart,
  output logic [Width-1:0] count
);
  for (genvar i = 0; i < Width; i++) begin : g_bit
    logic bit_clk, bit_d, bit_q;

    if (i == 0) assign bit_clk = clk;
    else assign bit_clk = g_bit[i-1].bit_clk || !g_bit[i-1].bit_d;

    assign bit_d    = restart || !bit_q;
    assign count[i] = bit_q;

    always_ff @(posedge bit_clk) bit_q <= bit_d;
  end
endmodule
