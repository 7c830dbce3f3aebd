// Distributed arithmetic: each pair of bits of `b` picks 0, one part of `a` or their sum, so a part
// of the product has six rows, not twelve. Latches hold the operands still between offers.
module complex_multiplier (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic signed [5:0] a_re,
  input  logic signed [5:0] a_im,
  input  logic signed [5:0] b_re,
  input  logic signed [5:0] b_im,
  input  logic              conjugate,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [5:0] re,
  output logic signed [5:0] im
);
  logic [5:0] p, q, r, s;
  logic       flipped;
  always_latch if (in_valid) {flipped, p, q, r, s} = {conjugate, a_re, a_im, b_re, b_im};

  dot_product real_part (.u(p), .v(q), .minus(!flipped), .by_u(r), .by_v(s), .rounded(re));
  dot_product imaginary_part (.u(q), .v(p), .minus(flipped), .by_u(r), .by_v(s), .rounded(im));

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule

// u * by_u + v * by_v, or their difference, rounded and limited.
module dot_product (
  input  logic [5:0] u, v, by_u, by_v,
  input  logic       minus,
  output logic [5:0] rounded
);
  function automatic logic [6:0] ripple(input logic [6:0] p, q, input logic carry);
    for (int i = 0; i < 7; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] ^ q[i] ? carry : p[i];
    end
  endfunction

  logic [77:0] rows;
  logic [12:0] total;
  logic [6:0]  wide_u, signed_v, both;
  logic        fits;

  assign wide_u   = {u[5], u};
  assign both     = ripple(wide_u, {v[5], v} ^ {7{minus}}, minus);
  for (genvar i = 0; i < 7; i++)
    assign signed_v[i] = v[i < 6 ? i : 5] ^ (minus && (v & 6'((1 << i) - 1)) != 6'd0);

  // Each row has its sign bit flipped, which adds 64. The last is complemented, to subtract it.
  for (genvar i = 0; i < 6; i++) begin : g_row
    logic [6:0] picked;
    assign picked = wide_u & {7{by_u[i] && !by_v[i]}} | signed_v & {7{!by_u[i] && by_v[i]}}
                  | both & {7{by_u[i] && by_v[i]}};
    assign rows[13*i+:13] = {6'd0, picked ^ (i < 5 ? 7'h40 : 7'h3f)} << i;
  end

  // The constant completes the subtraction, rounds, and brings the offsets to 4096.
  column_adder #(7, 13, {13'hfe0, 13'h7f0, 13'h3f8, 13'h1fc, 13'h0fe, 13'h07f, 13'd112}) adder (
    .rows({rows, 13'd112}), .sum(total)
  );

  // A tie has left only zeros below the result, and goes to the even side.
  assign fits    = total[12:10] == 3'b011 || total[12:10] == 3'b100;
  assign rounded = {!total[12], fits ? {total[9:6], total[5] && |total[4:0]} : {5{total[12]}}};
endmodule

// Adds the bits of `rows` that `Used` marks, column by column, with the fewest full adders.
module column_adder #(
  parameter int Rows = 3,
  parameter int Width = 8,
  parameter logic [Rows*Width-1:0] Used = '1
) (
  input  logic [Rows*Width-1:0] rows,
  output logic [Width-1:0]      sum
);
  // Nibble r of column c is its number of bits below row r. Nibble `Rows` counts them all.
  function automatic [32*Width-1:0] count_bits(input [Rows*Width-1:0] used);
    integer c, r;
    count_bits = 0;
    for (c = 0; c < Width; c = c + 1)
      for (r = 0; r < Rows; r = r + 1)
        count_bits[32*c+4*r+4+:4] = count_bits[32*c+4*r+:4] + used[r*Width+c];
  endfunction

  // Nibble c is the number of carries into column c.
  function automatic [4*Width+3:0] count_carries(input [32*Width-1:0] bits);
    integer c;
    count_carries = 0;
    for (c = 0; c < Width; c = c + 1)
      count_carries[4*c+4+:4] = (count_carries[4*c+:4] + bits[32*c+4*Rows+:4]) / 2;
  endfunction

  localparam [32*Width-1:0] Below = count_bits(Used);
  localparam [4*Width+3:0] Carries = count_carries(Below);

  // Each adder takes three bits from its column's queue. The column's own bits go through a tree,
  // and then the carries, which come later, through a chain.
  for (genvar c = 0; c < Width; c++) begin : g_column
    localparam int In = Carries[4*c+:4], Adders = Carries[4*c+4+:4];
    localparam int Own = 2 * Adders + 1 - In, Tree = (Own - 1) / 2;
    localparam int Zeros = Own - Below[32*c+4*Rows+:4];  // 1 makes a half adder
    wire [3*Adders:0] queue;
    wire [Adders:0]   carries;

    if (Zeros != 0) assign queue[0] = 1'b0;
    for (genvar r = 0; r < Rows; r++) begin : g_row
      if (Used[r*Width+c]) assign queue[Zeros+Below[32*c+4*r+:4]] = rows[r*Width+c];
    end
    for (genvar n = 0; n < In; n++) begin : g_carry
      localparam int Turn = n + Own - 2 * Tree - 1;
      assign queue[3*(Tree+Turn/2)+1+Turn%2] = g_column[c-1].carries[n];
    end
    for (genvar a = 0; a < Adders; a++) begin : g_adder
      localparam int Place = a < Tree ? Own + a : 3 * a + 3;
      wire p, q, r, odd;
      assign {r, q, p}    = queue[3*a+:3];
      assign odd          = (p | q) & ~(p & q);
      assign queue[Place] = (odd | r) & ~(odd & r);
      assign carries[a]   = p & q | odd & r;
    end
    assign sum[c] = queue[3*Adders];
  end
endmodule
