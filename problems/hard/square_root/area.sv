// One root bit a cycle from a single ripple subtractor, which afterwards decides the rounding and
// then adds it. The source holds the input. It takes 16 cycles, of which three clear the registers.
module square_root (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] radicand,
  input  logic [1:0]  mode,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] root,
  output logic        exact
);
  logic [13:0] shifted_n, trial, sum;
  logic [12:0] remainder_n_q;
  logic [11:0] floor_q;
  logic [1:0]  beat_q, phase_q, high, low, pair;
  logic [3:0]  beat;
  logic        running, rounding, borrow, fits, take, keep, none_left, down_q;

  // Two Johnson counters. Phases 2, 3 and 1 take the high byte, the low byte and zeros. The beats
  // of phase 0 round, give the result, and clear twice. `in_valid` is low during a reset.
  assign beat      = {beat_q == 2'b11, beat_q == 2'b10, beat_q == 2'b00, beat_q == 2'b01};
  assign rounding  = phase_q == 2'd0 && beat[0] && in_valid;
  assign out_valid = phase_q == 2'd0 && beat[1];
  assign in_ready  = out_valid && out_ready;
  assign running   = in_valid && phase_q != 2'd0;

  assign high = (radicand[15:14] | {2{!beat[0]}}) & (radicand[13:12] | {2{!beat[1]}})
      & (radicand[11:10] | {2{!beat[2]}}) & (radicand[9:8] | {2{!beat[3]}});
  assign low  = (radicand[7:6] | {2{!beat[0]}}) & (radicand[5:4] | {2{!beat[1]}})
      & (radicand[3:2] | {2{!beat[2]}}) & (radicand[1:0] | {2{!beat[3]}});
  assign pair = {2{phase_q[1]}} & (high | {2{phase_q[0]}}) & (low | {2{!phase_q[0]}});

  // ~a + b = ~(a - b), and the carry is the borrow. Rounding leaves ~a = 0, so that the same adder
  // gives the root plus a carry.
  assign shifted_n = {remainder_n_q[11:0], ~pair};
  assign trial     = {floor_q, 2'b01};

  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 14; i++) begin
      if (i == 2) borrow = borrow && !down_q;
      sum[i] = shifted_n[i] ^ trial[i] ^ borrow;
      borrow = (shifted_n[i] && trial[i]) || ((shifted_n[i] ^ trial[i]) && borrow);
    end
  end

  assign fits  = !(borrow && remainder_n_q[12]);
  assign take  = running && fits;
  assign keep  = !take && !rounding;
  assign root  = sum[13:2];
  assign exact = remainder_n_q[12];  // the adder does not need this bit for the root

  // The remainder is minus a square modulo 256, so its lowest set bit below 8 is an even one.
  assign none_left = &(remainder_n_q | 13'h00aa);

  // The enables settle while the clock is high, so OR gates can stop the clocks without a glitch.
  logic step_clk, phase_clk, floor_clk;
  assign step_clk  = clk || (in_valid && out_valid && !out_ready);
  assign phase_clk = clk || (in_valid && !beat[3]);
  assign floor_clk = step_clk || rounding;

  always_ff @(posedge phase_clk) phase_q <= {!phase_q[0], phase_q[1]} & {2{in_valid}};

  // Only every third place is cleared directly. Three shifts carry that to the others.
  always_ff @(posedge floor_clk) floor_q <= {floor_q[10:0], fits} & (12'hdb6 | {12{running}});
  always_ff @(posedge step_clk) begin
    beat_q        <= {!beat_q[0] || !in_valid, beat_q[1] && in_valid};
    remainder_n_q <= (shifted_n[12:0] & {13{keep}}) | (sum[12:0] & {13{take}})
        | (13'h10c3 & {13{!running && !rounding}}) | {!running && none_left, 12'd0};
    down_q        <= rounding && (&floor_q || !((mode[0] && fits) || (mode[1] && !none_left)));
  end
endmodule
