// Decodes each number to one of 256 lines, from which OR trees tell its odd divisors, and encodes
// the greatest that both have. No stage has a carry chain, but it takes over two thousand flops.
module gcd (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] divisor
);
  localparam int Ranks = 18;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  // Bit k of these stands for the odd number 2k + 1. A name with _n is stored inverted, so that
  // its stage is one inverting gate.
  logic [127:1] of_a, of_b, common_n_q, common_n, beaten, greatest_n_q;
  logic [6:0]   odd;

  odd_divisors a_divisors (.clk(step_clk), .number(a), .divides(of_a));
  odd_divisors b_divisors (.clk(step_clk), .number(b), .divides(of_b));
  delay_line #(127, 3) common_line (.clk(step_clk), .d(common_n_q), .q(common_n));

  // Only the greatest common divisor has no multiple among the others.
  for (genvar d = 3; d < 256; d += 2) begin : g_divisor
    localparam int Count = (255 / d - 1) / 2;

    if (Count == 0) begin : g_large
      assign beaten[d/2] = 1'b0;
    end else begin : g_small
      logic [Count-1:0] multiples;

      for (genvar m = 0; m < Count; m++) assign multiples[m] = !common_n_q[d*(2*m+3)/2];
      piped_or #(Count) tree (.clk(step_clk), .bits(multiples), .any(beaten[d/2]));
    end
  end

  always_ff @(posedge step_clk) begin
    common_n_q   <= ~(of_a & of_b);
    greatest_n_q <= common_n | beaten;
  end

  piped_encoder encoder (.clk(step_clk), .lines({~greatest_n_q, 1'b0}), .place(odd));

  // The common twos are the lowest bit that either number has. With a zero the odd part is taken as
  // 1, which gives the other's lowest bit, and `lone` adds the rest.
  logic [63:0] parts_n_q;
  logic [15:0] halves_q, operands, lones_n_q;
  logic [7:0]  either_q, either, pairs_q, clear_q, twos_q, twos, lone, whole_n_q;
  logic [3:0]  nibbles_q;
  logic [1:0]  zero_q;

  delay_line #(16, 2) operand_line (.clk(step_clk), .d({a, b}), .q(operands));
  delay_line #(8, 2) either_line (.clk(step_clk), .d(either_q), .q(either));
  delay_line #(8, 10) twos_line (.clk(step_clk), .d(twos_q), .q(twos));
  delay_line #(8, 14) lone_line (.clk(step_clk), .d(~(lones_n_q[15:8] & lones_n_q[7:0])), .q(lone));

  always_ff @(posedge step_clk) begin
    nibbles_q <= {a[7:4] == 4'd0, a[3:0] == 4'd0, b[7:4] == 4'd0, b[3:0] == 4'd0};
    zero_q    <= {&nibbles_q[3:2], &nibbles_q[1:0]};
    lones_n_q <= ~(operands & {{8{zero_q[0]}}, {8{zero_q[1]}}});

    either_q <= a | b;
    pairs_q  <= ~(either_q | either_q << 1);
    clear_q  <= ~(~pairs_q << 1 | ~pairs_q << 3 | ~pairs_q << 5 | ~pairs_q << 7);
    twos_q   <= either & clear_q;

    for (int i = 0; i < 8; i++) parts_n_q[8*i+:8] <= ~({odd, 1'b1} << i & {8{twos[i]}});
    halves_q  <= ~(parts_n_q[63:48] & parts_n_q[47:32] & parts_n_q[31:16] & parts_n_q[15:0]);
    whole_n_q <= ~(halves_q[15:8] | halves_q[7:0]);
    divisor   <= ~whole_n_q | lone;
  end
endmodule

// Bit k says that `number` of six cycles ago is a multiple of 2k + 1, and not zero.
module odd_divisors (
  input  logic         clk,
  input  logic [7:0]   number,
  output logic [127:1] divides
);
  logic [255:0] lines_n_q;
  logic [15:0]  high, low;

  piped_decoder high_decoder (.clk, .number(number[7:4]), .lines(high));
  piped_decoder low_decoder (.clk, .number(number[3:0]), .lines(low));

  always_ff @(posedge clk) begin
    for (int i = 0; i < 16; i++) lines_n_q[16*i+:16] <= ~(low & {16{high[i]}});
  end

  for (genvar d = 3; d < 256; d += 2) begin : g_divisor
    logic [255/d-1:0] multiples;

    for (genvar m = 1; m <= 255 / d; m++) assign multiples[m-1] = !lines_n_q[d*m];
    piped_or #(255 / d) tree (.clk, .bits(multiples), .any(divides[d/2]));
  end
endmodule

// `lines` is `number` of two cycles ago, one-hot.
module piped_decoder (
  input  logic        clk,
  input  logic [3:0]  number,
  output logic [15:0] lines
);
  logic [3:0] high_n_q, low_n_q;

  always_ff @(posedge clk) begin
    high_n_q <= ~(4'd1 << number[3:2]);
    low_n_q  <= ~(4'd1 << number[1:0]);
    for (int i = 0; i < 4; i++) lines[4*i+:4] <= ~(low_n_q | {4{high_n_q[i]}});
  end
endmodule

// The place of the 1 among `lines`, or 0 if there is none, three cycles later.
module piped_encoder (
  input  logic         clk,
  input  logic [127:0] lines,
  output logic [6:0]   place
);
  for (genvar i = 0; i < 7; i++) begin : g_bit
    localparam int Run = 1 << i;
    logic [63:0] with_bit;

    for (genvar k = 0; k < 64; k += Run) assign with_bit[k+:Run] = lines[2*k+Run+:Run];
    piped_or #(64) tree (.clk, .bits(with_bit), .any(place[i]));
  end
endmodule

// The OR of up to 125 bits, three cycles later.
module piped_or #(
  parameter int Width = 64
) (
  input  logic             clk,
  input  logic [Width-1:0] bits,
  output logic             any
);
  localparam int Group = Width > 64 ? 5 : 4;
  localparam int Firsts = (Width + Group - 1) / Group, Seconds = (Firsts + Group - 1) / Group;

  logic [Firsts-1:0]  first_d, first_q;
  logic [Seconds-1:0] second_n_d, second_n_q;

  for (genvar i = 0; i < Firsts; i++) assign first_d[i] = |(Group'(bits >> Group * i));
  for (genvar i = 0; i < Seconds; i++) assign second_n_d[i] = ~|(Group'(first_q >> Group * i));

  always_ff @(posedge clk) {first_q, second_n_q, any} <= {first_d, second_n_d, ~&second_n_q};
endmodule

// `q` is `d` of `Cycles` clock edges ago.
module delay_line #(
  parameter int Width  = 1,
  parameter int Cycles = 1
) (
  input  logic             clk,
  input  logic [Width-1:0] d,
  output logic [Width-1:0] q
);
  logic [Width*Cycles-1:0] line_q;
  always_ff @(posedge clk) line_q <= (Width * Cycles)'({line_q, d});
  assign q = line_q[Width*(Cycles-1)+:Width];
endmodule
