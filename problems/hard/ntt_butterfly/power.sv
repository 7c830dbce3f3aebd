// Four steps, each with registers of its own that are clocked once for each input, so glitches go
// no further and idle logic holds still: prepare, multiply, reduce by tables, add and subtract.
module ntt_butterfly (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic       inverse,
  input  logic [6:0] a,
  input  logic [6:0] b,
  input  logic [6:0] twiddle,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [6:0] x,
  output logic [6:0] y
);
  localparam int N = 9;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & carry;
    end
  endfunction

  // Takes 113 away if it fits.
  function automatic logic [6:0] reduce(input logic [7:0] n);
    reduce = 7'(add(9'(n), n[7] || &n[6:4] && |n[3:0] ? 9'd15 : 9'd0, 1'b0));
  endfunction

  function automatic logic [6:0] minus(input logic [6:0] m, input logic [6:0] n);
    logic [8:0] gap;
    gap   = add(9'(m), ~9'(n), 1'b1);
    minus = 7'(add(gap, gap[7] ? 9'd113 : 9'd0, 1'b0));
  endfunction

  function automatic logic [6:0] halve(input logic [6:0] n);
    halve = 7'(add(9'(n[6:1]), n[0] ? 9'd57 : 9'd0, 1'b0));
  endfunction

  // n * 2^place, modulo 113.
  function automatic [6:0] residue(input [3:0] n, input int place);
    residue = 7'd0;
    for (int i = 1; i < 16; i++) residue |= 7'((i << place) % 113) & {7{n == 4'(i)}};
  endfunction

  logic [13:0] raw_q;
  logic [8:0]  folded;
  logic [6:0]  a_inverse, b_inverse, w_inverse, factor_q, twiddle_q, product_q, base_q, other;
  logic [1:0]  step_q;  // in Gray code
  logic        backwards, forwards, inverse_q;
  assign out_valid = step_q == 2'b10;
  assign in_ready = out_valid && out_ready;
  assign backwards = in_valid && inverse;
  assign forwards = in_valid && !inverse;
  assign {a_inverse, b_inverse, w_inverse} = backwards ? {a, b, twiddle} : 21'd0;

  // The enables change only while the clock is high, so they need no latches.
  logic step_clk, prepare_clk, multiply_clk, reduce_clk;
  assign step_clk = !clk && (rst || in_valid && (out_ready || !out_valid));
  assign prepare_clk = step_clk && step_q == 2'b00;
  assign multiply_clk = step_clk && step_q == 2'b01;
  assign reduce_clk = step_clk && step_q == 2'b11;

  assign folded = add(add(9'(residue(raw_q[13:10], 10)), 9'(raw_q[6:0]), 1'b0),
      9'(residue(4'(raw_q[9:7]), 7)), 1'b0);

  always_ff @(negedge step_clk) step_q <= rst ? 2'b00 : {step_q[0], !step_q[1]};
  always_ff @(negedge prepare_clk) begin
    factor_q  <= minus(a_inverse, b_inverse) | b & {7{forwards}};
    twiddle_q <= halve(w_inverse) | twiddle & {7{forwards}};
  end
  always_ff @(negedge multiply_clk) raw_q <= factor_q * twiddle_q;
  always_ff @(negedge reduce_clk) begin
    product_q <= reduce(8'(add(9'(folded[6:0]), folded[8] ? 9'd30 : folded[7] ? 9'd15 : 9'd0,
        1'b0)));
    base_q    <= halve(reduce(8'(add(9'(a_inverse), 9'(b_inverse), 1'b0)))) | a & {7{forwards}};
    inverse_q <= inverse;
  end

  assign other = inverse_q ? 7'd0 : product_q;
  assign x = reduce(8'(add(9'(base_q), 9'(other), 1'b0)));
  assign y = inverse_q ? product_q : minus(base_q, other);
endmodule
