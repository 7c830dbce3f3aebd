// One right shift both normalises and denormalises: by the larger of what the leading 1 and the
// exponent ask for. The multiplier has six rows of ripple adders, which are small and slow, so the
// rounding comes after the flops.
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
  logic        any_zero, any_special, nan, tiny, sticky, infinite, sign_q, up_q;
  logic [10:0] a_digits, b_digits;
  logic [21:0] raw;
  logic [3:0]  spare;
  logic [4:0]  shift;
  logic [6:0]  scale, exponent;
  logic [14:0] kept_q;

  assign a_digits    = {|a[14:10], a[9:0]};
  assign b_digits    = {|b[14:10], b[9:0]};
  assign any_zero    = a_digits == 11'd0 || b_digits == 11'd0;
  assign any_special = &a[14:10] || &b[14:10];
  assign nan         = (&a[14:10] && |a[9:0]) || (&b[14:10] && |b[9:0])
                    || (any_special && any_zero);

  significand_product multiply (.x(a_digits), .y(b_digits), .raw);

  // Only zero and the product of two subnormals have no 1 from bit 10 up.
  always @* begin
    spare = 4'd0;
    for (int i = 1; i < 12; i++) begin
      if (raw[10+i]) spare = 4'(i);
    end
  end

  function automatic logic [6:0] ripple(input logic [6:0] p, q, input logic carry);
    for (int i = 0; i < 7; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry     = (p[i] || q[i]) && (p[i] == q[i] || carry);
    end
  endfunction

  // With this offset, the complement of `scale` is the shift that a subnormal result needs, and
  // `exponent` is 32 too high.
  assign scale    = ripple(ripple(7'(a[14:10] | 5'(!a_digits[10])),
                                  7'(b[14:10] | 5'(!b_digits[10])), 1'b1), 7'd4, 1'b0);
  assign exponent = ripple(scale, 7'(4'(spare + 4'd2)), 1'b0);
  assign tiny     = !exponent[6] && (!exponent[5] || exponent[4:0] == 5'd0);
  assign shift    = tiny ? ~scale[4:0] : 5'(spare);
  assign infinite = any_special || exponent[6] || &exponent[5:0];

  // With a select for each choice, a multiplexer is one small OR-AND gate, which inverts.
  logic [22:0] wide;
  logic [17:0] by_eights;
  logic [13:0] by_four;
  logic [11:0] by_two;
  logic [10:0] by_one;
  logic [2:0]  eights, stay;

  assign wide      = {raw, 1'b0};
  assign stay      = ~(shift[2:0] & {3{in_valid}});
  assign eights    = 3'(!infinite) << shift[4:3];
  assign by_eights = 18'(wide) & {18{eights[0]}} | 18'(wide >> 8) & {18{eights[1]}}
                   | 18'(wide >> 16) & {18{eights[2]}};
  assign by_four   = ~((~by_eights[13:0] | {14{shift[2]}}) & (~by_eights[17:4] | {14{stay[2]}}));
  assign by_two    = (by_four[11:0] | {12{shift[1]}}) & (by_four[13:2] | {12{stay[1]}});
  assign by_one    = ~((~by_two[10:0] | {11{shift[0]}}) & (~by_two[11:1] | {11{stay[0]}}));
  assign sticky    = (|shift[4:3] && |wide[7:0]) || (shift[4] && |wide[15:8])
                  || (&shift[4:3] && !any_zero) || (shift[2] && |by_eights[3:0])
                  || (shift[1] && |by_four[1:0]) || (shift[0] && by_two[0]);

  always_ff @(posedge clk) begin
    out_valid   <= in_valid && !rst;
    sign_q      <= (a[15] ^ b[15]) && !nan;
    kept_q      <= {exponent[4:0] & {5{exponent[5] && !any_zero}} | {5{infinite}},
                    by_one[10] || nan, by_one[9:1]};
    up_q        <= by_one[0] && (sticky || by_one[1]);
    inexact     <= !any_special && (infinite || by_one[0] || sticky);
  end

  // Rounding up from the largest number gives infinity by itself.
  assign product = {sign_q, kept_q + 15'(up_q)};
endmodule

// Two bits of `y` make a digit from -1 to 2, so a row's bit is one AND-OR gate. The rows ripple.
module significand_product (
  input  logic [10:0] x,
  input  logic [10:0] y,
  output logic [21:0] raw
);
  logic [12:0] minus_x, term, sum;
  logic [11:0] pairs;
  logic [1:0]  digit;
  logic        any, owed, negative, both, differ, alone, carry;

  assign pairs = 12'(y);

  always @* begin
    any = 1'b0;
    for (int i = 0; i < 11; i++) begin
      minus_x[i] = x[i] ^ any;
      any        = any || x[i];
    end
    minus_x[12:11] = {2{any}};

    sum  = 13'd0;
    owed = 1'b0;
    for (int row = 0; row < 6; row++) begin
      // The sum so far is negative just when the next digit is owed a carry.
      negative = owed && any;
      sum      = {{2{negative}}, sum[12:2]};
      digit    = pairs[2*row+:2] ^ {pairs[2*row] && owed, owed};
      owed     = pairs[2*row+1] && (pairs[2*row] || owed);
      term     = 13'(x) & {13{digit == 2'd1}} | 13'({x, 1'b0}) & {13{digit == 2'd2}}
               | minus_x & {13{digit == 2'd3}};
      carry    = 1'b0;
      for (int i = 0; i < 13; i++) begin
        both   = sum[i] && term[i];
        differ = (sum[i] || term[i]) && !both;
        alone  = differ && !carry;
        sum[i] = alone || (!differ && carry);
        carry  = both || (differ && !alone);
      end
      raw[2*row+:2] = sum[1:0];
    end
    raw[21:12] = sum[11:2];
  end
endmodule
