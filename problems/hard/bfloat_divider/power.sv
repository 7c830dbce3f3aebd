// A ripple subtractor gives the quotient's bits in turn, on a gated clock. The exponent, the
// rounding and the outputs see nothing until the last is known, for a gate on each of their
// inputs.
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

  logic [10:0] digits_q, digits_d;  // a 1 runs ahead of the digits, and counts them
  logic [8:0]  remainder, difference, raised;
  logic [7:0]  remainder_q, remainder_d, exponent, fraction;
  logic [6:0]  divisor, rounded;
  logic [15:0] x, y;
  logic [9:0]  digits;
  logic        busy_q, fits, x_zero, y_zero, x_special, y_special, nan, infinite, finite;
  assign out_valid = busy_q && digits_q[10];
  assign in_ready = out_valid && out_ready;
  assign divisor = in_valid ? b[6:0] : 7'd0;

  always @* begin
    remainder = busy_q ? {remainder_q, 1'b0} : {2'b01, a[6:0] & {7{in_valid}}};
    digits_d  = busy_q ? digits_q : 11'd1;
    for (int i = 0; i < ROWS; i++) begin
      difference  = add({1'b0, ~remainder[7:0]}, {2'b01, divisor}, 1'b0);
      fits        = remainder[8] || !difference[8];
      remainder_d = fits ? ~difference[7:0] : remainder[7:0];
      remainder   = {remainder_d, 1'b0};
      digits_d    = {digits_d[9:0], fits};
    end
  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic step_clk;
  assign step_clk = clk || !(in_valid && !out_valid);
  logic busy_clk;
  assign busy_clk = clk || !(rst || in_valid);

  always_ff @(posedge busy_clk) busy_q <= !rst && !in_ready;
  always_ff @(posedge step_clk) begin
    digits_q    <= digits_d;
    remainder_q <= remainder_d;
  end

  assign {x, y, digits} = out_valid ? {a, b, digits_q[9:0]} : {16'h3f80, 16'h3f80, 10'h200};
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
