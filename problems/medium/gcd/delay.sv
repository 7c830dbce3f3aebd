// Three steps of Stein's algorithm, each of which drops all trailing zeros, leave two equal
// numbers or a divisor below 16, which a table finds. It is a pipeline of 25 stages and hundreds
// of flops. An odd number is kept without its bit 0.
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
  localparam int Ranks = 25;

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

  function automatic logic [7:0] lowest(input logic [7:0] v);
    for (int i = 0; i < 8; i++) lowest[i] = v[i] && (v & ~(8'hff << i)) == 8'd0;
  endfunction

  // What lies above the one-hot `place`.
  function automatic logic [6:0] above(input logic [7:0] v, input logic [7:0] place);
    for (int i = 0; i < 7; i++) above[i] = |(place & v >> i + 1);
  endfunction

  logic [7:0] a_q, b_q, a_low_q, b_low_q, low_q, lone_q, twos, lone;
  logic [6:0] x0_q, y0_q;

  // With a zero, the steps give the other's lowest bit, and `lone` adds the rest.
  always_ff @(posedge step_clk) begin
    {a_q, b_q}         <= {a, b};
    {a_low_q, b_low_q} <= {lowest(a), lowest(b)};
    {x0_q, y0_q}       <= {above(a_q, a_low_q), above(b_q, b_low_q)};
    low_q              <= lowest(a | b);
    lone_q             <= (a & {8{b == 8'd0}}) | (b & {8{a == 8'd0}});
  end

  delay_line #(8, 22) twos_line (.clk(step_clk), .d(low_q), .q(twos));
  delay_line #(8, 23) lone_line (.clk(step_clk), .d(lone_q), .q(lone));

  for (genvar s = 0; s < 3; s++) begin : g_step
    logic [6:0] x, y, x3, y3, more1_q, less1_q, more2_q, less2_q, more3_q, less3_q;
    logic [6:0] differ1_q, differ2_q, differ3_q, place3_q, place4_q, gap_q, least_q, x_q, y_q;
    logic       keep3_q, equal3_q, equal4_q;

    if (s == 0) assign {x, y} = {x0_q, y0_q};
    else assign {x, y} = {g_step[s-1].x_q, g_step[s-1].y_q};

    delay_line #(14, 3) line (.clk(step_clk), .d({x, y}), .q({x3, y3}));

    // Bit i of `more` comes to say that x is more than y in bits i to 0.
    always_ff @(posedge step_clk) begin
      more1_q   <= (x & ~y) | ((x | ~y) & (x & ~y) << 1);
      less1_q   <= (y & ~x) | ((y | ~x) & (y & ~x) << 1);
      differ1_q <= x ^ y;

      more2_q   <= more1_q | (~less1_q & more1_q << 2);
      less2_q   <= less1_q | (~more1_q & less1_q << 2);
      differ2_q <= differ1_q;

      more3_q   <= more2_q | (~less2_q & more2_q << 4);
      less3_q   <= less2_q | (~more2_q & less2_q << 4);
      keep3_q   <= !(more2_q[6] || (!less2_q[6] && more2_q[2]));
      equal3_q  <= !(more2_q[6] || less2_q[6] || more2_q[2] || less2_q[2]);
      differ3_q <= differ2_q;
      place3_q  <= differ2_q & ~((more2_q | less2_q) << 1) & ~((more2_q | less2_q) << 5);

      gap_q    <= differ3_q ^ ((less3_q & {7{more3_q[6]}}) | (more3_q & {7{less3_q[6]}})) << 1;
      least_q  <= keep3_q ? x3 : y3;
      place4_q <= place3_q;
      equal4_q <= equal3_q;

      x_q <= above(8'(gap_q), 8'(place4_q)) | (least_q & {7{equal4_q}});
      y_q <= least_q;
    end
  end

  // Bit v says that 2v + 1 is a multiple of 2d + 1.
  function automatic logic [31:0] multiples(input int d);
    for (int v = 0; v < 32; v++) multiples[v] = (2 * v + 1) % (2 * d + 1) == 0;
  endfunction

  logic [7:1] divides;
  logic [6:0] x, y, y4, differ_q, odd_q;
  logic [2:0] best_q;
  logic [1:0] equal_q;
  logic       small_q, same_q, narrow_q;

  logic [7:0] x_low_q, y_low_q;

  always_ff @(posedge step_clk) begin
    {x, y}             <= {g_step[2].x_q, g_step[2].y_q};
    {x_low_q, y_low_q} <= {8'd1 << g_step[2].x_q[2:0], 8'd1 << g_step[2].y_q[2:0]};
  end

  delay_line #(7, 4) y_line (.clk(step_clk), .d(y), .q(y4));

  // Numbers that differ and still exceed 63 have no common divisor.
  for (genvar d = 1; d < 8; d++) begin : g_divisor
    localparam logic [31:0] Multiples = multiples(d);
    logic [3:0] x_part_q, y_part_q, x_top_q, y_top_q;
    logic       x_has_q, y_has_q, both_q;

    always_ff @(posedge step_clk) begin
      for (int k = 0; k < 4; k++) begin
        x_part_q[k] <= |(Multiples[8*k+:8] & x_low_q);
        y_part_q[k] <= |(Multiples[8*k+:8] & y_low_q);
      end
      {x_top_q, y_top_q} <= {4'd1 << x[4:3], 4'd1 << y[4:3]};
      {x_has_q, y_has_q} <= {|(x_part_q & x_top_q), |(y_part_q & y_top_q)};
      both_q             <= x_has_q && y_has_q && narrow_q;
    end

    assign divides[d] = both_q;
  end

  function automatic logic [7:0] reversed(input logic [7:0] v);
    for (int i = 0; i < 8; i++) reversed[i] = v[7-i];
  endfunction

  logic [7:0] whole_q;

  always_ff @(posedge step_clk) begin
    differ_q <= x ^ y;
    small_q  <= {x[6:5], y[6:5]} == 4'd0;
    narrow_q <= small_q;
    same_q   <= differ_q == 7'd0;
    equal_q  <= {equal_q[0], same_q};
    best_q   <= {|divides[7:4], |divides[7:6] || |divides[3:2],
                 divides[7] || divides[5] || divides[3] || (divides[1] && !divides[4])};
    odd_q    <= equal_q[1] ? y4 : 7'(best_q);

    for (int i = 0; i < 8; i++) whole_q[i] <= |(twos & reversed({odd_q, 1'b1}) >> 7 - i);
    divisor <= whole_q | lone;
  end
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
