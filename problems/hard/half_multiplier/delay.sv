// Six stages: carry-save adders, a prefix adder, one shift, and rounding on the way out. The shift
// is worked out from the operands meanwhile, and decoded in advance. The stages take many flops.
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
  localparam int C = 22, W = 21;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

  // The levels of a Kogge-Stone tree of {passes, makes} whose spans are `first` to `last`.
  function automatic [2*W-1:0] levels(input [2*W-1:0] tree, input int first, input int last);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < W; span *= 2)
      if (span >= first && span <= last) begin
        makes  = makes | passes & makes << span;
        passes = passes & ~(~passes << span);
      end
    levels = {passes, makes};
  endfunction

  logic [241:0] rows;
  logic [43:0]  t0, t1, t2, t3_q, t4_q, t5, t6, t7_q, t8;
  logic [41:0]  tree_q, tree;
  logic [23:0]  coarse;
  logic [21:0]  c1_q, s2_q, c6_q, odd_q, raw_q, lost_q, top_q;
  logic [12:0]  fine;
  logic [10:0]  x, y;
  logic [9:0]   fraction_q;
  logic [6:0]   scale2_q, exponent3_q, by_fours_q;
  logic [5:0]   total1_q, low4_q, high4_q;
  logic [4:0]   valid_q, sign_q, special_q, nan_q, least2_q, least3_q, shift, exponent_q;
  logic [3:0]   x_place1_q, y_place1_q, place2_q, place3_q, by_ones_q;
  logic [2:0]   zero_q;
  logic         x_normal1_q, tiny, tiny4_q, top, guard_q, sticky_q, huge_q;

  function automatic [3:0] leading_one(input [10:0] digits);
    leading_one = 4'd0;
    for (int i = 1; i < 11; i++) leading_one |= 4'(i) & {4{digits >> i == 11'd1}};
  endfunction

  assign x = {|a[14:10], a[9:0]};
  assign y = {|b[14:10], b[9:0]};
  for (genvar i = 0; i < 11; i++) assign rows[22*i+:22] = 22'(x & {11{y[i]}}) << i;
  assign t0 = compress(rows[0+:22], rows[22+:22], rows[44+:22]);
  assign t1 = compress(rows[66+:22], rows[88+:22], rows[110+:22]);
  assign t2 = compress(rows[132+:22], rows[154+:22], rows[176+:22]);
  assign t5 = compress(c1_q, t3_q[21:0], t3_q[43:22]);
  assign t6 = compress(s2_q, t4_q[21:0], t4_q[43:22]);
  assign t8 = compress(c6_q, t7_q[21:0], t7_q[43:22]);
  assign tree = levels(tree_q, 4, 16);

  // The exponent is that of a product of significands below 2, less 1.
  assign tiny = exponent3_q[6];
  assign shift = tiny ? least3_q : 5'(place3_q);

  always @* begin
    coarse = '0;
    fine   = '0;
    for (int i = 0; i < 7; i++) coarse |= 24'({raw_q, 1'b0}) >> 4 * i & {24{by_fours_q[i]}};
    for (int i = 0; i < 4; i++) fine |= 13'(coarse >> i) & {13{by_ones_q[i]}};
  end
  assign top = |(raw_q[21:11] & top_q[21:11]);

  always_ff @(posedge clk) begin
    valid_q   <= rst ? 5'd0 : {valid_q[3:0], in_valid};
    sign_q    <= {sign_q[3:0], a[15] ^ b[15]};
    zero_q    <= {zero_q[1:0], x == 11'd0 || y == 11'd0};
    special_q <= {special_q[3:0], &a[14:10] || &b[14:10]};
    nan_q     <= {nan_q[3:1], nan_q[0] || special_q[0] && zero_q[0], &a[14:10] && |a[9:0] ||
        &b[14:10] && |b[9:0]};

    t3_q        <= compress(t0[21:0], t0[43:22], t1[43:22]);
    t4_q        <= compress(rows[198+:22], rows[220+:22], t2[21:0]);
    c1_q        <= t1[21:0];
    s2_q        <= t2[43:22];
    total1_q    <= 6'(a[14:10] | 5'(!x[10])) + 6'(b[14:10] | 5'(!y[10]));
    x_place1_q  <= leading_one(x);
    y_place1_q  <= leading_one(y);
    x_normal1_q <= x[10];

    t7_q     <= compress(t5[21:0], t5[43:22], t6[43:22]);
    c6_q     <= t6[21:0];
    scale2_q <= 7'(total1_q) - 7'd26;
    least2_q <= 5'd26 - total1_q[4:0];
    // If both operands are subnormal, the product vanishes anyway.
    place2_q <= x_normal1_q ? y_place1_q : x_place1_q;

    odd_q       <= t8[43:22] ^ t8[21:0];
    tree_q      <= levels({t8[42:22] | t8[20:0], t8[42:22] & t8[20:0]}, 1, 2);
    exponent3_q <= scale2_q + 7'(place2_q);
    least3_q    <= least2_q;
    place3_q    <= place2_q;

    raw_q      <= odd_q ^ {tree[20:0], 1'b0};
    by_fours_q <= 7'd1 << shift[4:2];
    by_ones_q  <= 4'd1 << shift[1:0];
    lost_q     <= ~(22'h3fffff << shift) >> 1;
    top_q      <= 22'(!tiny) << 11 << place3_q;
    tiny4_q    <= tiny;
    low4_q     <= tiny || zero_q[2] ? 6'd0 : exponent3_q[5:0] + 6'd1;
    high4_q    <= exponent3_q[5:0] + 6'd2;

    {fraction_q, guard_q} <= top ? fine[11:1] : fine[10:0];
    sticky_q   <= |(raw_q & lost_q) || top && fine[0];
    exponent_q <= top ? high4_q[4:0] : low4_q[4:0] | 5'(tiny4_q && fine[11]);
    huge_q     <= special_q[3] || (top ? high4_q[5] || &high4_q[4:0] : low4_q[5] || &low4_q[4:0]);
  end

  // Rounding up from the largest number gives infinity by itself.
  logic [14:0] kept, flips;
  assign kept = {exponent_q, fraction_q};
  assign flips[0] = guard_q && (sticky_q || kept[0]);
  for (genvar i = 1; i < 15; i++) assign flips[i] = guard_q && &kept[i-1:0];
  assign out_valid = valid_q[4];
  assign product = {sign_q[4] && !nan_q[4], huge_q ? {5'h1f, nan_q[4], 9'd0} : kept ^ flips};
  assign inexact = !special_q[4] && (huge_q || guard_q || sticky_q);
endmodule
