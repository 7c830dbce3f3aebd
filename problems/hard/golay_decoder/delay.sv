// Of three errors, one half of the word has at most one. All 26 guesses are counted at once, a bit
// a stage. Each starts at another bit, so no flop drives many gates. It takes over 1,500 flops.
module golay_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] data,
  output logic [2:0]  errors
);
  // The matrix is symmetric and its own inverse. The row of data bit 0 comes last.
  localparam logic [143:0] Rows = {
    12'hdc5, 12'hb8b, 12'h717, 12'he2d, 12'hc5b, 12'h8b7,
    12'h16f, 12'h2dd, 12'h5b9, 12'hb71, 12'h6e3, 12'hffe
  };

  localparam int Ranks = 22;

  // The whole pipeline stops while a result waits. `out_valid` has a copy that only does that.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving, pipe_en_l, pipe_clk;
  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  always_latch if (!clk) pipe_en_l = !valid_q[Ranks-1] || leaving;
  assign pipe_clk = clk & pipe_en_l;

  always_ff @(posedge pipe_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  // Ranks 1 to 4. The low half is the syndrome, and the high half its product with the matrix.
  // Above bit 0, the rows of data bits 11 to 1 are rotations of each other.
  logic [23:0] syndromes;
  for (genvar i = 0; i < 24; i++) begin : g_syndrome
    logic [11:0] half, terms;
    logic [10:0] turned;
    assign half   = i < 12 ? word[23:12] : word[11:0];
    assign turned = 11'({2{half[11:1]}} >> 11 - i % 12);
    assign terms  = i % 12 == 0 ? {half[11:1], word[i]}
                  : {2'd0, turned[10], turned[7], turned[6], half[0],
                     2'd0, turned[9], turned[5], turned[1], word[i]};
    parity_pipeline sum (.clk(pipe_clk), .terms, .odd_q(syndromes[i]));
  end

  // Every codeword has an even weight, so the word has the parity of the errors.
  logic [11:0] folded_q;
  logic        odd;
  always_ff @(posedge pipe_clk) folded_q <= word[23:12] ^ word[11:0];
  parity_pipeline sum (.clk(pipe_clk), .terms(folded_q), .odd_q(odd));

  // From rank 5, the syndromes travel beside the counts, in both senses.
  logic [15*24-1:0] line_q, line_n_q;
  always_ff @(posedge pipe_clk) begin
    line_q   <= {line_q[14*24-1:0], syndromes};
    line_n_q <= {line_n_q[14*24-1:0], ~syndromes};
  end

  // Ranks 6 to 17. Guess 12 of each half is that it has no error, and reads the inverted line.
  logic [25:0] hits, misses_q;
  logic [1:0]  several;
  assign hits = ~misses_q;
  for (genvar g = 0; g < 26; g++) begin : g_guess
    localparam int          Guess = g % 13;
    localparam logic [11:0] Row   = 12'({12'd0, Rows} >> 12 * Guess);

    // Bit k of a count says "more than k". Every other stage inverts it, so a stage is one gate.
    for (genvar t = 0; t < 11; t++) begin : g_stage
      localparam int         At    = 24 * t + 12 * (g / 13);
      localparam logic [3:0] Sense = t % 2 == 0 ? 4'hf : 4'h0;
      logic [11:0] rest;
      logic [3:0]  earlier, count, count_q;
      assign rest  = Guess == 12 ? ~line_n_q[At+:12] : line_q[At+:12] ^ Row;
      assign count = count_q ^ Sense;
      if (t == 0) begin : g_first
        assign earlier = 4'(rest[Guess%12]);
      end else begin : g_later
        assign earlier = g_stage[t-1].count;
      end
      always_ff @(posedge pipe_clk)
        count_q <= (earlier | {earlier[2:0], 1'b1} & {4{rest[(Guess+t+1)%12]}}) ^ Sense;
    end

    always_ff @(posedge pipe_clk) misses_q[g] <= g_stage[10].count[Guess == 12 ? 3 : 2];
    if (Guess == 12) assign several[g/13] = g_stage[10].count[1];
  end

  // The row of a wrong check bit, from three groups of guesses, as the OR of their parts.
  logic [35:0] parts, parts_q;
  always @* begin
    parts = '0;
    for (int i = 0; i < 12; i++)
      parts = parts | 36'(Rows[12*i+:12] & {12{hits[13+i]}}) << 12 * (i / 4);
  end

  // Ranks 18 to 22. Whether to trust the check bits is kept in both senses, for six bits each.
  logic [12*Ranks-1:0] data_q;
  logic [47:0]         in_data_n_q;
  logic [16:0]         odd_q;
  logic [11:0]         row_n_q, recoded_q, flips_q;
  logic [7:0]          found_q;
  logic [5:0]          many_q, low_n_q, high_q;
  logic [3:0]          none_q;
  logic [2:0]          fixed_q;
  logic                trust_q, trust_n_q;
  always_ff @(posedge pipe_clk) begin
    data_q      <= {data_q[12*(Ranks-1)-1:0], word[23:12]};
    in_data_n_q <= {in_data_n_q[35:0], misses_q[11:0]};
    odd_q       <= {odd_q[15:0], odd};
    many_q      <= {many_q[4:0], &several};

    parts_q <= parts;
    found_q <= {|hits[25:24], |hits[23:20], |hits[19:16], |hits[15:13],
                |hits[12:9], |hits[8:6], |hits[5:3], |hits[2:0]};

    row_n_q <= ~(parts_q[35:24] | parts_q[23:12] | parts_q[11:0]);
    none_q  <= ~{|found_q[7:6], |found_q[5:4], |found_q[3:2], |found_q[1:0]};

    recoded_q <= ~row_n_q ^ line_q[14*24+12+:12] ^ 12'hfc0;  // the high half inverted
    trust_q   <= !(&none_q[3:2]);
    trust_n_q <= &none_q[3:2];
    fixed_q   <= {fixed_q[1:0], !(&none_q)};

    low_n_q <= ~(recoded_q[5:0] & {6{trust_q}});
    high_q  <= ~(recoded_q[11:6] | {6{trust_n_q}});

    flips_q <= ~in_data_n_q[47:36] | {high_q, ~low_n_q};
  end

  assign data   = data_q[12*(Ranks-1)+:12] ^ flips_q;
  assign errors = {!fixed_q[2], fixed_q[2] && many_q[5], odd_q[16]};
endmodule

// `odd_q` is the parity of `terms` of four clock edges ago.
module parity_pipeline (
  input  logic        clk,
  input  logic [11:0] terms,
  output logic        odd_q
);
  logic [5:0] six_q;
  logic [2:0] three_q;
  logic [1:0] two_q;
  always_ff @(posedge clk) begin
    six_q   <= terms[11:6] ^ terms[5:0];
    three_q <= six_q[5:3] ^ six_q[2:0];
    two_q   <= {three_q[2], ^three_q[1:0]};
    odd_q   <= ^two_q;
  end
endmodule
