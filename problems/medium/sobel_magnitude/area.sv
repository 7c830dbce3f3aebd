// The kernels are separable, so each column is reduced once and its sums are stored in place of
// its pixels. Slopes have an offset, which needs no sign bits. The adders ripple, so the path is
// long.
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
      add[i] = ((p[i] | q[i]) & ~(p[i] & q[i])) ^ carry;
      carry  = (p[i] & q[i]) | ((p[i] | q[i]) & ~(p[i] & q[i]) & carry);
    end
  endfunction

  logic [8:0] gx, gy;
  logic [7:0] sum, sum1_q, sum2_n_q, pair, pair1, size_x, size_y, half;
  logic [6:0] slope, slope1;
  logic [7:1] pair_q;
  logic [6:1] slope_q;
  logic       flip;

  // A column's slope and sum have the same bit 0, so it is stored once.
  assign slope1 = {slope_q, sum1_q[0]};
  assign pair1  = {pair_q, sum1_q[0] == sum2_n_q[0]};

  // A slope has an offset of 64, a pair of 128, and each gradient of 256.
  assign sum   = 8'(add(add(9'(top), 9'(bottom), 1'b0), 9'({middle, 1'b0}), 1'b0));
  assign slope = 7'(add(9'(bottom), {3'd0, ~top}, 1'b1));
  assign pair  = 8'(add(9'(slope), 9'(slope1), 1'b0));
  assign gx    = add(9'(sum), {1'b0, sum2_n_q}, 1'b1);
  assign gy    = add(9'(pair), 9'(pair1), 1'b0);

  // Negating inverts the bits above the lowest 1.
  always @* begin
    flip = 1'b0;
    for (int i = 0; i < 8; i++) begin
      size_x[i] = gx[i] ^ flip;
      flip      = flip || (gx[i] && !gx[8]);
    end
  end

  // Both gradients have the same bit 0. The 1 that completes the negation of gy is a carry in.
  assign size_y = gy[7:0] ^ {8{!gy[8]}};
  assign half   = 8'(add(9'(size_x[7:1]), 9'(size_y[7:1]), gx[0] || !gy[8]));

  always_ff @(posedge clk) out_valid <= in_valid && !rst;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic column_clk;
  assign column_clk = clk || !(rst || in_valid);

  always_ff @(posedge column_clk) begin
    {sum1_q, sum2_n_q} <= rst ? 16'h00ff : {sum, ~sum1_q};
    {slope_q, pair_q}  <= rst ? {6'd32, 7'd64} : {slope[6:1], pair[7:1]};
    magnitude          <= half;
  end
endmodule
