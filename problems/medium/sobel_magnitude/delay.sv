// The magnitude is the larger in size of (Gx + Gy) / 2 and (Gx - Gy) / 2, each a sum of three
// terms, and the gradients' signs say which. So one carry chain follows the first. It takes five
// cycles and many flops.
module sobel_magnitude (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [5:0] top,
  input  logic [5:0] middle,
  input  logic [5:0] bottom,
  output logic       out_valid,
  output logic [7:0] magnitude
);
  // Extends the carry out of each bit from groups of `from` bits to groups of `to` bits.
  function automatic logic [17:0] widen(input logic [17:0] tree, input int from, input int to);
    logic [8:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < 9; span *= 2) begin
      if (span >= from && span < to) begin
        makes  = makes | (passes & makes << span);
        passes = passes & passes << span;
      end
    end
    widen = {passes, makes};
  endfunction

  function automatic logic [6:0] add(input logic [5:0] p, input logic [5:0] q, input logic c);
    logic [17:0] tree;
    tree = widen({9'(p | q), 9'((p & q) | ((p | q) & 6'(c)))}, 1, 8);
    add  = 7'(p ^ q) ^ {tree[5:0], c};
  endfunction

  // A row of full adders: the carries, with `c` below them, and the sums.
  function automatic logic [17:0] reduce(input logic [8:0] p, q, r, input logic c);
    reduce = {8'((p & q) | (r & (p | q))), c, p ^ q ^ r};
  endfunction

  function automatic logic [17:0] start(input logic [17:0] two);
    start = widen({two[17:9] | two[8:0], two[17:9] & two[8:0]}, 1, 4);
  endfunction

  function automatic logic [8:0] finish(input logic [17:0] tree, input logic [8:0] differ);
    finish = differ ^ 9'(widen(tree, 4, 8) << 1);
  endfunction

  logic [4:0] valid_q;
  logic       moves_q, clear_q;

  assign out_valid = valid_q[4];

  // For each of three columns: middle + bottom, middle + top, and bottom - top + 64.
  logic [6:0]  low0_q, low1_q, low2_q, up0_q, up1_q, up2_q, slope0_q, slope1_q, slope2_q, late_q;
  logic [17:0] plus2_q, minus2_q, gx2_q, gy2_q, gx3_q, plus3_q, minus3_q, gy3_q, gx4_q;
  logic [8:0]  plus_differ_q, minus_differ_q, plus_q, minus_q, gx, gy;
  logic [17:0] plus_less_q, minus_less_q;
  logic [7:0]  plus_negated_q, minus_negated_q;
  logic [7:0]  plus_size_q, minus_size_q;
  logic        gy_top_q, gx_top_q, gy_sign_q, alike_q, unlike_q;

  logic history_en_l, history_clk;
  always_latch if (!clk) history_en_l = moves_q;
  assign history_clk = clk & history_en_l;

  // A reset reaches the history as late as a column does.
  always_ff @(posedge history_clk) begin
    {low1_q, low2_q, up1_q, up2_q} <= clear_q ? 28'd0 : {low0_q, low1_q, up0_q, up1_q};
    {slope1_q, slope2_q}           <= clear_q ? {2{7'd64}} : {slope0_q, slope1_q};
  end

  assign gx = finish(gx4_q, {gx_top_q, 8'd0});
  assign gy = finish(gy3_q, {gy_top_q, 8'd0});

  always_ff @(posedge clk) begin
    valid_q <= rst ? 5'd0 : {valid_q[3:0], in_valid};
    moves_q <= rst || in_valid;
    clear_q <= rst;

    low0_q   <= add(middle, bottom, 1'b0);
    up0_q    <= add(middle, top, 1'b0);
    slope0_q <= add(bottom, ~top, 1'b1);

    // Gy keeps an offset of 256, which inverts its sign bit.
    plus2_q  <= reduce(9'(low0_q), {{3{!slope1_q[6]}}, slope1_q[5:0]}, ~9'(up2_q), 1'b1);
    minus2_q <= reduce(9'(low2_q), {{3{!slope1_q[6]}}, slope1_q[5:0]}, ~9'(up0_q), 1'b1);
    gx2_q    <= reduce(9'(low0_q), 9'(up0_q), ~9'(low2_q), 1'b1);
    gy2_q    <= reduce(9'(slope0_q), 9'({slope1_q, 1'b0}), 9'(slope2_q), 1'b0);
    late_q   <= up2_q;

    // A sum without its carry in is one less, and the complement of that is its negative.
    {plus3_q, plus_differ_q}   <= {start(plus2_q), plus2_q[17:9] ^ plus2_q[8:0]};
    {minus3_q, minus_differ_q} <= {start(minus2_q), minus2_q[17:9] ^ minus2_q[8:0]};
    plus_less_q                <= start(plus2_q & ~18'h200);
    minus_less_q               <= start(minus2_q & ~18'h200);
    {gy3_q, gy_top_q}          <= {start(gy2_q), gy2_q[17] ^ gy2_q[8]};
    gx3_q                      <= reduce(gx2_q[17:9], gx2_q[8:0], ~9'(late_q), 1'b1);

    plus_q            <= finish(plus3_q, plus_differ_q);
    minus_q           <= finish(minus3_q, minus_differ_q);
    plus_negated_q    <= ~8'(finish(plus_less_q, plus_differ_q ^ 9'd1));
    minus_negated_q   <= ~8'(finish(minus_less_q, minus_differ_q ^ 9'd1));
    gy_sign_q         <= !gy[8];
    {gx4_q, gx_top_q} <= {start(gx3_q), gx3_q[17] ^ gx3_q[8]};

    plus_size_q  <= plus_q[8] ? plus_negated_q : plus_q[7:0];
    minus_size_q <= minus_q[8] ? minus_negated_q : minus_q[7:0];
    alike_q      <= gx[8] == gy_sign_q;
    unlike_q     <= gx[8] != gy_sign_q;
  end

  assign magnitude = (plus_size_q & {8{alike_q}}) | (minus_size_q & {8{unlike_q}});
endmodule
