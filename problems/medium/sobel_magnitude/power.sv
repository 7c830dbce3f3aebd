// Each column is reduced once, by ripple adders, and the output is computed from the stored sums.
// That halves the chain that glitches. Between columns the clock stops and the inputs are zero.
module sobel_magnitude (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [5:0] top,
  input  logic [5:0] middle,
  input  logic [5:0] bottom,
  output logic       out_valid,
  output logic [7:0] magnitude
);
  function automatic logic [8:0] add(input logic [8:0] p, input logic [8:0] q, input logic c);
    logic carry;
    carry = c;
    for (int i = 0; i < 9; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = (p[i] & q[i]) | ((p[i] | q[i]) & carry);
    end
  endfunction

  logic [8:0] gx, gy;
  logic [7:0] sum, sum0_q, sum1_q, sum2_q, pair, size_x, size_y;
  logic [7:1] pair0_q, pair1_q;
  logic [6:0] slope;
  logic [6:1] slope_q;
  logic [5:0] t, m, b;

  // A reset enters as a column of zeros.
  assign {t, m, b} = {top, middle, bottom} & {18{in_valid && !rst}};

  // A slope has an offset of 64, a pair of 128, and each gradient of 256. A column's slope and sum
  // have the same bit 0, so it is stored once.
  assign sum   = 8'(add(add(9'(t), 9'(b), 1'b0), 9'({m, 1'b0}), 1'b0));
  assign slope = 7'(add(9'(b), {3'd0, ~t}, 1'b1));
  assign pair  = 8'(add(9'(slope), 9'({slope_q, sum0_q[0]}), 1'b0));
  assign gx    = add(9'(sum0_q), {1'b0, ~sum2_q}, 1'b1);
  assign gy    = add(9'({pair0_q, sum0_q[0] ^ sum1_q[0]}), 9'({pair1_q, sum1_q[0] ^ sum2_q[0]}),
                     1'b0);

  // Both gradients have the same bit 0. The 1 that completes the negation of gy is a carry in.
  assign size_x    = 8'(add({1'b0, gx[7:0] ^ {8{!gx[8]}}}, 9'd0, !gx[8]));
  assign size_y    = gy[7:0] ^ {8{!gy[8]}};
  assign magnitude = 8'(add(9'(size_x[7:1]), 9'(size_y[7:1]), gx[0] || !gy[8]));

  always_ff @(posedge clk) out_valid <= in_valid && !rst;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic column_clk;
  assign column_clk = clk || !(rst || in_valid);

  always_ff @(posedge column_clk) begin
    {sum0_q, slope_q} <= {sum, slope[6:1]};
    {sum1_q, pair0_q} <= rst ? {8'd0, 7'd64} : {sum0_q, pair[7:1]};
    {sum2_q, pair1_q} <= {sum1_q, pair0_q};
  end
endmodule
