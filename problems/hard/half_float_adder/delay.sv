// Two paths in five register stages. The near one subtracts close numbers exactly and normalises
// the difference. The far one aligns, adds and rounds, and moves its sum one place at most. Many
// flops.
module half_float_adder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] a,
  input  logic [15:0] b,
  input  logic [1:0]  mode,
  output logic        out_valid,
  output logic [15:0] sum
);
  // The carry out of each place, by a Kogge-Stone tree.
  function automatic logic [11:0] carries(input logic [11:0] make, pass);
    logic [11:0] spans;
    carries = make;
    spans   = pass;
    for (int span = 1; span < 12; span *= 2) begin
      carries = carries | (spans & (carries << span));
      spans   = spans & (spans << span);
    end
  endfunction

  // {p >= q, p - q}
  function automatic logic [5:0] subtract(input logic [4:0] p, q);
    logic [11:0] borrows;
    borrows  = carries({7'd0, ~p & q}, {7'd0, ~p | q});
    subtract = {!borrows[4], p ^ q ^ {borrows[3:0], 1'b0}};
  endfunction

  // The number in a name is that of its rank. Each bit of these is one rank.
  logic [4:0] valid_q;
  logic [3:0] minus_q, nearest_q, special_q, down_q;
  logic [1:0] directed_q;

  // Rank 1: the distance both ways, and the near path's operands.
  logic [11:0] x1_q, y1_q;
  logic [10:0] a_digits, b_digits, a1_q, b1_q, a_minor1_q, b_minor1_q;
  logic [5:0]  ahead1_q, behind1_q;
  logic [4:0]  a_scale, b_scale, a_scale1_q, b_scale1_q;
  logic [3:0]  a_fine1_q, b_fine1_q;
  logic [1:0]  gap, signs1_q, tops1_q, fractions1_q;

  assign a_scale  = {a[14:11], a[10] || a[14:11] == 4'd0};
  assign b_scale  = {b[14:11], b[10] || b[14:11] == 4'd0};
  assign a_digits = {|a[14:10], a[9:0]};
  assign b_digits = {|b[14:10], b[9:0]};
  assign gap      = {a[11] ^ b[11] ^ (!a[10] && b[10]), a[10] ^ b[10]};

  always_ff @(posedge clk) begin
    valid_q            <= rst ? 5'd0 : {valid_q[3:0], in_valid};
    minus_q            <= {minus_q[2:0], a[15] != b[15]};
    nearest_q          <= {nearest_q[2:0], mode == 2'd0};
    down_q             <= {down_q[2:0], mode == 2'd2};
    directed_q         <= {directed_q[0], mode[1]};
    special_q          <= {special_q[2:0], &a[14:10] || &b[14:10]};
    signs1_q           <= {a[15], b[15]};
    tops1_q            <= {&a[14:10], &b[14:10]};
    fractions1_q       <= {|a[9:0], |b[9:0]};
    ahead1_q           <= subtract(a[14:10], b[14:10]);
    behind1_q          <= subtract(b[14:10], a[14:10]);
    {a_scale1_q, a1_q} <= {a_scale, a_digits};
    {b_scale1_q, b1_q} <= {b_scale, b_digits};
    // Beside a normal number, a subnormal is doubled to make up for its exponent of 0.
    a_minor1_q <= !a_digits[10] && b_digits[10] ? a_digits << 1 : a_digits;
    b_minor1_q <= !b_digits[10] && a_digits[10] ? b_digits << 1 : b_digits;
    b_fine1_q  <= 4'd1 << gap;
    a_fine1_q  <= {gap == 2'd1, gap == 2'd2, gap == 2'd3, gap == 2'd0};
  end

  // Rank 2: swap and shift by up to three places. The near path compares and finds its carries.
  logic [13:0] a_shifted, b_shifted, minor2_q;
  logic [11:0] half2_q, above2_q, below2_q;
  logic [10:0] major2_q;
  logic [4:0]  scale2_q, distance;
  logic [3:0]  coarse2_q;
  logic        a_leads, sign2_q, nan2_q, level2_q, close2_q;
  logic [1:0]  signs2_q;

  always @* begin
    {a_shifted, b_shifted} = 28'd0;
    for (int i = 0; i < 4; i++) begin
      a_shifted = a_shifted | ({a_minor1_q, 3'd0} >> i & {14{a_fine1_q[i]}});
      b_shifted = b_shifted | ({b_minor1_q, 3'd0} >> i & {14{b_fine1_q[i]}});
    end
  end

  assign a_leads  = ahead1_q[5];
  assign distance = a_leads ? ahead1_q[4:0] : behind1_q[4:0];

  always_ff @(posedge clk) begin
    x1_q <= gap == 2'd3 && a_digits[10] ? {1'b0, a_digits} : {a_digits, 1'b0};
    y1_q <= gap == 2'd1 && b_digits[10] ? {1'b1, ~b_digits} : {~b_digits, 1'b1};

    minor2_q  <= a_leads ? b_shifted : a_shifted;
    major2_q  <= a_leads ? a1_q : b1_q;
    scale2_q  <= a_leads ? a_scale1_q : b_scale1_q;
    sign2_q   <= a_leads ? signs1_q[1] : signs1_q[0];
    coarse2_q <= distance[4] ? 4'd0 : 4'd1 << distance[3:2];
    nan2_q    <= |(tops1_q & fractions1_q) || (&tops1_q && minus_q[0]);
    level2_q  <= a_leads && behind1_q[5];
    close2_q  <= ahead1_q[5:1] == 5'b10000 || behind1_q[5:1] == 5'b10000;
    signs2_q  <= signs1_q;
    half2_q   <= x1_q ^ y1_q;
    above2_q  <= carries(x1_q & y1_q, x1_q | y1_q);
    below2_q  <= carries(~(x1_q | y1_q), ~(x1_q & y1_q));
  end

  // Rank 3: shift by fours. The near path takes the positive difference, and marks how far it may
  // go.
  logic [13:0] aligned;
  logic [1:0]  below3_q;
  logic [11:0] difference3_q, limit3_q;
  logic [10:0] make3_q, pass3_q;
  logic [4:0]  scale3_q;
  logic        sticky3_q, sign3_q, away3_q, nan3_q, level3_q, close3_q, near_sign3_q;

  always @* begin
    aligned = 14'd0;
    for (int i = 0; i < 4; i++) aligned = aligned | (minor2_q >> 4 * i & {14{coarse2_q[i]}});
  end

  always_ff @(posedge clk) begin
    make3_q  <= major2_q & (aligned[13:3] ^ {11{minus_q[1]}});
    pass3_q  <= major2_q | (aligned[13:3] ^ {11{minus_q[1]}});
    below3_q <= aligned[2:1] ^ {2{minus_q[1]}};
    sticky3_q <= minor2_q[0] || (!coarse2_q[0] && |minor2_q[4:1])
              || (coarse2_q[1:0] == 2'd0 && |minor2_q[8:5])
              || (coarse2_q[2:0] == 3'd0 && |minor2_q[12:9]) || (coarse2_q == 4'd0 && minor2_q[13]);
    scale3_q <= scale2_q;
    sign3_q  <= sign2_q;
    away3_q  <= directed_q[1] && down_q[1] == sign2_q;
    nan3_q   <= nan2_q;
    level3_q <= level2_q && minus_q[1] && !special_q[1];
    close3_q <= close2_q && minus_q[1] && !special_q[1];

    difference3_q <= above2_q[11] ? half2_q ~^ (below2_q << 1) : half2_q ~^ (above2_q << 1);
    limit3_q      <= 12'(13'h1000 >> scale2_q);
    near_sign3_q  <= above2_q[11] ? signs2_q[1] : below2_q[11] ? signs2_q[0] : down_q[1];
  end

  // Rank 4: add. The near path finds its leading one.
  logic [14:0] total4_q;
  logic [11:0] into, leads4_q, difference4_q;
  logic [59:0] lowered4_q;
  logic [4:0]  scale4_q, raised4_q;
  logic        near, whole, far4_q, sign4_q, away4_q, nan4_q, highest4_q;

  assign whole = minus_q[2] && !sticky3_q;
  assign into  = carries({make3_q, whole && &below3_q}, {pass3_q, 1'b0});
  assign near  = level3_q || (close3_q && !difference3_q[11]);

  always_ff @(posedge clk) begin
    total4_q   <= {into[11] && !minus_q[2], (pass3_q & ~make3_q) ^ into[10:0],
                   below3_q ^ {whole && below3_q[0], whole}, sticky3_q};
    far4_q     <= !near && !special_q[2];
    sign4_q    <= !nan3_q && (near ? near_sign3_q : sign3_q);
    away4_q    <= away3_q;
    nan4_q     <= nan3_q;
    highest4_q <= scale3_q == 5'd30;
    scale4_q   <= scale3_q;
    raised4_q  <= scale3_q ^ {&scale3_q[3:0], &scale3_q[2:0], &scale3_q[1:0], scale3_q[0], 1'b1};

    difference4_q <= difference3_q;
    for (int i = 0; i < 12; i++) begin
      leads4_q[i]        <= near && (difference3_q | limit3_q) >> i == 12'd1;
      lowered4_q[5*i+:5] <= 5'(subtract(scale3_q, 5'(11 - i)));
    end
  end

  // Rank 5: normalise both paths, and decide the rounding.
  logic [14:0] floor, floor5_q, exact, exact5_n_q, flips;
  logic [2:0]  ups, places;
  logic        huge, up5_q, low5_q, high5_q, sign5_q;

  // An overflow is the largest number, which rounding may take to infinity.
  assign huge   = highest4_q && places[2];

  assign places = {3{far4_q}} & {total4_q[14], !total4_q[14] && (total4_q[13] || !minus_q[3]),
                                 !total4_q[13] && minus_q[3]};

  always @* begin
    floor[14:10] = (raised4_q & {5{places[2]}}) | (scale4_q & {5{places[1] && total4_q[13]}})
                 | (lowered4_q[54:50] & {5{places[0]}});
    floor[9:0]   = 10'd0;
    for (int i = 0; i < 3; i++) begin
      floor[9:0] = floor[9:0] | (total4_q[2+i+:10] & {10{places[i]}});
      ups[i]     = (nearest_q[3] && total4_q[1+i]
                    && (total4_q[3+i-1] || (total4_q[2:0] & ~(3'b110 << i)) != 3'd0))
                || (away4_q && (total4_q[3:0] & ~(4'b1100 << i)) != 4'd0);
    end
    exact = 15'd0;
    for (int i = 0; i < 12; i++) begin
      exact = exact | ({15{leads4_q[i]}}
          & {lowered4_q[5*i+:5] & {5{difference4_q[i]}}, 10'(12'(difference4_q << 11 - i) >> 1)});
    end
  end

  always_ff @(posedge clk) begin
    floor5_q   <= huge ? 15'h7bff : floor;
    exact5_n_q <= ~(exact | {{5{special_q[3]}}, nan4_q, 9'd0});
    up5_q      <= huge ? nearest_q[3] || away4_q : |(ups & places);
    low5_q     <= huge || |(places & {&total4_q[8:4], &total4_q[7:3], &total4_q[6:2]});
    high5_q    <= huge || |(places & {&total4_q[13:9], &total4_q[12:8], &total4_q[11:7]});
    sign5_q    <= sign4_q;
  end

  always @* begin
    for (int i = 0; i < 5; i++) begin
      flips[i]    = up5_q && &(floor5_q[4:0] | (5'h1f << i));
      flips[5+i]  = up5_q && low5_q && &(floor5_q[9:5] | (5'h1f << i));
      flips[10+i] = up5_q && low5_q && high5_q && &(floor5_q[14:10] | (5'h1f << i));
    end
  end

  assign out_valid = valid_q[4];
  assign sum       = {sign5_q, (floor5_q ^ flips) | ~exact5_n_q};
endmodule
