// A pipeline with a stage for each bit of the word. The rank is in unary, so passing a one is a
// shift, and a stage is one gate deep. A clock gate stalls it. It takes hundreds of flops.
module nth_set_bit (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] word,
  input  logic [3:0]  rank,
  output logic        out_valid,
  input  logic        out_ready,
  output logic        found,
  output logic [3:0]  place
);
  localparam int Ranks = 17;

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

  // After bit i, more[k] says that k or more ones are still to be passed, so more[0] says that the
  // answer lies higher up.
  for (genvar i = 0; i <= 16; i++) begin : g_bit
    // The sense in which a bit is stored changes at each rank, so that a step is one inverting
    // gate. It also differs between the halves, which read the word's bit from a flop each.
    localparam logic [16:0] Inverted = i % 2 == 1 ? 17'h1ff80 : 17'h0007f;

    logic [16:0] more, more_d, more_q, stays;
    logic [15:0] word_d, word_q;
    logic [3:0]  index, index_d, index_q;
    logic        zero_q;

    if (i == 0) begin : g_first
      for (genvar k = 0; k <= 16; k++) begin : g_unary
        assign more_d[k] = 5'(rank) >= 5'(k);
      end
      assign word_d = word;
    end else begin : g_next
      assign more_d = (g_bit[i-1].more >> 1) | g_bit[i-1].stays;
      assign word_d = g_bit[i-1].word_q >> 1;
    end

    always_ff @(posedge step_clk) begin
      more_q  <= more_d ^ Inverted;
      word_q  <= word_d;
      zero_q  <= !word_d[0];
      index_q <= index_d ^ {4{Inverted[0]}};
    end

    assign more  = more_q ^ Inverted;
    assign index = index_q ^ {4{Inverted[0]}};
    assign stays = more & ((Inverted & {17{!word_q[0]}}) | (~Inverted & {17{zero_q}}));

    // The index counts while the answer lies higher. Only the bits that differ from the index
    // before need a gate.
    if (i < 2) begin : g_start
      assign index_d = 4'd0;
    end else begin : g_follow
      localparam logic [3:0] Here = 4'(i - 1), Before = 4'(i - 2);

      assign index_d = (g_bit[i-1].index & ~(Before & ~Here & {4{g_bit[i-1].more[0]}}))
                     | (Here & ~Before & {4{g_bit[i-1].more[0]}});
    end
  end

  assign found = !g_bit[16].more[0];
  assign place = g_bit[16].index;
endmodule
