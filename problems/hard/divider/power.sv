// No registers. The array's rows are in three groups, and the earlier two see the operands only if
// the divisor is short enough to need them, so they mostly rest. The path is very long.
module divider (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] dividend,
  input  logic [15:0] divisor,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] quotient,
  output logic [15:0] remainder
);
  logic [15:0] n, d;
  logic [13:0] n14, d14, left14;
  logic [10:0] n11, d11, left11;
  logic        short14, short11;

  assign n = dividend & {16{in_valid}};
  assign d = divisor & {16{in_valid}};

  assign short14 = in_valid && divisor[15:14] == 2'd0;
  assign n14     = n[15:2] & {14{short14}};
  assign d14     = d[13:0] & {14{short14}};

  assign short11 = short14 && divisor[13:11] == 3'd0;
  assign n11     = n14[13:3] & {11{short11}};
  assign d11     = d14[10:0] & {11{short11}};

  divider_rows #(11, 11, 0, 0) first (
    .awake(short11), .n(n11), .d(d11), .quotient(quotient[15:5]), .left(left11)
  );
  divider_rows #(14, 3, 1, 0) middle (
    .awake(short14), .n({short11 ? left11 : n14[13:3], n14[2:0]}), .d(d14),
    .quotient(quotient[4:2]), .left(left14)
  );
  divider_rows #(16, 2, 1, 1) last (
    .awake(1'b1), .n({short14 ? left14 : n[15:2], n[1:0]}), .d(d),
    .quotient(quotient[1:0]), .left(remainder)
  );

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule

// The last `Rows` rows of a restoring array.
module divider_rows #(
  parameter int Width  = 16,
  parameter int Rows   = 16,
  parameter bit Blocks = 0,  // borrows skip along blocks of four, in place of a Kogge-Stone tree
  parameter bit Flips  = 0   // flip the bits that change, which is slower than a multiplexer
) (
  input  logic             awake,
  input  logic [Width-1:0] n,
  input  logic [Width-1:0] d,
  output logic [Rows-1:0]  quotient,
  output logic [Width-1:0] left
);
  for (genvar k = 0; k < Rows; k++) begin : g_row
    localparam int W = Width - k;

    logic [W-1:0] shifted, borrows, passes, rest;
    logic         fits;

    if (k == Rows - 1) assign shifted = n[Width-1:k];
    else assign shifted = {g_row[k+1].rest, n[k]};

    always @* begin
      borrows = ~shifted & d[W-1:0];
      passes  = ~shifted | d[W-1:0];
      if (Blocks) begin
        for (int i = 1; i < W; i++) begin
          if (i % 4 != 0) begin
            borrows[i] = borrows[i] || (passes[i] && borrows[i-1]);
            passes[i]  = passes[i] && passes[i-1];
          end
        end
        for (int i = 4; i < W; i++) borrows[i] = borrows[i] || (passes[i] && borrows[i-i%4-1]);
      end else begin
        for (int span = 1; span < W; span *= 2) begin
          borrows = borrows | (passes & (borrows << span));
          passes  = passes & (passes << span);
        end
      end
    end

    assign fits        = !borrows[W-1] && d >> W == '0;
    assign rest        = Flips ? shifted ^ ((d[W-1:0] ^ (borrows << 1)) & {W{fits}})
                       : fits ? shifted ^ d[W-1:0] ^ (borrows << 1) : shifted;
    assign quotient[k] = awake && fits;
  end

  assign left = g_row[0].rest;
endmodule
