// With u = middle + 4 * inner, the sum is 8u - (u + 3 * outer): seven short ripple adders, whose
// carries in add the constant that rounds. They follow the flops, so the output comes late.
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
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] ^ q[i] ? carry : p[i];
    end
  endfunction

  // Samples are stored plus 128, so that nothing is signed. The result is then 128 too high.
  logic [7:0]  x0_q, x1_q, x2_q, x3_q, x4_q, x5_q;
  logic [8:0]  outer, middle, inner;
  logic [11:0] u, triple, rest;
  logic [11:0] total;  // in units of 8

  // The carries in are worth 7 + 28 - 2, and the last subtraction comes out 1 short: 32 in all.
  assign outer = 9'(add(12'(x0_q), 12'(x5_q), 1'b0));
  assign middle = 9'(add(12'(x1_q), 12'(x4_q), 1'b1));
  assign inner = 9'(add(12'(x2_q), 12'(x3_q), 1'b1));
  assign u = {10'(add(12'(middle[8:2]), 12'(inner), 1'b0)), middle[1:0]};
  assign triple = {11'(add(12'(outer[8:1]), 12'(outer), 1'b1)), outer[0]};
  assign rest = add(u, triple, 1'b0);
  assign total = add(u, ~12'(rest[11:3]), 1'b0);

  // The total lies from -192 to 2239, so its top two bits tell which end it has passed.
  assign filtered = !total[11] ? {!total[10], total[9:3]} : {total[10], {7{!total[10]}}};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic sample_clk;
  assign sample_clk = clk || !(rst || in_valid);

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge sample_clk) begin
    x0_q <= rst ? 8'h80 : sample ^ 8'h80;
    x1_q <= rst ? 8'h80 : x0_q;
    x2_q <= rst ? 8'h80 : x1_q;
    x3_q <= rst ? 8'h80 : x2_q;
    x4_q <= rst ? 8'h80 : x3_q;
    x5_q <= x4_q;
  end
endmodule
