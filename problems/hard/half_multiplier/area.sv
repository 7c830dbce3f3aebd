// One right shift both normalises and denormalises: by the larger of what the leading 1 and the
// exponent ask for. The multiplier is a carry-save array, which is small and slow.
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
  logic        any_zero, any_special, nan, tiny, sticky, carry, infinite;
  logic [10:0] a_digits, b_digits, terms, both, either, differ, sums, carries;
  logic [21:0] raw;
  logic [22:0] shifted;
  logic [3:0]  spare;
  logic [4:0]  shift;
  logic [6:0]  scale, exponent;
  logic [15:0] rounded;

  assign a_digits    = {|a[14:10], a[9:0]};
  assign b_digits    = {|b[14:10], b[9:0]};
  assign any_zero    = a_digits == 11'd0 || b_digits == 11'd0;
  assign any_special = &a[14:10] || &b[14:10];
  assign nan         = (&a[14:10] && |a[9:0]) || (&b[14:10] && |b[9:0])
                    || (any_special && any_zero);

  always @* begin
    sums    = 11'd0;
    carries = 11'd0;
    for (int row = 0; row < 11; row++) begin
      terms    = a_digits & {11{b_digits[row]}};
      both     = sums & terms;
      either   = sums | terms;
      differ   = either & ~both;
      sums     = differ ^ carries;
      carries  = either & (~differ | carries);
      raw[row] = sums[0];
      sums     = sums >> 1;
    end
    carry = 1'b0;
    for (int i = 0; i < 11; i++) begin
      raw[11+i] = sums[i] ^ carries[i] ^ carry;
      carry     = sums[i] & carries[i] | (sums[i] ^ carries[i]) & carry;
    end

    // Only zero and the product of two subnormals have no 1 from bit 10 up.
    spare = 4'd0;
    for (int i = 1; i < 12; i++) begin
      if (raw[10+i]) spare = 4'(i);
    end
    scale    = 7'(a[14:10] | 5'(!a_digits[10])) + 7'(b[14:10] | 5'(!b_digits[10])) - 7'd26;
    exponent = scale + 7'(spare);
    tiny     = exponent[6];
    shift    = tiny ? -scale[4:0] : 5'(spare);

    shifted = {raw, 1'b0};
    sticky  = 1'b0;
    for (int k = 4; k >= 0; k--) begin
      if (shift[k]) begin
        sticky  = sticky || (shifted & ~({23{1'b1}} << (1 << k))) != 23'd0;
        shifted = shifted >> (1 << k);
      end
    end

    rounded  = {tiny || any_zero ? 6'd0 : exponent[5:0] + 6'd1, shifted[10:1]}
             + 16'(shifted[0] && (sticky || shifted[1]));
    infinite = any_special || rounded[15] || &rounded[14:10];
  end

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    product   <= {(a[15] ^ b[15]) && !nan, infinite ? {5'h1f, nan, 9'd0} : rounded[14:0]};
    inexact   <= !any_special && (infinite || shifted[0] || sticky);
  end
endmodule
