// A carry-save tree and an adder come before the flops, and the shift and rounding after, so the
// multiplier's glitches go no further. While idle, the operands are held still and the clock
// stops.
module half_multiplier (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] a,
  input  logic [15:0] b,
  output logic        out_valid,
  output logic [15:0] product,
  output logic        inexact
);
  localparam int C = 22;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

  logic [241:0] rows;
  logic [43:0]  t0, t1, t2, t3, t4, t5, t6, t7, t8;
  logic [21:0]  raw, raw_q;
  logic [15:0]  x, y;
  logic [10:0]  x_digits, y_digits, small_digits;
  logic [6:0]   scale, exponent;
  logic [5:0]   exponent_q;
  logic [4:0]   shift_q;
  logic [3:0]   place;
  logic         zero, special, tiny, carry, sign_q, special_q, nan_q;
  assign {x, y} = in_valid ? {a, b} : 32'h3c00_2c00;
  assign x_digits = {|x[14:10], x[9:0]};
  assign y_digits = {|y[14:10], y[9:0]};
  assign zero = x_digits == 11'd0 || y_digits == 11'd0;
  assign special = &x[14:10] || &y[14:10];

  for (genvar i = 0; i < 11; i++) assign rows[22*i+:22] = 22'(x_digits & {11{y_digits[i]}}) << i;
  assign t0 = compress(rows[0+:22], rows[22+:22], rows[44+:22]);
  assign t1 = compress(rows[66+:22], rows[88+:22], rows[110+:22]);
  assign t2 = compress(rows[132+:22], rows[154+:22], rows[176+:22]);
  assign t3 = compress(t0[21:0], t0[43:22], t1[43:22]);
  assign t4 = compress(rows[198+:22], rows[220+:22], t2[21:0]);
  assign t5 = compress(t1[21:0], t3[21:0], t3[43:22]);
  assign t6 = compress(t2[43:22], t4[21:0], t4[43:22]);
  assign t7 = compress(t5[21:0], t5[43:22], t6[43:22]);
  assign t8 = compress(t6[21:0], t7[21:0], t7[43:22]);

  // The place of the leading 1 of a subnormal operand, or 10. If both are, the product vanishes.
  assign small_digits = {x_digits[10] && y_digits[10], x[9:0] & {10{!x_digits[10]}} |
      y[9:0] & {10{!y_digits[10]}}};
  always @* begin
    place = 4'd0;
    for (int i = 1; i < 11; i++) if (small_digits[i]) place = 4'(i);
    carry = 1'b0;
    for (int i = 0; i < 22; i++) begin
      raw[i] = t8[22+i] ^ t8[i] ^ carry;
      carry  = t8[22+i] & t8[i] | (t8[22+i] ^ t8[i]) & carry;
    end
  end
  assign scale = 7'(x[14:10] | 5'(!x_digits[10])) + 7'(y[14:10] | 5'(!y_digits[10])) - 7'd26;
  assign exponent = scale + 7'(place);  // less 1, if the product of the significands is below 2
  assign tiny = exponent[6] || zero;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic operand_clk;
  assign operand_clk = clk || !in_valid;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge operand_clk) begin
    raw_q      <= raw;
    shift_q    <= tiny ? -scale[4:0] : 5'(place);
    exponent_q <= tiny ? 6'd0 : exponent[5:0];
    sign_q     <= x[15] ^ y[15];
    special_q  <= special;
    nan_q      <= &x[14:10] && |x[9:0] || &y[14:10] && |y[9:0] || special && zero;
  end

  logic [22:0] shifted;
  logic [15:0] rounded;
  logic        sticky, infinite;
  always @* begin
    shifted = {raw_q, 1'b0};
    sticky  = 1'b0;
    for (int k = 4; k >= 0; k--)
      if (shift_q[k]) begin
        sticky  = sticky || (shifted & ~({23{1'b1}} << (1 << k))) != 23'd0;
        shifted = shifted >> (1 << k);
      end
    // The hidden bit adds the 1 that the exponent lacks, or 2 from the higher place.
    if (shifted[12]) {shifted[10:0], sticky} = {shifted[11:1], sticky || shifted[0]};
    rounded = {exponent_q + {4'd0, shifted[12], shifted[11] && !shifted[12]}, shifted[10:1]} +
        16'(shifted[0] && (sticky || shifted[1]));
  end
  assign infinite = special_q || rounded[15] || &rounded[14:10];
  assign product = {sign_q && !nan_q, infinite ? {5'h1f, nan_q, 9'd0} : rounded[14:0]};
  assign inexact = !special_q && (infinite || shifted[0] || sticky);
endmodule
