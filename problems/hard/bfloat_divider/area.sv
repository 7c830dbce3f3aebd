// One quotient bit a cycle from a ripple subtractor, until the leading 1 reaches the top: that
// normalises and counts. The source holds the operands. The unstored rounding bit is a long path.
module bfloat_divider (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] a,
  input  logic [15:0] b,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] quotient
);
  localparam int N = 9;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] != q[i] ? carry : p[i];
    end
  endfunction

  // The digits that are stored inverted, so that a NAND or a NOR clears each.
  localparam logic [7:0] Inverted = 8'b0101_0101;

  logic [8:0] remainder, difference, raised;
  logic [7:0] digits_q, digits, remainder_n_q, remainder_d, exponent;
  logic [6:0] rounded;
  logic       run, busy_q, even_q, fits, a_zero, b_zero, a_special, b_special, nan, infinite,
      finite;

  // `in_valid` is low during a reset, and that clears every register.
  assign digits    = digits_q ^ Inverted;
  assign out_valid = digits[7];
  assign in_ready  = out_valid && out_ready;
  assign run       = in_valid && !out_valid;

  assign remainder   = {~remainder_n_q, 1'b0} | {2'b01, a[6:0]} & {9{!busy_q}};
  assign difference  = add({1'b0, ~remainder[7:0]}, {2'b01, b[6:0]}, 1'b0);
  assign fits        = remainder[8] || !difference[8];
  assign remainder_d = ~difference[7:0] & {8{run && fits}} | remainder[7:0] & {8{run && !fits}};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    busy_q        <= run;
    even_q        <= !run || !even_q;
    digits_q      <= (run ? {digits[6:0], fits} : 8'd0) ^ Inverted;
    remainder_n_q <= ~remainder_d;
  end

  assign a_zero = a[14:7] == 8'd0;
  assign b_zero = b[14:7] == 8'd0;
  assign a_special = &a[14:7];
  assign b_special = &b[14:7];
  assign nan = a_special && (|a[6:0] || b_special) || b_special && |b[6:0] || a_zero && b_zero;

  // The exponent plus 129. No quotient is a tie, or rounds up to a power of two.
  assign raised = add(9'(a[14:7]), {1'b0, ~b[14:7]}, even_q);
  assign exponent = 8'(add(raised, 9'd127, 1'b0));
  assign rounded = 7'(add(9'(digits[6:0]), 9'd0, fits));
  assign infinite = nan || a_special || b_zero || &raised[8:7];
  assign finite = !infinite && !a_zero && !b_special && (raised[8] || raised[7] && |raised[6:1]);

  assign quotient[15] = !nan && a[15] != b[15];
  assign quotient[14:7] = exponent & {8{finite}} | {8{infinite}};
  assign quotient[6:0] = rounded & {7{finite}} | {nan, 6'd0};
endmodule
