// Reduces the product four bits at a time, from a table of multiples that moves only when the
// modulus does. Latches hold the inputs between offers, and stop each stage's glitches. Large.
module montgomery_multiplier (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  input  logic [7:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] product
);
  // A ripple adder.
  function automatic logic [12:0] add(input logic [12:0] p, q, input logic carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 13; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = (p[i] && q[i]) || (carry && p[i] != q[i]);
    end
  endfunction

  // {sums, carries} of three numbers.
  function automatic logic [31:0] compress(input logic [15:0] p, q, r);
    compress = {p ^ q ^ r, 16'(((p & q) | (r & (p ^ q))) << 1)};
  endfunction

  logic [127:0] rows;
  logic [63:0]  six, four;
  logic [31:0]  three, two;
  logic [15:0]  whole;
  logic [7:0]   a_l, b_l, m;
  logic [7:1]   modulus_l;

  // What these latches keep while `in_valid` is low is never used.
  always_latch if (in_valid) {a_l, b_l, modulus_l} = {a, b, modulus[7:1]};
  assign m = {modulus_l, 1'b1};

  // A Wallace tree.
  always @* begin
    for (int i = 0; i < 8; i++) rows[16*i+:16] = 16'(b_l & {8{a_l[i]}}) << i;
    six   = {compress(rows[48+:16], rows[64+:16], rows[80+:16]),
             compress(rows[0+:16], rows[16+:16], rows[32+:16])};
    four  = {compress(rows[96+:16], rows[112+:16], six[32+:16]),
             compress(six[0+:16], six[16+:16], six[48+:16])};
    three = compress(four[0+:16], four[16+:16], four[48+:16]);
    two   = compress(four[32+:16], three[0+:16], three[16+:16]);
    whole = two[0+:16] + two[16+:16];
  end

  // The multiples of the modulus without their lowest digits, and minus its inverse modulo 16.
  logic [127:0] multiples;
  logic [3:0]   inverse;

  assign inverse = {!(^m[3:1]), ~m[2:1], 1'b1};

  for (genvar q = 0; q < 16; q++) begin : g_multiple
    localparam int Top = $clog2(q) - 1;
    logic [11:0] value;

    if (q < 2) assign value = q == 0 ? 12'd0 : 12'(m);
    else if (q % 2 == 0) assign value = g_multiple[q/2].value << 1;
    else assign value = g_multiple[q-(1<<Top)].value + (12'(m) << Top);
    assign multiples[8*q+:8] = value[11:4];
  end

  // Divides by 16, after adding the multiple that clears the lowest digit.
  function automatic logic [12:0] reduce(input logic [15:0] number, input logic [3:0] factor,
                                         input logic [127:0] terms);
    logic [3:0] digit;
    logic [7:0] term;
    digit = number[3:0] * factor;
    term  = 8'd0;
    for (int q = 1; q < 16; q++) term |= terms[8*q+:8] & {8{digit == 4'(q)}};
    reduce = add(13'(number[15:4]), 13'(term), number[3:0] != 4'd0);
  endfunction

  logic [15:0] whole_l;
  logic [12:0] middle, middle_l, total, reduced;
  logic [8:0]  total_l;

  assign in_ready = out_valid && out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic work_clk, first_clk, second_clk;

  assign work_clk   = clk || !(rst || in_valid);
  assign first_clk  = work_clk || out_valid;
  assign second_clk = work_clk || !out_valid;

  always_ff @(posedge work_clk) out_valid <= !rst && !in_ready;

  always_latch if (!first_clk) whole_l = whole;

  assign middle = reduce(whole_l, inverse, multiples);
  always_latch if (first_clk) middle_l = middle;

  assign total = reduce(16'(middle_l), inverse, multiples);
  always_latch if (!second_clk) total_l = total[8:0];

  assign reduced = add(13'(total_l), {5'b11111, ~m[7:1], 1'b1}, 1'b0);
  assign product = reduced[9] ? total_l[7:0] : reduced[7:0];
endmodule
