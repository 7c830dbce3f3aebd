// One array, whose rows the bits of alpha pick, added by columns. Between pixels its operands are
// held at zero and the clock stops. The division follows the register, which stops the glitches.
module alpha_blend (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [5:0] front,
  input  logic [5:0] back,
  input  logic [5:0] alpha,
  output logic       out_valid,
  output logic [5:0] blended
);
  logic [71:0] rows;
  logic [11:0] total, total_q;
  logic [5:0]  p, q, weight;
  logic        carry;

  assign {p, q, weight} = in_valid ? {front, back, alpha} : 18'd0;
  for (genvar i = 0; i < 6; i++)
    assign rows[12*i+:12] = {6'd0, (p | {6{!weight[i]}}) & (q | {6{weight[i]}})} << i;

  column_adder #(7, 12, {12'h7e0, 12'h3f0, 12'h1f8, 12'h0fc, 12'h07e, 12'h03f, 12'd32}) array (
    .rows({rows, 12'd32}), .sum(total)
  );

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic pixel_clk;
  assign pixel_clk = clk || !in_valid;

  // 64h + l is 63h + (h + l), so the quotient is h plus the carry of h + l.
  logic up, up_q;
  always @* begin
    up = 1'b0;
    for (int i = 0; i < 6; i++) up = total[i] && total[i+6] || (total[i] || total[i+6]) && up;
  end

  always_ff @(posedge pixel_clk) {total_q, up_q} <= {total, up};

  always @* begin
    carry = up_q;
    for (int i = 0; i < 6; i++) {carry, blended[i]} = {carry && total_q[i+6], carry ^ total_q[i+6]};
  end

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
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

  // How many carries come before the sum of adder `a` in its column's queue.
  function automatic integer carries_ahead(input integer a, own, carries);
    carries_ahead = 2 * a + 3 - own > a + 1 ? 2 * a + 3 - own : a + 1;
    if (carries_ahead > carries) carries_ahead = carries;
  endfunction

  // How many sums come before carry `n`.
  function automatic integer sums_ahead(input integer n, own, carries, adders);
    integer a;
    sums_ahead = 0;
    for (a = 0; a < adders; a = a + 1)
      if (carries_ahead(a, own, carries) <= n) sums_ahead = a + 1;
  endfunction

  // Each adder takes three bits from its column's queue. After the column's own bits, carries and
  // sums alternate, so an adder's inputs arrive at about the same time.
  for (genvar c = 0; c < Width; c++) begin : g_column
    localparam int In = Carries[4*c+:4], Adders = Carries[4*c+4+:4];
    localparam int Own = 2 * Adders + 1 - In;
    localparam int Zeros = Own - Below[32*c+4*Rows+:4];  // 1 makes a half adder
    wire [3*Adders:0] queue;
    wire [Adders:0]   carries;

    if (Zeros != 0) assign queue[0] = 1'b0;
    for (genvar r = 0; r < Rows; r++) begin : g_row
      if (Used[r*Width+c]) assign queue[Zeros+Below[32*c+4*r+:4]] = rows[r*Width+c];
    end
    for (genvar n = 0; n < In; n++) begin : g_carry
      localparam int Place = Own + n + sums_ahead(n, Own, In, Adders);
      assign queue[Place] = g_column[c-1].carries[n];
    end
    for (genvar a = 0; a < Adders; a++) begin : g_adder
      localparam int Place = Own + a + carries_ahead(a, Own, In);
      wire p, q, r, odd;
      assign {r, q, p}    = queue[3*a+:3];
      assign odd          = (p | q) & ~(p & q);
      assign queue[Place] = (odd | r) & ~(odd & r);
      assign carries[a]   = p & q | odd & r;
    end
    assign sum[c] = queue[3*Adders];
  end
endmodule
