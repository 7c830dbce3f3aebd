// No registers. Each digit picks its multiple of a power of ten from a small table, and the six are
// added by columns. Latches hold the input between offers. The path is long.
module bcd_to_binary (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] digits,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] value,
  output logic        invalid
);
  // The bits that any multiple of each power can have.
  localparam logic [119:0] Used = {
    20'hfffe0, 20'h1fff0, 20'h03ff8, 20'h003fc, 20'h0007e, 20'h0000f
  };

  logic [119:0] rows;
  logic [23:0]  held;
  logic [5:0]   bad;
  always_latch if (in_valid) held = digits;
  assign rows[19:0] = 20'(held[3:0]);

  for (genvar i = 1; i < 6; i++) begin : g_digit
    logic [19:0] row;
    always @* begin
      row = {20{held[4*i+3]}} & (held[4*i] ? 20'(9 * 10 ** i) : 20'(8 * 10 ** i));
      for (int n = 1; n < 8; n++)
        row |= {20{held[4*i+:3] == 3'(n) && (n > 1 || !held[4*i+3])}} & 20'(n * 10 ** i);
    end
    assign rows[20*i+:20] = row;
  end

  column_adder #(6, 20, Used) adder (.rows, .sum(value));

  for (genvar i = 0; i < 6; i++) assign bad[i] = held[4*i+3] && |held[4*i+1+:2];
  assign invalid   = |bad;
  assign out_valid = in_valid;
  assign in_ready  = out_ready;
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
      assign queue[Place] = odd ^ r;
      assign carries[a]   = p & q | odd & r;
    end
    assign sum[c] = queue[3*Adders];
  end
endmodule
