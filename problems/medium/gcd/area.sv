// Stein's algorithm with the common twos left in place, so nothing counts them or shifts them
// back. There is one ripple subtractor, which subtracts zero from an even number. Swapping its
// operands takes a cycle.
module gcd (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] divisor
);
  logic [7:0] x_q, taken, difference;
  logic       busy_q, borrow, x_odd, y_odd, swap;

  // A number counts as odd if it has the lowest bit that either has.
  always @* begin
    x_odd = 1'b1;
    y_odd = 1'b1;
    for (int i = 7; i >= 0; i--) begin
      x_odd = x_q[i] || (!divisor[i] && x_odd);
      y_odd = divisor[i] || (!x_q[i] && y_odd);
    end
    taken  = divisor & {8{x_odd}};
    borrow = 1'b0;
    for (int i = 0; i < 8; i++) begin
      difference[i] = x_q[i] ^ taken[i] ^ borrow;
      borrow        = (!x_q[i] && taken[i]) || (x_q[i] == taken[i] && borrow);
    end
  end

  assign swap      = borrow || !y_odd;
  assign in_ready  = !busy_q;
  assign out_valid = busy_q && x_q == 8'd0;

  always_ff @(posedge clk) busy_q <= !rst && (busy_q ? !(out_valid && out_ready) : in_valid);

  logic y_l, y_clk;
  always_latch if (!clk) y_l = busy_q ? swap : in_valid;
  assign y_clk = clk & y_l;

  always_ff @(posedge clk) x_q <= !busy_q ? a : swap ? divisor : difference >> 1;
  always_ff @(posedge y_clk) divisor <= busy_q ? x_q : b;
endmodule
