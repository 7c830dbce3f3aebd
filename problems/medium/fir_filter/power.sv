// Samples take turns between two short delay lines, so half the flops rest, and one operand of each
// first adder. The sum is 8u - (u + 3 * outer), with u = middle + 4 * inner. It costs selectors.
module fir_filter (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  input  logic signed [7:0] sample,
  output logic              out_valid,
  output logic signed [7:0] filtered
);
  localparam int N = 12;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry, one;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      one    = (p[i] || q[i]) && !(p[i] && q[i]);
      add[i] = (one || carry) && !(one && carry);
      carry  = p[i] && q[i] || one && carry;
    end
  endfunction

  // Samples are stored plus 128, so that nothing is signed. The result is then 128 too high.
  logic [7:0]  even0_q, even1_q, even2_q, odd0_q, odd1_q, odd2_q;
  logic [8:0]  even_first, odd_first, outer, middle, inner;
  logic [11:0] u, triple, rest;
  logic [11:0] total;  // in units of 8
  logic        even_q;  // the newest sample is in the even line

  // Each pair of equal taps has a sample in each line.
  assign even_first = 9'(add(12'(even0_q), 12'(odd2_q), 1'b0));
  assign odd_first  = 9'(add(12'(odd0_q), 12'(even2_q), 1'b0));
  assign outer      = even_q ? even_first : odd_first;
  assign middle     = even_q ? odd_first : even_first;

  // The carries in are worth 28 - 2 - 1, and the last subtraction rounds up by 7: 32 in all.
  assign inner  = 9'(add(12'(even1_q), 12'(odd1_q), 1'b1));
  assign u      = {10'(add(12'(middle[8:2]), 12'(inner), 1'b0)), middle[1:0]};
  assign triple = {11'(add(12'(outer[8:1]), 12'(outer), 1'b1)), outer[0]};
  assign rest   = add(u, triple, 1'b1);
  assign total  = add(u, ~12'(rest[11:3]), 1'b1);

  // The total lies from -192 to 2239, so its top two bits tell which end it has passed.
  assign filtered = !total[11] ? {!total[10], total[9:3]} : {total[10], {7{!total[10]}}};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic sample_clk, even_clk, odd_clk, valid_clk;
  assign sample_clk = clk || !(rst || in_valid);
  assign even_clk   = clk || !(rst || in_valid && !even_q);
  assign odd_clk    = clk || !(rst || in_valid && even_q);
  assign valid_clk  = clk || !(rst || in_valid != out_valid);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
  always_ff @(posedge sample_clk) even_q <= !rst && !even_q;

  logic [7:0] arriving;
  assign arriving = rst || !in_valid ? 8'h80 : sample ^ 8'h80;

  always_ff @(posedge even_clk) begin
    even0_q <= arriving;
    even1_q <= rst ? 8'h80 : even0_q;
    even2_q <= even1_q;
  end

  always_ff @(posedge odd_clk) begin
    odd0_q <= arriving;
    odd1_q <= rst ? 8'h80 : odd0_q;
    odd2_q <= rst ? 8'h80 : odd1_q;
  end
endmodule
