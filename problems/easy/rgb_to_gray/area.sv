// Factors the weights as 15 * (5 * (r + 2g) + 2b) + 2r - b. Each of the three sums is reduced by
// columns, with the fewest full adders. Their carries ripple, so the path is long.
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
  logic [15:0] r, g, b, u, w, total;
  assign r = 16'(red);
  assign g = 16'(green);
  assign b = 16'(blue);
  assign {u[15:10], w[15:13]} = '0;

  column_adder #(2, 10, {10'h1fe, 10'h0ff}) first (.rows({g[8:0], 1'b0, r[9:0]}), .sum(u[9:0]));
  column_adder #(3, 13, {13'h0ffc, 13'h03ff, 13'h01fe}) second (
    .rows({13'(u << 2), u[12:0], 13'(b << 1)}), .sum(w[12:0])
  );

  // The complements bring 8191 and 255 with them, and the constant takes those off the 128.
  column_adder #(5, 16, {16'hfff0, 16'h1fff, 16'h01fe, 16'h00ff, 16'hdf82}) third (
    .rows({w << 4, ~w, r << 1, ~b, 16'hdf82}), .sum(total)
  );

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge clk) gray <= total[15:8];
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
  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    add3 = {a ^ b ? c : a, a ^ b ^ c};
  endfunction

  function automatic integer used_below(input integer column, row);
    integer r;
    used_below = 0;
    for (r = 0; r < row; r = r + 1) used_below = used_below + Used[r*Width+column];
  endfunction

  function automatic integer carries_into(input integer column);
    integer c;
    carries_into = 0;
    for (c = 0; c < column; c = c + 1) carries_into = (carries_into + used_below(c, Rows)) / 2;
  endfunction

  // A column's bits wait in a queue, from which each adder takes three. Its sum joins them here.
  function automatic integer sum_place(input integer adder, own, adders);
    sum_place = own + 2 * adder + 2;
    if (sum_place < 3 * adder + 3) sum_place = 3 * adder + 3;
    if (sum_place > 2 * adders + 1 + adder) sum_place = 2 * adders + 1 + adder;
  endfunction

  // The other bits fill the places that are left.
  function automatic integer place(input integer n, own, adders);
    integer a;
    place = n;
    for (a = 0; a < adders; a = a + 1) if (sum_place(a, own, adders) <= place) place = place + 1;
  endfunction

  for (genvar c = 0; c < Width; c++) begin : g_column
    localparam int Adders = carries_into(c + 1);
    localparam int Own = 2 * Adders + 1 - carries_into(c);
    localparam int Zeros = Own - used_below(c, Rows);  // 1 makes a half adder
    wire [3*Adders:0] queue;
    wire [Adders:0]   carries;

    if (Zeros != 0) assign queue[0] = 1'b0;
    for (genvar r = 0; r < Rows; r++) begin : g_row
      localparam int Place = Zeros + used_below(c, r);
      if (Used[r*Width+c]) assign queue[Place] = rows[r*Width+c];
    end
    for (genvar n = 0; n < carries_into(c); n++) begin : g_carry
      localparam int Place = place(Own + n, Own, Adders);
      assign queue[Place] = g_column[c-1].carries[n];
    end
    for (genvar a = 0; a < Adders; a++) begin : g_adder
      localparam int Place = sum_place(a, Own, Adders);
      assign {carries[a], queue[Place]} = add3(queue[3*a], queue[3*a+1], queue[3*a+2]);
    end
    assign sum[c] = queue[3*Adders];
  end
endmodule
