// The multiplier comes before the flops and the rounding after, so its glitches go no further. The
// shifter and its flops rest unless a number is subnormal or special, which costs a bypass.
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
  logic [21:0] raw;
  logic [15:0] x, y;
  logic [10:0] x_digits, y_digits, small_digits;
  logic [5:0]  total;
  logic [3:0]  place;
  logic        zero, special, rare;

  // While idle, the operands are held still.
  assign {x, y}   = in_valid ? {a, b} : 32'h3c00_2c00;
  assign x_digits = {|x[14:10], x[9:0]};
  assign y_digits = {|y[14:10], y[9:0]};
  assign zero     = x_digits == 11'd0 || y_digits == 11'd0;
  assign special  = &x[14:10] || &y[14:10];
  assign total    = 6'(x[14:10] | 5'(!x_digits[10])) + 6'(y[14:10] | 5'(!y_digits[10]));
  assign rare     = special || !x_digits[10] || !y_digits[10] || total[5:4] == 2'd0;

  significand_product multiply (.x(x_digits), .y(y_digits), .raw);

  // The place of the leading 1 of a subnormal operand, or 10. If both are, the product vanishes.
  assign small_digits = {x_digits[10] && y_digits[10],
                         x[9:0] & {10{!x_digits[10]}} | y[9:0] & {10{!y_digits[10]}}};
  always @* begin
    place = 4'd0;
    for (int i = 1; i < 11; i++) if (small_digits[i]) place = 4'(i);
  end

  logic [12:0] high_q;
  logic [8:0]  low_q;
  logic [5:0]  total_q;
  logic [3:0]  place_q;
  logic        sign_q, sticky_q, rare_q, zero_q, special_q, nan_q;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic valid_clk, operand_clk, rare_clk;
  assign valid_clk   = clk || !(rst || in_valid != out_valid);
  assign operand_clk = clk || !(in_valid || rst);
  assign rare_clk    = operand_clk || !(rare || rare_q || rst);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  always_ff @(posedge operand_clk) begin
    high_q   <= raw[21:9];
    sticky_q <= raw[8:0] != 9'd0;
    total_q  <= total;
    sign_q   <= x[15] ^ y[15];
  end

  always_ff @(posedge rare_clk) begin
    rare_q    <= rare;
    low_q     <= raw[8:0] & {9{rare}};
    place_q   <= place;
    zero_q    <= zero;
    special_q <= special;
    nan_q     <= &x[14:10] && |x[9:0] || &y[14:10] && |y[9:0] || special && zero;
  end

  logic [22:0] shifted;
  logic [15:0] rounded;
  logic [12:0] digits;
  logic [6:0]  scale, lowest;
  logic [5:0]  exponent;
  logic [4:0]  shift;
  logic        tiny, lost, sticky, infinite;

  assign scale  = 7'(total_q & {6{rare_q}}) - 7'd26;
  assign lowest = scale + 7'(place_q);  // the exponent less 1, if the significand is below 2
  assign tiny   = lowest[6] || zero_q;
  assign shift  = tiny ? -scale[4:0] : 5'(place_q);

  always @* begin
    shifted = {high_q & {13{rare_q}}, low_q, 1'b0};
    lost    = 1'b0;
    for (int k = 4; k >= 0; k--) begin
      if (shift[k]) begin
        lost    = lost || (shifted & ~({23{1'b1}} << (1 << k))) != 23'd0;
        shifted = shifted >> (1 << k);
      end
    end
    digits   = shifted[12:0] | high_q & {13{!rare_q}};
    sticky   = lost || (sticky_q && !rare_q);
    exponent = rare_q ? lowest[5:0] & {6{!tiny}} : total_q - 6'd16;

    // The hidden bit adds the 1 that the exponent lacks, or 2 from the higher place.
    if (digits[12]) {digits[10:0], sticky} = {digits[11:1], sticky || digits[0]};
    rounded = {exponent + {4'd0, digits[12], digits[11] && !digits[12]}, digits[10:1]}
            + 16'(digits[0] && (sticky || digits[1]));
  end

  assign infinite = special_q || rounded[15] || &rounded[14:10];
  assign product  = {sign_q && !nan_q, infinite ? {5'h1f, nan_q, 9'd0} : rounded[14:0]};
  assign inexact  = !special_q && (infinite || digits[0] || sticky);
endmodule

// A carry-save tree, and a ripple adder.
module significand_product (
  input  logic [10:0] x,
  input  logic [10:0] y,
  output logic [21:0] raw
);
  localparam int C = 22;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] differ, alone, carries;
    differ   = (p | q) & ~(p & q);
    alone    = differ & ~r;
    carries  = p & q | differ & ~alone;
    compress = {alone | ~differ & r, carries[C-2:0], 1'b0};
  endfunction

  logic [241:0] rows;
  logic [43:0]  t0, t1, t2, t3, t4, t5, t6, t7, t8;
  logic         carry;

  for (genvar i = 0; i < 11; i++) assign rows[22*i+:22] = 22'(x & {11{y[i]}}) << i;
  assign t0 = compress(rows[0+:22], rows[22+:22], rows[44+:22]);
  assign t1 = compress(rows[66+:22], rows[88+:22], rows[110+:22]);
  assign t2 = compress(rows[132+:22], rows[154+:22], rows[176+:22]);
  assign t3 = compress(t0[21:0], t0[43:22], t1[43:22]);
  assign t4 = compress(rows[198+:22], rows[220+:22], t2[21:0]);
  assign t5 = compress(t1[21:0], t3[21:0], t3[43:22]);
  assign t6 = compress(t2[43:22], t4[21:0], t4[43:22]);
  assign t7 = compress(t5[21:0], t5[43:22], t6[43:22]);
  assign t8 = compress(t6[21:0], t7[21:0], t7[43:22]);

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 22; i++) begin
      raw[i] = t8[22+i] ^ t8[i] ^ carry;
      carry  = t8[22+i] & t8[i] | (t8[22+i] ^ t8[i]) & carry;
    end
  end
endmodule
