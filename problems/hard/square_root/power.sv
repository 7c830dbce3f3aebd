// A triangular array in six slices, whose registers load in turn, once for each input. So each row
// works once, and glitches end at the next slice. It is large, and takes seven cycles.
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
  localparam int N = 15;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ (q[i] ^ carry);
      carry  = carry & q[i] | (carry | q[i]) & p[i];
    end
  endfunction

  // One row: {the root's bits, the remainder} after two more bits of the radicand. Where the trial
  // fits, it flips the bits that differ, which takes fewer gates than a multiplexer.
  function automatic [27:0] row(input [27:0] state, input [1:0] pair, input int number);
    logic [14:0] shifted, difference;
    logic        fits;
    shifted    = {state[12:0], pair};
    difference = ~add(~shifted, {state[27:15], 2'b01}, 1'b0);
    fits       = !difference[number+2];
    row        = {state[26:15], fits,
                  (shifted ^ ((difference ^ shifted) & {15{fits}})) & ~(15'h7ffc << number)};
  endfunction

  logic [27:0] first, last, four_l, six_q, eight_l, ten_q, twelve_l;
  logic [7:0]  top;
  logic [5:0]  slice_clk;
  logic [3:0]  bits4_l, bits6_q;
  logic [2:0]  step_q;  // in Gray code
  logic        step_clk, up_l;
  assign out_valid = step_q == 3'b101;
  assign in_ready = out_valid && out_ready;

  // The enables change only while the clock is high, so they need no latches.
  assign step_clk = !clk && (rst || in_valid && (out_ready || !out_valid));
  for (genvar i = 0; i < 6; i++) assign slice_clk[i] = step_clk && step_q == 3'(i ^ i >> 1);

  always_ff @(negedge step_clk)
    step_q <= rst || out_valid ? 3'd0 :
        {step_q[0] ? step_q[2] : step_q[1], step_q[0] ? !step_q[2] : step_q[1],
        step_q[2] == step_q[1]};

  assign top = in_valid ? radicand[15:8] : 8'd0;
  assign first = row(row(row(row(28'd0, top[7:6], 0), top[5:4], 1), top[3:2], 2), top[1:0], 3);
  // The thirteenth row gives the bit that rounds.
  assign last = row(twelve_l, 2'd0, 12);

  // Latches cost less than flops, but a path through all of them would miss the clock.
  always_latch if (slice_clk[0]) {four_l, bits4_l} = {first, radicand[7:4]};
  always_ff @(negedge slice_clk[1]) {six_q, bits6_q} <=
      {row(row(four_l, bits4_l[3:2], 4), bits4_l[1:0], 5), radicand[3:0]};
  always_latch if (slice_clk[2]) eight_l = row(row(six_q, bits6_q[3:2], 6), bits6_q[1:0], 7);
  always_ff @(negedge slice_clk[3]) ten_q <= row(row(eight_l, 2'd0, 8), 2'd0, 9);
  always_latch if (slice_clk[4]) twelve_l = row(row(ten_q, 2'd0, 10), 2'd0, 11);

  assign exact = eight_l[14:0] == 15'd0;
  always_latch if (slice_clk[5]) up_l =
      (mode[0] && last[15] || mode[1] && !exact) && twelve_l[26:15] != 12'hfff;
  assign root = 12'(add(15'(twelve_l[26:15]), 15'd0, up_l));
endmodule
