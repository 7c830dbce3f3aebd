// A pipeline of very small steps. It adds the nines' complement, with an end-around carry in place
// of a comparison, and picks each digit from four candidates. A clock gate stalls all 14 ranks.
module decimal_add_subtract (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] a,
  input  logic [23:0] b,
  input  logic        subtract,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [23:0] result,
  output logic        carry,
  output logic        negative
);
  localparam int Ranks = 14;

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

  function automatic logic [3:0] nines(input logic [3:0] d);
    nines = {d[3:1] == 3'd0, d[2] ^ d[1], d[1], !d[0]};
  endfunction

  // Names end in the number of the rank, and _n marks those that are stored inverted to save a
  // gate. A digit makes a carry above 9, and passes one from 9 up.
  logic [5:0] make7_q, pass7_q, make8_n_q, pass8_n_q, make9_q, pass9_q, make10_n_q, pass10_n_q;
  logic [5:0] make11_q, pass11_q, carry12_q, carry12_n_q;
  logic       subtract10, around11_q, flip11_q, carry11_q, negative11_q, flip12_q, keep12_q;

  delay_line #(1, 10) mode_line (.clk(step_clk), .d(subtract), .q(subtract10));
  delay_line #(2, 3) flag_line (
    .clk(step_clk), .d({carry11_q, negative11_q}), .q({carry, negative})
  );

  always_ff @(posedge step_clk) begin
    make8_n_q  <= ~(make7_q | (pass7_q & (make7_q << 1)));
    pass8_n_q  <= ~(pass7_q & {pass7_q[4:0], 1'b1});
    make9_q    <= ~make8_n_q | (~pass8_n_q & (~make8_n_q << 2));
    pass9_q    <= ~(pass8_n_q | (pass8_n_q << 2));
    make10_n_q <= ~(make9_q | (pass9_q & (make9_q << 4)));
    pass10_n_q <= ~(pass9_q & {pass9_q[1:0], 4'b1111});

    make11_q     <= ~make10_n_q << 1;
    pass11_q     <= ~(pass10_n_q << 1);
    around11_q   <= subtract10 && !make10_n_q[5];
    flip11_q     <= subtract10 && make10_n_q[5];
    carry11_q    <= !subtract10 && !make10_n_q[5];
    negative11_q <= subtract10 && make10_n_q[5] && pass10_n_q[5];

    carry12_n_q <= ~(make11_q | (pass11_q & {6{around11_q}}));
    carry12_q   <= make11_q | (pass11_q & {6{around11_q}});
    flip12_q    <= flip11_q;
    keep12_q    <= !flip11_q;
  end

  for (genvar i = 0; i < 6; i++) begin : g_digit
    logic [3:0]  a1_q, plain1_n_q, nines1_n_q, a2_q, b2_q, half3_q, make3_n_q, pass3_n_q;
    logic [3:0]  half4_q, make4_q, pass4_q, half5_q, make5_n_q, digit8_q, digit9_q, next9_q;
    logic [3:0]  choice13_n_q, kept14_n_q, flipped14_n_q;
    logic [4:0]  sum6_q, sum7_q;
    logic [15:0] digits13;

    delay_line #(16, 4) line (
      .clk(step_clk), .d({nines(next9_q), nines(digit9_q), next9_q, digit9_q}), .q(digits13)
    );

    always_ff @(posedge step_clk) begin
      a1_q       <= a[4*i+:4];
      plain1_n_q <= ~b[4*i+:4] | {4{subtract}};
      nines1_n_q <= ~(nines(b[4*i+:4]) & {4{subtract}});

      a2_q <= a1_q;
      b2_q <= ~(plain1_n_q & nines1_n_q);

      half3_q   <= a2_q ^ b2_q;
      make3_n_q <= ~(a2_q & b2_q);
      pass3_n_q <= ~(a2_q | b2_q);

      half4_q <= half3_q;
      make4_q <= ~make3_n_q | (~pass3_n_q & (~make3_n_q << 1));
      pass4_q <= ~(pass3_n_q | (pass3_n_q << 1));

      half5_q   <= half4_q;
      make5_n_q <= ~(make4_q | (pass4_q & (make4_q << 2)));

      sum6_q <= {1'b0, half5_q} ^ {~make5_n_q, 1'b0};

      sum7_q     <= sum6_q;
      make7_q[i] <= sum6_q[4] || (sum6_q[3] && |sum6_q[2:1]);
      pass7_q[i] <= sum6_q[3] && sum6_q[0];

      // The sum, which is at most 18, modulo 10.
      digit8_q[0] <= sum7_q[0];
      digit8_q[1] <= sum7_q[1] ^ make7_q[i];
      digit8_q[2] <= (sum7_q[4] && !sum7_q[1]) || (sum7_q[2] && (sum7_q[1] || !sum7_q[3]));
      digit8_q[3] <= (sum7_q[4] && sum7_q[1]) || (sum7_q[3] && !make7_q[i]);

      digit9_q   <= digit8_q;
      next9_q[0] <= !digit8_q[0];
      next9_q[1] <= digit8_q[0] ? !digit8_q[1] && !digit8_q[3] : digit8_q[1];
      next9_q[2] <= digit8_q[2] ^ (&digit8_q[1:0]);
      next9_q[3] <= &digit8_q[2:0] || (digit8_q[3] && !digit8_q[0]);

      choice13_n_q <= ~({{2{flip12_q}}, {2{keep12_q}}} & {2{carry12_q[i], carry12_n_q[i]}});

      kept14_n_q    <= ~((digits13[3:0] | {4{choice13_n_q[0]}})
                         & (digits13[7:4] | {4{choice13_n_q[1]}}));
      flipped14_n_q <= ~((digits13[11:8] | {4{choice13_n_q[2]}})
                         & (digits13[15:12] | {4{choice13_n_q[3]}}));
    end

    assign result[4*i+:4] = ~(kept14_n_q | flipped14_n_q);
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
