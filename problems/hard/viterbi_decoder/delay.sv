// A pipeline with three stages for each trellis step. Metrics are in unary, where adding a bit is a
// shift and the minimum is an AND, so a stage is a gate deep. A clock gate stalls all twenty ranks.
module viterbi_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] received,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  message,
  output logic [2:0]  distance
);
  localparam int Ranks = 20;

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

  // Bit k of a metric says "more than k". No word is more than 5 from the code.
  function automatic logic [5:0] extend(input logic [5:0] metric, input logic wrong);
    extend = metric | ({metric[4:0], 1'b1} & {6{wrong}});
  endfunction

  // A state is the last two message bits, with the newer in bit 1. The first two steps have no
  // choice to make.
  logic [23:0] opening_q;

  for (genvar s = 0; s < 4; s++) begin : g_opening
    logic [3:0] wrong;
    logic [1:0] low, high;

    assign wrong = received[3:0] ^ {s[1], s[1] ^ s[0], s[0], s[0]};
    assign low   = {&wrong[1:0], |wrong[1:0]};
    assign high  = {&wrong[3:2], |wrong[3:2]};

    always_ff @(posedge step_clk) begin
      opening_q[6*s+:6] <= {2'b00, low[1] && high[1], |(low & {high[0], high[1]}),
                            low[1] || high[1] || (low[0] && high[0]), low[0] || high[0]};
    end
  end

  for (genvar t = 2; t < 8; t++) begin : g_step
    logic [23:0] metrics, metrics_q, paths, paths_n_q;

    if (t == 2) begin : g_first
      assign {metrics, paths} = {opening_q, 24'd0};
    end else begin : g_next
      assign metrics = g_step[t-1].metrics_q;
      delay_line #(24, 2) line (.clk(step_clk), .d(~g_step[t-1].paths_n_q), .q(paths));
    end

    // For each pair that a branch can send: whether some received bit differs, and whether both do.
    // Even branches add these in one order and odd ones in the other, which shares out the readers.
    logic [3:0] some_d, both_d, some, both, some_n_q, both_n_q;

    for (genvar c = 0; c < 4; c++) begin : g_cost
      assign some_d[c] = received[2*t+:2] != 2'(c);
      assign both_d[c] = received[2*t+:2] == ~2'(c);
    end

    delay_line #(8, 3 * t - 5) costs (.clk(step_clk), .d({some_d, both_d}), .q({some, both}));

    always_ff @(posedge step_clk) {some_n_q, both_n_q} <= ~{some, both};

    // A name that ends in _n_q is stored inverted, so that its stage is one inverting gate.
    for (genvar s = 0; s < 4; s++) begin : g_state
      localparam logic [1:0] Sent = {s[1], s[1] ^ s[0]};

      logic [5:0] half_even_n_q, half_odd_n_q, from_even_q, from_odd_q, wins_n_q, path_n;
      logic       even_q;

      assign path_n = ~{!even_q, even_q ? paths[12*s[0]+1+:5] : paths[12*s[0]+7+:5]};

      always_ff @(posedge step_clk) begin
        half_even_n_q <= ~extend(metrics[12*s[0]+:6], some[Sent]);
        half_odd_n_q  <= ~extend(metrics[12*s[0]+6+:6], both[~Sent]);

        from_even_q <= extend(~half_even_n_q, !both_n_q[Sent]);
        from_odd_q  <= extend(~half_odd_n_q, !some_n_q[~Sent]);

        metrics_q[6*s+:6] <= from_even_q & from_odd_q;
        wins_n_q          <= ~from_even_q | from_odd_q;

        even_q <= &wins_n_q;

        paths_n_q[6*s+:6] <= path_n;
      end
    end
  end

  logic [4:0] best;

  assign best = g_step[7].metrics_q[4:0];

  always_ff @(posedge step_clk) begin
    distance <= {best[3], best[1] && !best[3],
                 (best[0] && !best[1]) || (best[2] && !best[3]) || best[4]};
  end

  assign message = ~g_step[7].g_state[0].path_n;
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
