// A quarter of a century year is 25 n. As 25 is 1 modulo 8, its low bits are those of n, and the
// rest is 3 (n mod 8) + 25 (n / 8). One narrow subtraction and a small table check that.
module leap_year (
  input  logic [11:0] year,
  output logic        leap
);
  function automatic logic [6:0] ripple(input logic [6:0] p, q, input logic carry);
    for (int i = 0; i < 7; i++) begin
      logic one;
      one = (p[i] || q[i]) && !(p[i] && q[i]);
      ripple[i] = (one || carry) && !(one && carry);
      carry = p[i] && q[i] || one && carry;
    end
  endfunction

  logic [9:0] quarter;
  logic [6:0] rest;
  logic [4:0] thrice;
  logic [2:0] n;
  logic       fourth, century;
  assign fourth  = year[1:0] == 2'd0;
  assign quarter = year[11:2];
  assign n       = quarter[2:0];

  // Multiples of 400 are leap years anyway, so n is never taken to be 0 or 4.
  assign thrice = {n[2] && n[1], n[2] ? !n[1] : n[1] && n[0], n[2] ? !(n[1] && !n[0])
      : !n[0], !(n[1] && n[0]), n[0]};
  assign rest   = ~ripple(~quarter[9:3], 7'(thrice), 1'b0);
  assign century = rest[3] == rest[0] && rest[4] == (rest[1] ^ rest[0])
      && rest[5] == (rest[2] || rest[1] && !rest[0]) && rest[6] == (rest[2] || &rest[1:0])
      && !(rest[2] && |rest[1:0]);
  assign leap = fourth && !(century && n[1:0] != 2'd0);
endmodule
