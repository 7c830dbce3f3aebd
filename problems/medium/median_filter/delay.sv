// A pipeline: two steps of four comparisons with the new sample, ranking from those and the
// remembered ones, then selection. It takes three copies of the window.
module median_filter (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] sample,
  output logic       out_valid,
  output logic [7:0] median
);
  function automatic logic two_of(input logic [3:0] v);
    two_of = (&v[1:0] || &v[3:2] || |v[1:0] && |v[3:2])
        && !(&v[1:0] && |v[3:2] || |v[1:0] && &v[3:2]);
  endfunction

  logic [39:0] window_q, later_q;
  logic [15:0] wins, holds;
  logic [3:0]  fresh;

  logic sample_en_l, sample_clk;
  always_latch if (!clk) sample_en_l = rst || in_valid;
  assign sample_clk = clk & sample_en_l;
  always_ff @(posedge sample_clk) window_q <= rst ? 40'd0 : {window_q[31:0], sample};

  // For each pair of bits: the sample is less, and it is no greater.
  for (genvar i = 0; i < 16; i++) begin : g_pair
    logic [1:0] p, q;
    assign p = ~sample[2*(i%4)+:2];
    assign q = window_q[2*i+:2];
    assign wins[i]  = p[1] && q[1] || (p[1] || q[1]) && p[0] && q[0];
    assign holds[i] = (p[1] || q[1]) && (p[0] || q[0] || p[1] && q[1]);
  end

  logic [15:0] wins_q, wins_n_q;
  always_ff @(posedge sample_clk) wins_n_q <= ~wins;
  assign wins_q = ~wins_n_q;

  logic [15:0] holds_q;
  always_ff @(posedge sample_clk) holds_q <= holds;

  for (genvar i = 0; i < 4; i++) begin : g_compare
    logic [3:0] w, h;
    assign {w, h}   = {wins_q[4*i+:4], holds_q[4*i+:4]};
    assign fresh[i] = w[3] || h[3] && w[2] || h[3] && h[2] && (w[1] || h[1] && w[0]);
  end

  // Bit k of these says that the value of that age is less than the one k + 1 before it. They need
  // no reset, as a stale one can pick only a missing value, which is 0.
  logic [3:0] zero_q;
  logic [2:0] one_q, first_q;
  logic [1:0] two_q, second_q;
  logic       three_q, third_q;
  logic [4:0] chosen;

  always_ff @(posedge sample_clk)
    {first_q, second_q, third_q} <= {fresh[2:0], first_q[1:0], second_q[0]};
  always_ff @(posedge clk) begin
    {zero_q, one_q, two_q, three_q} <= {fresh, first_q, second_q, third_q};
    later_q <= window_q;
  end

  assign chosen[0] = two_of(zero_q);
  assign chosen[1] = two_of({one_q, !zero_q[0]});
  assign chosen[2] = two_of({two_q, !one_q[0], !zero_q[1]});
  assign chosen[3] = two_of({three_q, !two_q[0], !one_q[1], !zero_q[2]});
  assign chosen[4] = two_of({three_q, two_q[1], one_q[2], zero_q[3]});

  logic [4:0] chosen_q;
  always_ff @(posedge clk) chosen_q <= chosen;

  logic [39:0] last_q;
  always_ff @(posedge clk) last_q <= later_q;

  always @* begin
    median = 8'd0;
    for (int i = 0; i < 5; i++) median = median | last_q[8*i+:8] & {8{chosen_q[i]}};
  end

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  assign out_valid = valid_q[2];
endmodule
