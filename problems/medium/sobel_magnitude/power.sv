// Each column is reduced once, by ripple adders. The gradients are registered, which stops their
// glitches, and the output is computed from them. Between columns the clock stops and the inputs
// are held at zero.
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

  logic [8:0] gx, gy, gx_q, gy_q;
  logic [5:0] t, m, b;
  logic [7:0] sum, sum1_q, sum2_q, pair, pair_q, size_x, size_y;
  logic [6:0] slope, slope_q;

  assign {t, m, b} = {top, middle, bottom} & {18{in_valid}};

  // A slope has an offset of 64, a pair of 128, and each gradient of 256.
  assign sum   = 8'(add(add(9'(t), 9'(b), 1'b0), 9'({m, 1'b0}), 1'b0));
  assign slope = 7'(add(9'(b), {3'd0, ~t}, 1'b1));
  assign pair  = 8'(add(9'(slope), 9'(slope_q), 1'b0));
  assign gx    = add(9'(sum), {1'b0, ~sum2_q}, 1'b1);
  assign gy    = add(9'(pair), 9'(pair_q), 1'b0);

  // Both gradients have the same bit 0. The 1 that completes the negation of gy is a carry in.
  assign size_x    = 8'(add({1'b0, gx_q[7:0] ^ {8{!gx_q[8]}}}, 9'd0, !gx_q[8]));
  assign size_y    = gy_q[7:0] ^ {8{!gy_q[8]}};
  assign magnitude = 8'(add(9'(size_x[7:1]), 9'(size_y[7:1]), gx_q[0] || !gy_q[8]));

  always_ff @(posedge clk) out_valid <= in_valid && !rst;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic column_clk;
  assign column_clk = clk || !(rst || in_valid);

  always_ff @(posedge column_clk) begin
    {sum1_q, sum2_q}  <= rst ? 16'd0 : {sum, sum1_q};
    {slope_q, pair_q} <= rst ? {7'd64, 8'd128} : {slope, pair};
    {gx_q, gy_q}      <= {gx, gy};
  end
endmodule
