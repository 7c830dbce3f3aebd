// Each part is one Baugh-Wooley array for both of its products, through a carry-save tree and a
// Kogge-Stone adder. The pipeline has one XOR or so in each of 17 stages, which takes many flops.
module complex_multiplier (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic signed [5:0] a_re,
  input  logic signed [5:0] a_im,
  input  logic signed [5:0] b_re,
  input  logic signed [5:0] b_im,
  input  logic              conjugate,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [5:0] re,
  output logic signed [5:0] im
);
  // The whole pipeline stops while a result waits. `out_valid` has a copy that only does that.
  logic [14:0] valid_q;
  logic owed_q, pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = !owed_q || (out_ready || rst);
  assign pipe_clk = clk & pipe_en_l;

  always_ff @(posedge pipe_clk) {owed_q, valid_q} <= rst ? 16'd0 : {valid_q, in_valid};

  logic empty_q;
  always_ff @(posedge pipe_clk) empty_q <= rst || !valid_q[14];
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || out_ready;

  dot_product real_part (
    .clk(pipe_clk), .u(a_re), .v(a_im), .minus(!conjugate), .by_u(b_re), .by_v(b_im), .rounded(re)
  );
  dot_product imaginary_part (
    .clk(pipe_clk), .u(a_im), .v(a_re), .minus(conjugate), .by_u(b_re), .by_v(b_im), .rounded(im)
  );
endmodule

// u * by_u + v * by_v, or their difference, rounded and limited, 16 cycles later.
module dot_product (
  input  logic       clk,
  input  logic [5:0] u, v, by_u, by_v,
  input  logic       minus,
  output logic [5:0] rounded
);
  // One level of a Kogge-Stone tree, on {passes, makes}.
  function automatic logic [25:0] widen(input logic [25:0] groups, input int span);
    logic [12:0] pass, make;
    {pass, make} = groups;
    widen = {pass & pass << span, make | pass & make << span};
  endfunction

  // Bits of negative weight are complemented. A difference complements `by_v`, and adds v once
  // more.
  // With its offset of 128, the complements add 4096.
  logic [168:0] level0_n_q;
  logic [116:0] level1;
  logic [77:0]  level2;
  logic [51:0]  level3;
  logic [38:0]  level4;
  logic [12:0]  sums, carries;

  always_ff @(posedge clk) begin
    for (int i = 0; i < 6; i++) begin
      level0_n_q[26*i+13+:13] <= ~({7'd0, u & {6{by_u[i]}} ^ (i < 5 ? 6'h20 : 6'h1f)} << i);
      level0_n_q[26*i+26+:13] <= ~({7'd0, v & {6{by_v[i] ^ minus}} ^ (i < 5 ? 6'h20 : 6'h1f)} << i);
    end
    level0_n_q[12:0] <= ~{5'd0, {{2{v[5]}}, v} & {8{minus}} ^ 8'h80};
  end

  // The 16 that rounds fits below the last row.
  fewer_rows #(13) first (clk, ~level0_n_q | {13'd16, 156'd0}, level1);
  fewer_rows #(9) second (clk, level1, level2);
  fewer_rows #(6) third (clk, level2, level3);
  fewer_rows #(4) fourth (clk, level3, level4);
  fewer_rows #(3) fifth (clk, level4, {carries, sums});

  logic [25:0] pairs_q, fours_n_q, whole;
  logic [38:0] halves_q;
  logic [12:0] carries_q, total_q;
  logic [4:0]  low_q;
  logic [1:0]  exact_q;
  logic        negative_q, not_over_q, under_q;

  assign whole = widen(widen(~fours_n_q, 4), 8);

  always_ff @(posedge clk) begin
    pairs_q   <= widen({sums | carries, sums & carries}, 1);
    fours_n_q <= ~widen(pairs_q, 2);
    carries_q <= whole[12:0] << 1;
    halves_q  <= {halves_q[25:0], sums ^ carries};
    total_q   <= halves_q[38:26] ^ carries_q;

    low_q       <= total_q[9:5];
    exact_q     <= {total_q[4:3] == 2'd0, total_q[2:0] == 3'd0};
    negative_q  <= !total_q[12];
    not_over_q  <= !(total_q[12] && |total_q[11:10]);
    under_q     <= !(total_q[12] || &total_q[11:10]);
  end

  // A tie has left only zeros below the result, and goes to the even side.
  assign rounded = {negative_q, {low_q[4:1], low_q[0] && !(&exact_q)} & {5{!under_q}}
      | {5{!not_over_q}}};
endmodule

// Takes every three rows of 13 bits to two, in two cycles.
module fewer_rows #(
  parameter int Rows = 3
) (
  input  logic                        clk,
  input  logic [13*Rows-1:0]          rows,
  output logic [13*(Rows-Rows/3)-1:0] fewer
);
  for (genvar i = 0; i < Rows / 3; i++) begin : g_three
    save_carries #(13) adders (
      clk, rows[39*i+:13], rows[39*i+13+:13], rows[39*i+26+:13], fewer[26*i+:13], fewer[26*i+13+:13]
    );
  end

  if (Rows % 3 != 0) begin : g_last
    logic [25:0] last_q;
    always_ff @(posedge clk) last_q <= {last_q[12:0], rows[13*(Rows-1)+:13]};
    assign fewer[26*(Rows/3)+:13] = last_q[25:13];
  end
endmodule

// A row of full adders over two cycles, one XOR in each.
module save_carries #(
  parameter int Width = 8
) (
  input  logic             clk,
  input  logic [Width-1:0] p, q, r,
  output logic [Width-1:0] sums, carries
);
  logic [Width-1:0] odd_q, both_n_q, r_q;

  always_ff @(posedge clk) begin
    {odd_q, both_n_q, r_q} <= {p ^ q, ~(p & q), r};
    sums    <= odd_q ^ r_q;
    carries <= (~both_n_q | odd_q & r_q) << 1;
  end
endmodule
