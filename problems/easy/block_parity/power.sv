// Each row's parity is written once, into its own latch. A column or a bit of the counter is
// clocked only when it may change, and the data is held still between bytes. It takes many gates.
module block_parity (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  output logic       out_valid,
  output logic [7:0] rows,
  output logic [7:0] columns
);
  logic [7:0] held;
  logic [2:0] left;
  logic       parity, eighth, first;

  assign held   = data & {8{in_valid}};
  assign parity = ^held;
  assign first  = &left;
  assign eighth = in_valid && left == 3'd0;

  // An enable settles while the clock is high, so a gate can stop the clock without a latch.
  logic byte_clk, valid_clk;

  assign byte_clk  = !clk && (in_valid || rst);
  assign valid_clk = !clk && (rst || eighth || out_valid);

  gated_counter #(3) counter (.clk(byte_clk), .restart(rst), .count(left));

  always_ff @(negedge valid_clk) out_valid <= eighth && !rst;

  for (genvar i = 0; i < 8; i++) begin : g_column
    logic column_q, column_clk;

    assign column_clk = byte_clk && (first || held[i]);
    assign columns[i] = column_q;

    always_ff @(negedge column_clk) column_q <= held[i] && (first || !column_q);
  end

  for (genvar i = 0; i < 8; i++) begin : g_row
    logic row_q, half_clk, row_clk;

    assign half_clk = byte_clk && (left[2] == (i < 4));
    assign row_clk  = half_clk && (left[1:0] == ~2'(i));

    // Only the first row is written while the last block's result is still being read.
    if (i == 0) always_ff @(negedge row_clk) row_q <= parity;
    else always_latch if (row_clk) row_q = parity;
    assign rows[i] = row_q;
  end
endmodule

// Counts down, and clocks a bit only when it changes. `restart` sets all bits.
module gated_counter #(
  parameter int Width = 4
) (
  input  logic             clk,
  input  logic             restart,
  output logic [Width-1:0] count
);
  for (genvar i = 0; i < Width; i++) begin : g_bit
    logic bit_clk, bit_d, bit_q;

    if (i == 0) assign bit_clk = clk;
    else assign bit_clk = g_bit[i-1].bit_clk && g_bit[i-1].bit_d;

    assign bit_d    = restart || !bit_q;
    assign count[i] = bit_q;

    always_ff @(negedge bit_clk) bit_q <= bit_d;
  end
endmodule
