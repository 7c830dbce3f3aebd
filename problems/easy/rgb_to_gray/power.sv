// Factors the weights as 15 * (5 * (r + 2g) + 2b) + 2r - b, and adds by columns. The register lies
// before the last sum, where it stops glitches. Between pixels the operands and the clock rest.
module rgb_to_gray (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] red,
  input  logic [7:0] green,
  input  logic [7:0] blue,
  output logic       out_valid,
  output logic [7:0] gray
);
  logic [15:0] r, g, b, u, w, v, total;
  assign r = in_valid ? 16'(red) : 16'd0;
  assign g = in_valid ? 16'(green) : 16'd0;
  assign b = in_valid ? 16'(blue) : 16'd0;
  assign {u[15:10], w[15:13], v[15:10]} = '0;

  column_adder #(2, 10, {10'h1fe, 10'h0ff}) first (.rows({g[8:0], 1'b0, r[9:0]}), .sum(u[9:0]));
  column_adder #(3, 13, {13'h0ffc, 13'h03ff, 13'h01fe}) second (
    .rows({13'(u << 2), u[12:0], 13'(b << 1)}), .sum(w[12:0])
  );
  column_adder #(2, 10, {10'h1fe, 10'h0ff}) rest (.rows({r[8:0], 1'b0, ~b[9:0]}), .sum(v[9:0]));

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic pixel_clk;
  assign pixel_clk = clk || !in_valid;

  logic [15:0] w_q, v_q;
  always_ff @(posedge pixel_clk) {w_q, v_q} <= {w, v};

  // The complements bring 8191 and 255 with them, and the constant takes those off the 128.
  column_adder #(4, 16, {16'hfff0, 16'h1fff, 16'h03ff, 16'hdf82}) third (
    .rows({w_q << 4, ~w_q, v_q, 16'hdf82}), .sum(total)
  );
  assign gray = total[15:8];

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
