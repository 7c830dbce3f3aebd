// The addend is aligned to the product in a 17-bit window. The flops follow the adder, so its
// glitches don't reach the normaliser. While idle, the inputs are held still and the clock stops.
module fp8_fused_multiply_add (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] a,
  input  logic [7:0] b,
  input  logic [7:0] c,
  output logic       out_valid,
  output logic [7:0] result
);
  localparam int N = 14;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & carry;
    end
  endfunction

  // The exponent, with that of a subnormal taken as 1.
  function automatic logic [3:0] scale(input logic [7:0] number);
    scale = number[6:3] | 4'(number[6:3] == 4'd0);
  endfunction

  function automatic logic [3:0] digits(input logic [7:0] number);
    digits = {|number[6:3], number[2:0]};
  endfunction

  logic [16:0] aligned, total;
  logic [7:0]  x, y, z, raw, rounded;
  logic [5:0]  gap;
  logic [4:0]  scales, right, exponent, kept;
  logic [3:0]  y_digits;
  logic        nan, opposed, follows, negative, sticky, up, cancelled;
  assign {x, y, z} = in_valid ? {a, b, c} : 24'h383038;
  assign nan = &x[6:0] || &y[6:0] || &z[6:0];
  assign opposed = x[7] ^ y[7] ^ z[7];
  assign y_digits = digits(y);

  // A product below a quarter of the addend's last place need not move any further down.
  assign scales = 5'(add(14'(scale(x)), 14'(scale(y)), 1'b0));
  assign gap = 6'(add(14'(scales), ~14'(scale(z)), 1'b1));
  assign follows = !gap[5] && digits(x) != 4'd0 && y_digits != 4'd0;
  assign right = follows ? gap[4:0] : 5'd0;

  always @* begin
    raw = 8'(digits(x) & {4{y_digits[0]}});
    for (int i = 1; i < 4; i++) raw[i+:5] =
        5'(add(14'(raw[i+:4]), 14'(digits(x) & {4{y_digits[i]}}), 1'b0));

    // Bit 0 stands for all that lies below.
    aligned = {digits(z), 13'd0};
    for (int k = 0; k < 4; k++)
      if (right[k]) aligned = aligned >> (1 << k) |
          17'((aligned & ~(17'h1ffff << (1 << k))) != 17'd0);
    if (right[4]) aligned = 17'(digits(z) != 4'd0);

  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic sum_clk;
  assign sum_clk = clk || !in_valid;

  logic [16:0] sum, sum_q;
  logic [4:0]  top_q;
  logic        nan_q, sign_q, opposed_q;
  assign sum = {add(aligned[16:3], 14'(raw) ^ {14{opposed}}, opposed), aligned[2:0]};

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge sum_clk) begin
    {sum_q, nan_q, sign_q, opposed_q} <= {sum, nan, z[7], opposed};
    negative <= opposed && sum[16] && !aligned[16];
    top_q    <= follows ? scales : 5'(scale(z));
  end

  // Normalises as far as the exponent allows.
  always @* begin
    {total, exponent} = {sum_q, top_q};
    for (int k = 3; k >= 0; k--)
      if ((total ^ {17{negative}}) >> (17 - (1 << k)) == 17'd0 && exponent > 5'(1 << k)) begin
        total    = total << (1 << k);
        exponent = 5'(add(14'(exponent), 14'h3fff << k, 1'b0));
      end
  end

  // Inverting leaves a negative sum's magnitude a last place short, which rounding makes good.
  assign kept = total[16:12] ^ {5{negative}};
  assign sticky = total[11:0] != 12'd0;
  assign up = kept[0] ? negative || sticky || kept[1] : negative && !sticky && kept[1];
  assign rounded = {kept[4] ? exponent : 5'd0, kept[3:1]};
  assign cancelled = opposed_q && !negative && kept == 5'd0 && !sticky;
  assign result[7] = !nan_q && !cancelled && sign_q != negative;
  assign result[6:0] = nan_q || rounded[7] || &rounded[6:1] ? {6'h3f, nan_q} :
      7'(add(14'(rounded), 14'd0, up));
endmodule
