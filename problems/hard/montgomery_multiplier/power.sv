// An array, cut into four stages by latches and flops that stop its glitches: the product, two
// halves of the reduction, and the last subtraction. The inputs are held at zero between offers.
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
  function automatic logic [9:0] add(input logic [9:0] p, q, input logic carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 10; i++) begin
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
  logic [7:0]   a_held, b_held;

  assign a_held = a & {8{in_valid}};
  assign b_held = b & {8{in_valid}};

  // A Wallace tree.
  always @* begin
    for (int i = 0; i < 8; i++) rows[16*i+:16] = 16'(b_held & {8{a_held[i]}}) << i;
    six   = {compress(rows[48+:16], rows[64+:16], rows[80+:16]),
             compress(rows[0+:16], rows[16+:16], rows[32+:16])};
    four  = {compress(rows[96+:16], rows[112+:16], six[32+:16]),
             compress(six[0+:16], six[16+:16], six[48+:16])};
    three = compress(four[0+:16], four[16+:16], four[48+:16]);
    two   = compress(four[32+:16], three[0+:16], three[16+:16]);
    whole = two[0+:16] + two[16+:16];
  end

  // Halves the low byte of the product `steps` times, modulo the modulus.
  function automatic logic [7:0] reduce(input logic [7:0] low, input logic [7:1] half,
                                        input int steps);
    reduce = low;
    for (int i = 0; i < steps; i++) begin
      reduce = 8'(add(10'(reduce >> 1), 10'(half & {7{reduce[0]}}), reduce[0]));
    end
  endfunction

  logic [9:0] total, reduced;
  logic [8:0] total_l;
  logic [7:0] low_l, middle_q;
  logic [7:1] m;

  assign m        = modulus[7:1] & {7{in_valid}};
  assign in_ready = out_valid && out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic work_clk, first_clk, second_clk;

  assign work_clk   = clk || !(rst || in_valid);
  assign first_clk  = work_clk || out_valid;
  assign second_clk = work_clk || !out_valid;

  always_ff @(posedge work_clk) out_valid <= !rst && !in_ready;

  always_latch if (!first_clk) low_l = whole[7:0];
  always_ff @(posedge first_clk) middle_q <= reduce(low_l, m, 5);

  assign total = add(10'(reduce(middle_q, m, 3)), 10'(whole[15:8]), 1'b0);
  always_latch if (!second_clk) total_l = total[8:0];

  assign reduced = add(10'(total_l), {2'b11, ~m, 1'b1}, 1'b0);
  assign product = reduced[9] ? total_l[7:0] : reduced[7:0];
endmodule
