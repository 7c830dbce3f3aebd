// The total is 3 (x + 2 x1 + x2 + y1 - 8 y2) + (40 y1 + y2 + e), added by columns in the cycle of
// the offer. Latches on both brackets keep glitches from the last adder, which moves once a sample.
module biquad_filter (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic signed [7:0] x,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [7:0] y
);
  // All samples are offset by 128. The gain is 1, so the offset comes out as it went in.
  logic [14:0] total;
  logic [13:0] outer, outer_l;
  logic [11:0] inner, inner_l;
  logic [7:0]  held, x1_q, x2_q, y1_q, y2_q;
  logic [4:0]  error_q;
  logic        fits, open;

  assign held = (in_valid ? x : 8'd0) ^ 8'h80;

  column_adder #(5, 12, {12'h0ff, 12'h7f8, 12'h0ff, 12'h1fe, 12'h0ff}) first (
    .rows({12'(held), {1'b0, ~y2_q, 3'd0}, 12'(y1_q), 12'(x1_q) << 1, 12'(x2_q)}), .sum(inner)
  );

  column_adder #(3, 14, {14'h1fff, 14'h07f8, 14'h00ff}) beside (
    .rows({14'({y1_q, error_q}), 14'(y1_q) << 3, 14'(y2_q)}), .sum(outer)
  );

  assign open = !clk && in_valid;
  always_latch if (open) {inner_l, outer_l} = {inner, outer};

  // The constant takes off the 3 * 8 * 255 that the complement brings.
  column_adder #(4, 15, {15'h1ffe, 15'h0fff, 15'h3fff, 15'h6818}) second (
    .rows({15'(inner_l) << 1, 15'(inner_l), 15'(outer_l), 15'h6818}), .sum(total)
  );

  assign fits      = total[14:13] == 2'b00;
  assign y         = (fits ? total[12:5] : {8{!total[14]}}) ^ 8'h80;
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic sample_clk;
  assign sample_clk = clk || !(rst || in_valid && out_ready);
  always_ff @(posedge sample_clk) begin
    x1_q    <= held;
    x2_q    <= rst ? 8'h80 : x1_q;
    y1_q    <= rst ? 8'h80 : y ^ 8'h80;
    y2_q    <= rst ? 8'h80 : y1_q;
    error_q <= rst || !fits ? 5'd0 : total[4:0];
  end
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
