// Two ripple subtractors give two quotient bits a cycle, and each pair has its own latches. The
// logic sees no idle inputs, and the rounding nothing until the last step, for a gate on each bit.
module bfloat_divider (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] a,
  input  logic [15:0] b,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] quotient
);
  localparam int N = 9;
  localparam int ROWS = 2;  // quotient bits a cycle
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & carry;
    end
  endfunction

  logic [8:0]  remainder, difference, raised;
  logic [7:0]  remainder_n_q, remainder_d, exponent, fraction;
  logic [6:0]  divisor, rounded;
  logic [15:0] x, y;
  logic [9:0]  digits_l, digits;
  logic [4:0]  at;
  logic [2:0]  step_q;
  logic [1:0]  pair;
  logic        fits, x_zero, y_zero, x_special, y_special, nan, infinite, finite;

  // The steps are 000, 001, 011, 110 and 100.
  assign at        = {step_q[2] && !step_q[1], &step_q[2:1], &step_q[1:0], step_q[1:0] == 2'b01,
                      !step_q[2] && !step_q[0]};
  assign out_valid = at[4];
  assign in_ready  = out_valid && out_ready;
  assign divisor   = in_valid ? b[6:0] : 7'd0;

  always @* begin
    remainder = at[0] ? {2'b01, a[6:0] & {7{in_valid}}} : {~remainder_n_q, 1'b0};
    for (int i = ROWS - 1; i >= 0; i--) begin
      difference  = add({1'b0, ~remainder[7:0]}, {2'b01, divisor}, 1'b0);
      fits        = remainder[8] || !difference[8];
      remainder_d = fits ? ~difference[7:0] : remainder[7:0];
      remainder   = {remainder_d, 1'b0};
      pair[i]     = fits;
    end
  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic work_clk, step_clk;
  assign work_clk = clk || !(rst || in_valid);
  assign step_clk = work_clk || out_valid;

  always_ff @(posedge work_clk) begin
    step_q <= rst ? 3'd0 : {step_q[1] || (step_q[2] && !out_ready), step_q[0], step_q[2:1] == 2'd0};
  end
  always_ff @(posedge step_clk) remainder_n_q <= ~remainder_d;

  for (genvar i = 0; i < 5; i++) begin : g_pair
    logic pair_clk;
    assign pair_clk = work_clk || !at[i];
    always_latch if (!pair_clk) digits_l[8-2*i+:2] = pair;
  end

  assign {x, y} = in_valid ? {a, b} : {16'h3f80, 16'h3f80};
  assign digits = {digits_l[9], out_valid ? digits_l[8:0] : 9'd0};
  assign x_zero = x[14:7] == 8'd0;
  assign y_zero = y[14:7] == 8'd0;
  assign x_special = &x[14:7];
  assign y_special = &y[14:7];
  assign nan = x_special && (|x[6:0] || y_special) || y_special && |y[6:0] || x_zero && y_zero;

  // The exponent plus 129. No quotient is a tie, or rounds up to a power of two.
  assign raised = add(9'(x[14:7]), {1'b0, ~y[14:7]}, digits[9]);
  assign exponent = 8'(add(raised, 9'd127, 1'b0));
  assign fraction = digits[9] ? digits[8:1] : digits[7:0];
  assign rounded = 7'(add(9'(fraction[7:1]), 9'd0, fraction[0]));
  assign infinite = nan || x_special || y_zero || &raised[8:7];
  assign finite = !infinite && !x_zero && !y_special && (raised[8] || raised[7] && |raised[6:1]);

  assign quotient[15] = !nan && x[15] != y[15];
  assign quotient[14:7] = exponent & {8{finite}} | {8{infinite}};
  assign quotient[6:0] = rounded & {7{finite}} | {nan, 6'd0};
endmodule
