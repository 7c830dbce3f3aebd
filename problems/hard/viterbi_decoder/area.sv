// One trellis step a cycle, with the decisions in latches and traced back on the way out. In every
// step one butterfly adds 1 to all its branches, so two states tie and only three metrics are kept.
module viterbi_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] received,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  message,
  output logic [2:0]  distance
);
  // A state is the last two message bits, with the newer in bit 1. The twins are the two states
  // that tie. `near_q` and `far_q` are the signed metrics of the other two, less that of the twins.
  logic [7:0] at;
  logic [3:0] choices;
  logic [2:0] step_q, twins_q, near_q, far_q, flat, sharp, gain, near, far, added;
  logic [1:0] pair;
  logic       side, side_q, close, close_q, swap, flat_odd, near_odd, far_odd, clear;

  function automatic logic [2:0] add(input logic [2:0] p, q, input logic carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 3; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = (p[i] && q[i]) || (carry && p[i] != q[i]);
    end
  endfunction

  assign at        = 8'd1 << step_q;
  assign out_valid = at[7];
  assign in_ready  = out_valid && out_ready;
  assign clear     = out_valid || !in_valid;

  assign pair = received[{step_q, 1'b0}+:2];

  // The sharp butterfly, whose branches cost 0 or 2, is on this side. `close` is the newer bit of
  // the state that its twin reaches for nothing. Each butterfly starts from a twin and one other.
  assign side  = ^pair;
  assign close = pair[1] == side_q;
  assign swap  = close_q == side;
  assign flat  = swap ? far_q : near_q;
  assign sharp = swap ? near_q : far_q;

  // Against the old twins: 1 + min(flat, 0), min(sharp + 2, 0) and min(sharp, 2).
  assign gain = {flat[2] && !(&flat[1:0]), flat[2] && ^flat[1:0], !(flat[2] && flat[0])};
  assign near = {{2{sharp[2] && !sharp[1]}}, sharp[2] && !sharp[1] && sharp[0]};
  assign far  = {sharp[2:1], sharp[0] && (sharp[2] || !sharp[1])};

  // Whether the path from the odd state wins, which it does only if strictly better.
  assign flat_odd = side_q ? flat[2] : !flat[2] && |flat[1:0];
  assign near_odd = side_q ? sharp[2] && !sharp[1] : !sharp[2] || &sharp[1:0];
  assign far_odd  = side_q ? sharp[2] || !sharp[1] : !sharp[2] && &sharp[1:0];

  for (genvar s = 0; s < 4; s++) begin : g_state
    assign choices[s] = side != s[0] ? flat_odd : close == s[1] ? near_odd : far_odd;
  end

  // The last step follows state 0, and the others the twins.
  assign added    = !at[7] || side ? gain : close ? far : near;
  assign distance = add(twins_q, added, 1'b0);

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  // A start that costs the other states 3 keeps them from winning.
  always_ff @(posedge step_clk) begin
    step_q  <= in_valid ? step_q ^ {&step_q[1:0], step_q[0], 1'b1} : 3'd0;
    twins_q <= clear ? 3'd3 : distance;
    near_q  <= clear ? -3'd3 : add(near, ~gain, 1'b1);
    far_q   <= clear ? 3'd0 : add(far, ~gain, 1'b1);
    side_q  <= !clear && side;
    close_q <= !clear && close;
  end

  logic [7:0] traced;

  assign traced[7:5] = {2'b00, choices[0]};
  assign message     = traced[5:0];

  for (genvar t = 2; t < 7; t++) begin : g_step
    logic [3:0] choices_l;
    logic       open;

    assign open = !clk && at[t];
    always_latch if (open) choices_l = choices;
    assign traced[t-2] = choices_l[traced[t-1+:2]];
  end
endmodule
