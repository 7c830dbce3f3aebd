// Each digit picks its multiple of a power of ten, and the six go through a carry-save tree and a
// Kogge-Stone adder. The pipeline has a gate or two in each of 17 stages, which takes many flops.
module bcd_to_binary (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] digits,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] value,
  output logic        invalid
);
  // One level of a Kogge-Stone tree, on {passes, makes}.
  function automatic logic [39:0] widen(input logic [39:0] groups, input int span);
    logic [19:0] pass, make;
    {pass, make} = groups;
    widen = {pass & pass << span, make | pass & make << span};
  endfunction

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

  logic [119:0] rows;
  logic [5:0]   good_q;
  logic [1:0]   worse_q;
  logic [13:0]  decimal_q;

  for (genvar i = 0; i < 6; i++) begin : g_digit
    logic [59:0] thirds, thirds_q;
    logic [19:0] row_n_q, row_q;
    logic [9:0]  is_n_q;
    logic [3:0]  digit;
    assign digit = digits[4*i+:4];

    always @* begin
      thirds = '0;
      for (int n = 1; n < 10; n++) thirds |= 60'({20{!is_n_q[n]}} & 20'(n * 10 ** i))
          << 20 * (n % 3);
    end

    always_ff @(posedge pipe_clk) begin
      for (int n = 0; n < 8; n++) is_n_q[n] <= n < 2 ? digit != 4'(n) : digit[2:0] != 3'(n);
      is_n_q[9:8] <= ~({2{digit[3]}} & {digit[0], !digit[0]});
      thirds_q    <= thirds;
      row_n_q     <= ~(thirds_q[59:40] | thirds_q[39:20] | thirds_q[19:0]);
      row_q       <= ~row_n_q;
      good_q[i]   <= !(digit[3] && |digit[2:1]);
    end
    assign rows[20*i+:20] = row_q;
  end

  logic [19:0] s0, c0, s1, c1, s2, c2, s3, c3, early_q, late_q;
  save_carries #(20) lower (pipe_clk, rows[19:0], rows[39:20], rows[59:40], s0, c0);
  save_carries #(20) upper (pipe_clk, rows[79:60], rows[99:80], rows[119:100], s1, c1);
  save_carries #(20) middle (pipe_clk, s0, c0, s1, s2, c2);
  save_carries #(20) last (pipe_clk, s2, c2, late_q, s3, c3);

  // Polarities alternate, so that a level of the tree is one inverting gate.
  logic [39:0] bits_n_q, pairs_q, fours_n_q, eights_q, sixteens_n_q, whole;
  logic [99:0] halves_q;
  logic [19:0] half_q, carries_q;
  assign whole = widen(~sixteens_n_q, 16);

  always_ff @(posedge pipe_clk) begin
    {late_q, early_q} <= {early_q, c1};

    bits_n_q     <= ~{s3 | c3, s3 & c3};
    pairs_q      <= widen(~bits_n_q, 1);
    fours_n_q    <= ~widen(pairs_q, 2);
    eights_q     <= widen(~fours_n_q, 4);
    sixteens_n_q <= ~widen(eights_q, 8);
    carries_q    <= whole[19:0] << 1;
    {half_q, halves_q} <= {halves_q, s3 ^ c3};

    worse_q   <= ~{&good_q[5:3], &good_q[2:0]};
    decimal_q <= {decimal_q[12:0], worse_q == 2'd0};
  end

  assign value   = half_q ^ carries_q;
  assign invalid = !decimal_q[13];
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
