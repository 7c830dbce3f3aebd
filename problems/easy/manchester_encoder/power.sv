// The byte is written once, and a Gray counter picks its bits out, so each busy cycle clocks just
// one flop. The counter's parity is the half of the bit. That takes eight clock gates.
module manchester_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       send,
  input  logic [7:0] data,
  output logic       busy,
  output logic       line
);
  logic [7:0] byte_q, ordered;
  logic       second, take, g0_q, g1_q, g2_q, g3_q;

  // `ordered` has each bit at the place that the counter's top three bits, reversed, give it.
  assign second  = g0_q ^ (g1_q ^ (g2_q ^ g3_q));
  assign take    = send && !busy;
  assign ordered = {byte_q[5], byte_q[2], byte_q[6], byte_q[1],
                    byte_q[4], byte_q[3], byte_q[7], byte_q[0]};
  assign line    = busy && ordered[{g1_q, g2_q, g3_q}] == second;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic g0_clk, odd_clk, g1_clk, upper_clk, g2_clk, g3_clk, state_clk, load_clk;

  assign g0_clk    = clk || !(rst || (busy && !second));
  assign odd_clk   = clk || !(rst || second || take);
  assign g1_clk    = odd_clk || !(rst || g0_q);
  assign upper_clk = odd_clk || !(rst || !g0_q);
  assign g2_clk    = upper_clk || !(rst || g1_q);
  assign g3_clk    = upper_clk || !(rst || !g1_q);
  assign state_clk = g3_clk || !(rst || !g2_q);
  assign load_clk  = state_clk || busy;

  always_ff @(posedge g0_clk) g0_q <= !rst && !g0_q;
  always_ff @(posedge g1_clk) g1_q <= !rst && !g1_q;
  always_ff @(posedge g2_clk) g2_q <= !rst && !g2_q;
  always_ff @(posedge g3_clk) g3_q <= !rst && g2_q;
  always_ff @(posedge state_clk) busy <= !rst && !busy;
  always_ff @(posedge load_clk) byte_q <= data;
endmodule
