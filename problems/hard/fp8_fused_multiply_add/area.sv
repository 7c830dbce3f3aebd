// The product stays in place and the addend is aligned to it in a 17-bit window. The sum is
// normalised in two's complement by steps that narrow to five bits, and only those are negated.
// The adders ripple.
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
      carry = p[i] & (q[i] | carry) | q[i] & carry;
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
  logic [3:0]  y_digits, lost;
  logic        nan, opposed, follows, negative, sticky, up, cancelled;
  assign {x, y, z} = {a, b, c};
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

    total    = {add(aligned[16:3], 14'(raw) ^ {14{opposed}}, opposed), aligned[2:0]};
    negative = opposed && total[16] && !aligned[16];
  end

  // Normalises as far as the exponent allows. Each step keeps only the bits that can still reach
  // the top five. Its two selects are decoded apart, so that it maps to AND-OR gates.
  for (genvar k = 3; k >= 0; k--) begin : g_step
    localparam int By = 1 << k, Wide = 4 + 2 * By;
    logic [Wide-1:0]    given;
    logic [Wide-By-1:0] moved;
    logic [4:0]         top, flips, lowered;
    logic               move, stay;

    if (k == 3) assign {given, top} = {total, 3'd0, follows ? scales : 5'(scale(z))};
    else assign {given, top} = {g_step[k+1].moved, g_step[k+1].lowered};

    assign move    = (negative ? &given[Wide-1-:By] : ~|given[Wide-1-:By]) && top > 5'(By);
    assign stay    = !move && in_valid;
    for (genvar i = 0; i < 5; i++)
      assign flips[i] = i >= k && move && (top & ~(5'h1f << i)) >> k == 5'd0;
    assign lowered = top ^ flips;
    assign lost[k] = stay && given[By-1:0] != '0;
    if (k % 2 == 1)
      assign moved = given[Wide-1:By] & {Wide - By{stay}} | given[Wide-By-1:0] & {Wide - By{move}};
    else
      assign moved = (given[Wide-1:By] | {Wide - By{move}})
          & (given[Wide-By-1:0] | {Wide - By{stay}});
  end
  assign exponent = g_step[0].lowered;

  // Inverting leaves a negative sum's magnitude a last place short, which rounding makes good.
  assign kept = g_step[0].moved ^ {5{negative}};
  assign sticky = lost != 4'd0;
  assign up = kept[0] ? negative || sticky || kept[1] : negative && !sticky && kept[1];
  assign rounded = {kept[4] ? exponent : 5'd0, kept[3:1]};
  assign cancelled = opposed && !negative && kept == 5'd0 && !sticky;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge clk) result <= {!nan && !cancelled && z[7] != negative, nan || rounded[7] ||
      &rounded[6:1] ? {6'h3f, nan} : 7'(add(14'(rounded), 14'd0, up))};
endmodule
