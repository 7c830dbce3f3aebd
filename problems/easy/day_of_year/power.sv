// Registers the date behind a clock gate and computes after it, so nothing moves between dates.
// The days before month m are 32 * (m - 2) and a 5-bit rest. It costs a flop, and late outputs.
module day_of_year (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       leap,
  input  logic [3:0] month,
  input  logic [4:0] day,
  output logic       out_valid,
  output logic [8:0] ordinal
);
  function automatic [5:0] ripple(input [5:0] p, input [5:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 6; i++) begin
      ripple[i] = ((p[i] | q[i]) & ~(p[i] & q[i])) ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & carry;
    end
  endfunction

  // From January: 31, 31, 27, 26, 24, 23, 21, 20, 19, 17, 16, 14. January's is one short.
  logic [3:0] month_q, m;
  logic [4:0] rest;
  logic [5:0] low;
  logic       carry_in;
  logic [4:0] day_q;
  logic       leap_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic date_clk, valid_clk;

  assign date_clk  = clk || !in_valid;
  assign valid_clk = clk || !(rst || in_valid != out_valid);

  always_ff @(posedge date_clk) {leap_q, month_q, day_q} <= {leap, month, day};

  assign m        = month_q;
  assign rest[0]  = m[1] ? !(m[0] && m[3]) : m[0] && !m[2];
  assign rest[1]  = (m[2] && !m[0]) || (!m[2] && !m[3]) || (m[3] && m[0] && !m[1]);
  assign rest[2]  = m[3] ? m[1:0] == 2'd0 : m[1] ? m[2] || !m[0] : !m[2];
  assign rest[3]  = m[2] ? !m[1] : !m[3];
  assign rest[4]  = !(&m[3:2]);
  assign carry_in = (leap_q && (m[3] || m[2] || m[0])) || m[3:1] == 3'd0;
  assign low      = ripple(6'(rest), 6'(day_q), carry_in);

  // The month less 2, or less 1 with the carry. January always has the carry.
  logic [3:0] high;
  logic       borrow, borrow2;

  assign borrow  = !(m[0] && low[5]);
  assign borrow2 = borrow && !m[1];
  assign high    = {m[3] && (m[2] || !borrow2), m[2] ^ borrow2, m[1] ^ borrow,
                    (m[0] || low[5]) && borrow};

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
  assign ordinal = {high, low[4:0]};
endmodule
