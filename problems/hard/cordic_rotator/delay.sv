// A pipeline as long as the latency allows. A step takes three stages: pairs of bits, the carries
// of both the sum and the difference, and the choice. The half turn joins step 0, which then picks
// among the four sums of +-x and +-y, and step 5 has two stages. It takes a thousand flops.
module cordic_rotator (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic              vectoring,
  input  logic signed [7:0] x,
  input  logic signed [7:0] y,
  input  logic signed [7:0] z,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [9:0] x_out,
  output logic signed [9:0] y_out,
  output logic signed [7:0] z_out
);
  localparam int Ranks = 16;
  localparam logic [47:0] Angles = {8'd1, 8'd3, 8'd5, 8'd10, 8'd19, 8'd32};

  // Whether any lower bit is set.
  function automatic logic [9:0] below(input logic [9:0] p);
    for (int i = 0; i < 10; i++) below[i] = (p & ~(10'h3ff << i)) != 10'd0;
  endfunction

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

  // Each of x + y, x - y, y - x and -x - y is x ^ y with some bits flipped. A bit of -x - y is
  // flipped if the bits below it add up to more than nothing, and to no more than its weight.
  logic [9:0] u, v, differ1_q, differ2_q, some_q, sum_q, x_less_y_q, y_less_x_q, negated_q, x1, y1;
  logic [9:0] sum, x_less_y, y_less_x, over;
  logic [7:0] z1_q, z2_q, z1;
  logic [3:0] pick_q;  // one-hot, by {flip, left}
  logic [1:0] mode_q;
  logic       flip_q, plain_left_q, positive_q, left0, left0_q;

  assign {u, v} = {10'(x), 10'(y)};
  assign left0  = flip_q && mode_q[0] ? positive_q : plain_left_q;

  carry_tree #(.Bits(8)) add (.clk(step_clk), .makes(u & v), .passes(u | v), .carries(sum));
  carry_tree #(.Bits(8)) take_y (
    .clk(step_clk), .makes(~u & v), .passes(~u | v), .carries(x_less_y)
  );
  carry_tree #(.Bits(8)) take_x (
    .clk(step_clk), .makes(u & ~v), .passes(u | ~v), .carries(y_less_x)
  );
  carry_tree exceed (
    .clk(step_clk), .makes(u & v & below(u | v)), .passes(u | v), .carries(over)
  );

  always_ff @(posedge step_clk) begin
    differ1_q    <= u ^ v;
    some_q       <= below(u | v);
    flip_q       <= vectoring ? x[7] : z[7] ^ z[6];
    plain_left_q <= vectoring ? y[7] : !z[6];
    positive_q   <= !y[7] && y[6:0] != 7'd0;
    mode_q       <= {mode_q[0], vectoring};
    z1_q         <= z;

    {differ2_q, sum_q, negated_q} <= {differ1_q, sum, some_q & ~over};
    {x_less_y_q, y_less_x_q}      <= {x_less_y, y_less_x};
    pick_q  <= {flip_q && left0, flip_q && !left0, !flip_q && plain_left_q,
                !flip_q && !plain_left_q};
    left0_q <= left0;
    z2_q    <= {z1_q[7] ^ flip_q, z1_q[6:0]};
  end

  assign x1 = differ2_q ^ (sum_q & {10{pick_q[0]}} | x_less_y_q & {10{pick_q[1]}}
                           | negated_q & {10{pick_q[2]}} | y_less_x_q & {10{pick_q[3]}});
  assign y1 = differ2_q ^ (y_less_x_q & {10{pick_q[0]}} | sum_q & {10{pick_q[1]}}
                           | x_less_y_q & {10{pick_q[2]}} | negated_q & {10{pick_q[3]}});
  assign z1 = z2_q ^ {z2_q[6:5] == {2{!left0_q}}, z2_q[5] != left0_q, 6'd32};

  for (genvar i = 1; i < 6; i++) begin : g_step
    logic signed [9:0] x_d, y_d, x_q, y_q, dx, dy, x_new, y_new;
    logic [9:0]        z_new;
    logic [7:0]        z_d, z_q;
    logic [2:0]        modes_q;
    logic [1:0]        left_q, right_q;
    logic              mode, left, x_plus_q, y_plus_q;

    if (i == 1) assign {mode, x_d, y_d, z_d} = {mode_q[1], x1, y1, z1};
    else assign {mode, x_d, y_d, z_d} = {g_step[i-1].modes_q[2], g_step[i-1].x_new,
                                         g_step[i-1].y_new, g_step[i-1].z_new[7:0]};
    assign left = modes_q[0] ? y_q[9] : !z_q[7];

    // A shift spreads the sign over many bits, so it has an inverted copy of its own.
    assign dx = $signed({!y_plus_q, y_q[8:0]}) >>> i;
    assign dy = $signed({!x_plus_q, x_q[8:0]}) >>> i;

    always_ff @(posedge step_clk) begin
      {x_q, y_q, z_q}      <= {x_d, y_d, z_d};
      {x_plus_q, y_plus_q} <= ~{x_d[9], y_d[9]};

      modes_q <= {modes_q[1:0], mode};
      left_q  <= {left_q[0], left};
      right_q <= {right_q[0], !left};
    end

    add_or_subtract #(.Short(i == 5)) x_sum (
      .clk(step_clk), .p(x_q), .q(dx), .plus(right_q), .minus(left_q), .sum(x_new)
    );
    add_or_subtract #(.Short(i == 5)) y_sum (
      .clk(step_clk), .p(y_q), .q(dy), .plus(left_q), .minus(right_q), .sum(y_new)
    );
    add_or_subtract #(.Short(i == 5)) z_sum (
      .clk(step_clk), .p(10'(z_q)), .q(10'(Angles[8*i+:8])), .plus(right_q), .minus(left_q),
      .sum(z_new)
    );
  end

  assign {x_out, y_out, z_out} = {g_step[5].x_new, g_step[5].y_new, g_step[5].z_new[7:0]};
endmodule

// The sum comes two cycles after the operands, or one if `Short`, which needs q to fit five bits.
// Bit k of `plus` and `minus` comes k + 1 cycles after the operands.
module add_or_subtract #(
  parameter bit Short = 1'b0
) (
  input  logic       clk,
  input  logic [9:0] p,
  input  logic [9:0] q,
  input  logic [1:0] plus,
  input  logic [1:0] minus,
  output logic [9:0] sum
);
  logic [9:0] differ_q, carries, borrows;
  always_ff @(posedge clk) differ_q <= p ^ q;

  if (Short) begin : g_short
    short_carries add (.clk, .p(p), .q(q[4:0]), .carries(carries));
    short_carries subtract (.clk, .p(~p), .q(q[4:0]), .carries(borrows));
    assign sum = differ_q ^ ((carries & {10{plus[0]}}) | (borrows & {10{minus[0]}}));
  end else begin : g_long
    logic [9:0] differ2_q, carries_q, borrows_q;
    carry_tree add (.clk, .makes(p & q), .passes(p | q), .carries(carries));
    carry_tree subtract (.clk, .makes(~p & q), .passes(~p | q), .carries(borrows));
    always_ff @(posedge clk) {differ2_q, carries_q, borrows_q} <= {differ_q, carries, borrows};
    assign sum = differ2_q ^ ((carries_q & {10{plus[1]}}) | (borrows_q & {10{minus[1]}}));
  end
endmodule

// The carry into each bit, a cycle later. Flops hold whether each pair of bits makes or passes one.
// With `Bits` at 8, the operands' top three bits must be equal.
module carry_tree #(
  parameter int Bits = 9
) (
  input  logic       clk,
  input  logic [9:0] makes,
  input  logic [9:0] passes,
  output logic [9:0] carries
);
  logic [8:0] g_q, t_q, g, t, out;

  always_ff @(posedge clk) begin
    g_q <= 9'(makes | (passes & makes << 1));
    t_q <= 9'(passes & passes << 1);
  end

  assign g       = g_q | (t_q & g_q << 2);
  assign t       = t_q & t_q << 2;
  assign out     = g | (t & g << 4) | (t & t << 4 & g << 8);
  assign carries = {out[Bits-1], out[7:0], 1'b0};
endmodule

// The carries of p + q, a cycle later. Above bit 3, q is all sign.
module short_carries (
  input  logic       clk,
  input  logic [9:0] p,
  input  logic [4:0] q,
  output logic [9:0] carries
);
  logic [3:0] makes, passes, g, low_q;
  logic [4:0] g_q, t_q;

  assign {makes, passes} = {p[3:0] & q[3:0], p[3:0] | q[3:0]};
  assign g = makes | (passes & makes << 1);

  always_ff @(posedge clk) begin
    low_q <= g | (passes & passes << 1 & g << 2);
    for (int i = 0; i < 5; i++) begin
      g_q[i] <= q[4] && (p[8:4] & ~(5'h1e << i)) != 5'd0;
      t_q[i] <= q[4] || &(p[8:4] | 5'h1e << i);
    end
  end

  assign carries = {g_q | (t_q & {5{low_q[3]}}), low_q, 1'b0};
endmodule
