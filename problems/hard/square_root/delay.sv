// A table gives three root bits, four radix-4 steps of three stages each give eight more, and a
// last comparison gives the rest. It makes a result a cycle, with three subtractors in each step.
module square_root (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] radicand,
  input  logic [1:0]  mode,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] root,
  output logic        exact
);
  // Bit b of {root, remainder, 3 * root + 1}, for the sixteen numbers from 16 * quarter up.
  function automatic [15:0] truth_table(input int quarter, input int b);
    int s, word, column;
    column = 0;
    for (int n = 0; n < 16; n++) begin
      s = 0;
      for (int k = 1; k < 8; k++) if (k * k <= 16 * quarter + n) s = k;
      word   = 512 * s + 32 * (16 * quarter + n - s * s) + 3 * s + 1;
      column = column | (((word >> b) & 1) << n);
    end
    truth_table = column[15:0];
  endfunction

  // The whole pipeline stops while a result waits. The last valid bit is kept in both senses, so
  // that one copy drives the clock gate alone.
  logic [15:0] valid_q;
  logic        empty_q, step_en_l, step_clk;

  assign out_valid = !empty_q;
  assign in_ready  = empty_q || out_ready;
  always_latch if (!clk) step_en_l = !valid_q[15] || out_ready || rst;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= {valid_q[14:0] & {15{!rst}}, in_valid};
    empty_q <= rst || !valid_q[14];
  end

  // Stages 1 and 2 look up the top six bits. Names end in the number of their stage.
  logic [47:0] entries, entries1_q;
  logic [11:0] seed2_q;
  logic [3:0]  quarter1_q;

  for (genvar i = 0; i < 48; i++) begin : g_table
    logic [15:0] column;
    assign column     = truth_table(i / 12, i % 12);
    assign entries[i] = column[radicand[13:10]];
  end

  always_ff @(posedge step_clk) begin
    entries1_q <= entries;
    for (int i = 0; i < 4; i++) quarter1_q[i] <= radicand[15:14] == 2'(i);
    seed2_q <= ((entries1_q[11:0] & {12{quarter1_q[0]}})
                | (entries1_q[23:12] & {12{quarter1_q[1]}}))
        | ((entries1_q[35:24] & {12{quarter1_q[2]}}) | (entries1_q[47:36] & {12{quarter1_q[3]}}));
  end

  // Stages 3 to 14 are the four steps.
  logic [15:0] nibbles;
  logic [1:0]  mode14;

  assign nibbles[5:0] = 6'd0;
  delay_line #(4, 2) u_high (.clk(step_clk), .d(radicand[9:6]), .q(nibbles[15:12]));
  delay_line #(4, 5) u_middle (.clk(step_clk), .d(radicand[5:2]), .q(nibbles[11:8]));
  delay_line #(2, 8) u_low (.clk(step_clk), .d(radicand[1:0]), .q(nibbles[7:6]));
  delay_line #(2, 14) u_mode (.clk(step_clk), .d(mode), .q(mode14));

  for (genvar i = 0; i < 4; i++) begin : g_step
    localparam int N = 3 + 2 * i;
    logic [N+3:0] triple_q;
    logic [N+2:0] remainder_q;
    logic [N+1:0] floor_q, triple;
    logic [N:0]   remainder;
    logic [N-1:0] floor;
    logic         was_exact_q, was_full_q;

    if (i == 0) begin : g_first
      assign {floor, remainder, triple} = seed2_q;
    end else begin : g_later
      assign {floor, remainder, triple} =
          {g_step[i-1].floor_q, g_step[i-1].remainder_q, g_step[i-1].triple_q};
    end

    radix4_step #(N) u_step (
      .clk(step_clk), .floor, .remainder, .triple, .nibble(nibbles[12-4*i+:4]),
      .floor_q, .remainder_q, .triple_q, .was_exact_q, .was_full_q
    );
  end

  // Stages 15 and 16 find the last bit and the one that rounds, and prepare the increment.
  logic [12:0] twice14;
  logic [10:0] floor14, floor15_q, floor16_q, flips16_q;
  logic [3:1]  fits15, fits16_q;
  logic        exact14_q, exact15_q, full14_q, full15_q, full16_q;
  logic        nearest15_q, nearest16_q, up15_q, up16_q, stay16_q;

  assign floor14 = g_step[3].floor_q;
  assign twice14 = {g_step[3].remainder_q, 1'b0};

  for (genvar digit = 1; digit < 4; digit++) begin : g_last
    subtractor #(13) u_compare (
      .clk(step_clk), .a(twice14), .b(digit == 3 ? g_step[3].triple_q : 13'(floor14) << digit - 1),
      .carry_in(1'b0), .fits(fits15[digit]), .difference()
    );
  end

  always_ff @(posedge step_clk) begin
    exact14_q <= g_step[3].was_exact_q;
    full14_q  <= g_step[3].was_full_q;

    floor15_q   <= floor14;
    exact15_q   <= exact14_q;
    full15_q    <= full14_q && &floor14[1:0];
    nearest15_q <= mode14[0];
    up15_q      <= mode14[1] && !exact14_q;

    floor16_q   <= floor15_q;
    exact       <= exact15_q;
    full16_q    <= full15_q;
    nearest16_q <= nearest15_q;
    up16_q      <= up15_q;
    fits16_q    <= fits15;
    stay16_q    <= !((nearest15_q && fits15[3]) || (up15_q && fits15[2]));
    for (int i = 0; i < 11; i++) flips16_q[i] <= !full15_q && &(floor15_q | 11'h7ff << i);
  end

  assign root[11:1] = floor16_q ^ (flips16_q & {11{!stay16_q}});
  assign root[0]    = (nearest16_q ? fits16_q[1] && !fits16_q[3] : fits16_q[2] ^ up16_q)
      || (full16_q && !stay16_q);
endmodule

// Adds two bits to an N-bit root in three stages, by trying the digits 1, 2 and 3 side by side.
// `triple` is 3 * `floor` + 1. The two flags describe the inputs of two cycles before.
module radix4_step #(
  parameter int N = 3
) (
  input  logic         clk,
  input  logic [N-1:0] floor,
  input  logic [N:0]   remainder,
  input  logic [N+1:0] triple,
  input  logic [3:0]   nibble,
  output logic [N+1:0] floor_q,
  output logic [N+2:0] remainder_q,
  output logic [N+3:0] triple_q,
  output logic         was_exact_q,
  output logic         was_full_q
);
  logic [15:0]  wide;
  logic [N+4:0] shifted1_q;
  logic [N+2:0] shifted2_q;
  logic [N+1:0] triple1_q, triple2_q, above2_q, below2_q;
  logic [N-1:0] floor1_q, floor2_q;
  logic [3:0]   digit2_q;  // one-hot
  logic [3:1]   fits;
  logic [2:0]   ones1_q, zeros1_q, low2_q, choice2_n_q;

  // Digit d takes 8 * d * floor + d * d. The three lowest bits give only a carry here.
  for (genvar d = 1; d < 4; d++) begin : g_digit
    logic [N+1:0] rest;
    subtractor #(N + 2) u_trial (
      .clk, .a({remainder, nibble[3]}), .b(d == 3 ? triple : {2'b00, floor} << d - 1),
      .carry_in(d == 2 ? nibble[2] : |nibble[2:0]), .fits(fits[d]), .difference(rest)
    );
  end

  assign wide = 16'(triple);

  always_ff @(posedge clk) begin
    shifted1_q <= {remainder, nibble};
    floor1_q   <= floor;
    triple1_q  <= triple;
    ones1_q    <= {&wide[7:0], &wide[3:0], 1'b1};
    zeros1_q   <= {wide[7:0] == 8'd0, wide[3:0] == 4'd0, 1'b1};

    shifted2_q  <= shifted1_q[N+2:0];
    floor2_q    <= floor1_q;
    triple2_q   <= triple1_q;
    low2_q      <= shifted1_q[2:0] ^ {shifted1_q[1:0] == 2'd0, !shifted1_q[0], 1'b1};
    digit2_q    <= {fits, 1'b1} & ~{1'b0, fits};
    choice2_n_q <= {!fits[3], !fits[1] || fits[3], fits[1]};
    was_exact_q <= shifted1_q[N+4:4] == '0;
    was_full_q  <= &floor1_q;

    // The triple plus one and minus one, with the carries into each group of four bits known.
    for (int i = 0; i < N + 2; i++) begin
      above2_q[i] <= triple1_q[i] ^ (ones1_q[i/4] && &(4'(triple1_q >> i / 4 * 4) | 4'hf << i % 4));
      below2_q[i] <= triple1_q[i]
          ^ (zeros1_q[i/4] && &(~(4'(triple1_q >> i / 4 * 4)) | 4'hf << i % 4));
    end

    floor_q     <= {floor2_q, |digit2_q[3:2], digit2_q[3] || digit2_q[1]};
    remainder_q <= ((shifted2_q & {N+3{digit2_q[0]}})
                    | ({g_digit[1].rest[N-1:0], low2_q} & {N+3{digit2_q[1]}}))
        | (({g_digit[2].rest[N-1:0], !shifted2_q[2], shifted2_q[1:0]} & {N+3{digit2_q[2]}})
           | ({g_digit[3].rest[N-1:0], low2_q} & {N+3{digit2_q[3]}}));
    triple_q    <= {(below2_q | {N+2{choice2_n_q[0]}}) & (triple2_q | {N+2{choice2_n_q[1]}})
                    & (above2_q | {N+2{choice2_n_q[2]}}),
                    |digit2_q[3:2], digit2_q[2] || digit2_q[0]};
  end
endmodule

// a + ~b + carry_in. The carry out, `fits`, follows one cycle later, and `difference` two.
module subtractor #(
  parameter int W = 5
) (
  input  logic         clk,
  input  logic [W-1:0] a,
  input  logic [W-1:0] b,
  input  logic         carry_in,
  output logic         fits,
  output logic [W-1:0] difference
);
  // Groups of three bits, counted from the top, are merged first. A Sklansky tree joins them.
  localparam int PAD = 2 - W % 3;
  logic [W:0]   make, pass, group_make, group_pass, make1_q, pass1_q, carries, through;
  logic [W-1:0] half1_q, half2_q, carries2_q;

  assign make = {a & ~b, carry_in};
  assign pass = {a | ~b, 1'b0};

  for (genvar i = 0; i <= W; i++) begin : g_bit
    if (i == 0 || (i + PAD) % 3 == 0) begin : g_first
      assign group_make[i] = make[i];
      assign group_pass[i] = pass[i];
    end else if (i == 1 || (i + PAD) % 3 == 1) begin : g_second
      assign group_make[i] = make[i] || (pass[i] && make[i-1]);
      assign group_pass[i] = &pass[i-:2];
    end else begin : g_third
      assign group_make[i] = make[i] || (pass[i] && make[i-1]) || (&pass[i-:2] && make[i-2]);
      assign group_pass[i] = &pass[i-:3];
    end
  end

  always @* begin
    {carries, through} = {make1_q, pass1_q};
    for (int span = 3; span <= W + PAD; span *= 2)
      for (int i = 0; i <= W; i++)
        if ((i + PAD) / span % 2 == 1) begin
          carries[i] = carries[i] || (through[i] && carries[i-(i+PAD)%span-1]);
          through[i] = through[i] && through[i-(i+PAD)%span-1];
        end
  end

  always_ff @(posedge clk) begin
    make1_q    <= group_make;
    pass1_q    <= group_pass;
    half1_q    <= ~(a ^ b);
    half2_q    <= half1_q;
    carries2_q <= carries[W-1:0];
  end

  assign fits       = carries[W];
  assign difference = half2_q ^ carries2_q;
endmodule

// Delays a word by N cycles.
module delay_line #(
  parameter int W = 1,
  parameter int N = 1
) (
  input  logic         clk,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic [N*W-1:0] words_q;

  always_ff @(posedge clk) words_q <= (N * W)'({words_q, d});
  assign q = words_q[N*W-1-:W];
endmodule
