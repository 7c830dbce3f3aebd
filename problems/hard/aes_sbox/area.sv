// Both directions share one inverter, which works in a tower of fields with normal bases, after D.
// Canright's compact S-box. The changes of basis share their XORs. It is deeper than a table. The
// four-bit reciprocal is that of A. Maximov and P. Ekdahl.
module aes_sbox (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       decrypt,
  input  logic [7:0] data,
  output logic       out_valid,
  output logic [7:0] result
);
  // An element of GF(16) with the sums of its bits that a product needs: three for each pair.
  function automatic logic [8:0] factors(input logic [3:0] v);
    logic [1:0] both;
    both    = v[3:2] ^ v[1:0];
    factors = {^both, both, ^v[3:2], v[3:2], ^v[1:0], v[1:0]};
  endfunction

  // p[i] q[i] + p[j] q[j]. Each three bits sum to 0, which makes this one OR-AND gate.
  function automatic logic dot(input logic [2:0] p, q, input int i, j);
    dot = (p[i] || q[j]) && (p[j] || q[i]) && (p[3-i-j] || q[3-i-j]);
  endfunction

  function automatic logic [3:0] times(input logic [8:0] p, q);
    times = {dot(p[5:3], q[5:3], 1, 2), dot(p[5:3], q[5:3], 0, 2),
             dot(p[2:0], q[2:0], 1, 2), dot(p[2:0], q[2:0], 0, 2)}
          ^ {2{dot(p[8:6], q[8:6], 2, 0), dot(p[8:6], q[8:6], 1, 0)}};
  endfunction

  // With a select for each direction, a multiplexer is one small OR-AND gate.
  logic encrypt;
  assign encrypt = in_valid && !decrypt;

  logic [9:1] r;
  logic [7:0] x, forward_in, backward_in, tower;
  assign x = data;

  assign r[1] = x[7] ^ x[5];
  assign r[2] = x[7] ~^ x[4];
  assign r[3] = x[6] ^ x[0];
  assign r[4] = x[5] ~^ r[3];
  assign r[5] = x[4] ^ r[4];
  assign r[6] = x[3] ^ x[0];
  assign r[7] = x[2] ^ r[1];
  assign r[8] = x[1] ^ r[3];
  assign r[9] = x[3] ^ r[8];

  assign forward_in  = {r[7] ~^ r[8], r[5], x[1] ^ r[4], r[1] ~^ r[3],
                        x[1] ^ r[2] ^ r[6], !x[0], r[4], x[2] ~^ r[9]};
  assign backward_in = {r[2], x[4] ^ r[8], x[6] ^ x[4], r[9],
                        x[6] ~^ r[2], r[7], x[4] ^ r[6], x[1] ^ r[5]};
  assign tower       = (~backward_in | {8{encrypt}}) & (~forward_in | {8{decrypt}});

  // The norm is the product of the halves, plus the scaled square of their sum.
  logic [8:0] a, b, both, either, scale;
  logic [3:0] norm;
  logic       pivot;
  assign a      = factors(tower[7:4]);
  assign b      = factors(tower[3:0]);
  assign both   = a & b;
  assign either = a | b;
  assign norm   = {either[6] ^ both[4] ^ (both[5] ^ both[8]),
                   either[7] ^ both[3] ^ (both[5] ^ both[6]),
                   either[2] ^ both[1] ^ (both[6] ^ both[8]),
                   either[0] ^ both[2] ^ (both[7] ^ both[6])};

  // Its reciprocal.
  assign pivot = (norm[3] && norm[1]) == (norm[2] || norm[0]);
  assign scale = factors({norm[1] ? pivot : norm[0], pivot ? norm[0] : !norm[2] || norm[1],
                          norm[3] ? pivot : norm[2], pivot ? norm[2] : !norm[0] || norm[3]});

  logic [10:1] t;
  logic [7:0]  c, forward_out, backward_out;
  assign c = {times(scale, b), times(scale, a)};

  assign t[1]  = c[7] ^ c[3];
  assign t[2]  = c[6] ^ c[4];
  assign t[3]  = c[6] ^ c[0];
  assign t[4]  = c[5] ~^ c[3];
  assign t[5]  = c[5] ~^ t[1];
  assign t[6]  = c[5] ~^ c[1];
  assign t[7]  = c[4] ~^ t[6];
  assign t[8]  = c[2] ^ t[4];
  assign t[9]  = c[1] ^ t[2];
  assign t[10] = t[3] ^ t[5];

  assign forward_out  = {t[4], t[1], t[3], t[5], t[2] ^ t[5], t[3] ^ t[8], t[7], t[9]};
  assign backward_out = {c[4] ~^ c[1], c[1] ^ t[10], c[2] ^ t[10], c[6] ~^ c[1],
                         t[8] ^ t[9], c[7] ~^ t[7], t[6], !c[2]};

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge clk) begin
    result <= ~((backward_out | {8{encrypt}}) & (forward_out | {8{decrypt}}));
  end
endmodule
