// Of three errors, one half of the word has at most one. All 26 guesses are counted at once, in
// unary, in a pipeline of a gate or two a stage that takes a word in every cycle. It needs many
// flops.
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

  // Bit k of a count says "more than k".
  function automatic logic [3:0] merge(input logic [3:0] m, n);
    merge = m | n | {4{n[0]}} & m << 1 | {4{n[1]}} & m << 2 | {4{n[2]}} & m << 3;
  endfunction

  // The whole pipeline stops while a result waits. `out_valid` has a copy that only does that.
  logic [9:0] valid_q;
  logic owed_q, pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = !owed_q || (out_ready || rst);
  assign pipe_clk = clk & pipe_en_l;

  always_ff @(posedge pipe_clk) {owed_q, valid_q} <= rst ? 11'd0 : {valid_q, in_valid};

  logic empty_q;
  always_ff @(posedge pipe_clk) empty_q <= rst || !valid_q[9];
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || out_ready;

  // The low half is the syndrome, and the high half its product with the matrix.
  logic [23:0]  syndromes_q, low_q, high_q;
  logic [131:0] data_q;
  logic [71:0]  mirrored_q;

  for (genvar i = 0; i < 24; i++) begin : g_syndrome
    logic [12:0] terms;
    logic [3:0]  quarters_q;
    assign terms = {word[i], (i < 12 ? word[23:12] : word[11:0]) & Rows[12*(i%12)+:12]};

    always_ff @(posedge pipe_clk) begin
      quarters_q     <= {^terms[12:9], ^terms[8:6], ^terms[5:3], ^terms[2:0]};
      low_q[i]       <= ^quarters_q[1:0];
      high_q[i]      <= ^quarters_q[3:2];
    end
  end

  // Guess 12 of each half is that it has no error.
  logic [25:0] hits, misses_q;
  assign hits = ~misses_q;

  logic [1:0]  several_q;

  for (genvar g = 0; g < 26; g++) begin : g_guess
    localparam logic [11:0] Row = 12'({12'd0, Rows} >> 12 * (g % 13));
    logic [11:0] rest, any, both, pairs, pairs_n_q, nibbles_q;
    logic [3:0]  last_n_q, eight_n_q, whole;
    assign rest  = syndromes_q[12*(g/13)+:12] ^ Row;
    assign any   = rest | rest >> 1;
    assign both  = rest & rest << 1;
    assign whole = merge(~eight_n_q, ~last_n_q);
    assign pairs = ~pairs_n_q;

    always_ff @(posedge pipe_clk) begin
      pairs_n_q <= ~(any & 12'h555 | both & 12'haaa);
      nibbles_q <= {merge(4'(pairs[11:10]), 4'(pairs[9:8])),
          merge(4'(pairs[7:6]), 4'(pairs[5:4])), merge(4'(pairs[3:2]), 4'(pairs[1:0]))};
      eight_n_q <= ~merge(nibbles_q[3:0], nibbles_q[7:4]);
      last_n_q  <= ~nibbles_q[11:8];
      misses_q[g] <= whole[g%13 == 12 ? 3 : 2];
    end

    if (g % 13 == 12) always_ff @(posedge pipe_clk) several_q[g/13] <= whole[1];
  end

  // The row of a wrong check bit, from three groups of guesses, as the OR of their parts.
  logic [35:0] parts, parts_q, in_data_q;
  logic [11:0] row_n_q, recoded_q, flips_q;
  logic [7:0]  found_q;
  logic [3:0]  none_q;
  logic [3:0]  many_q;
  logic [1:0]  fixed_q;
  logic [5:0]  pairs_odd_q;
  logic [2:0]  fours_odd_q;
  logic [1:0]  halves_odd_q;
  logic [3:0]  odd_q;
  logic        trust_checks_q;

  always @* begin
    parts = '0;
    for (int i = 0; i < 12; i++) parts = parts
        | 36'(Rows[12*i+:12] & {12{hits[13+i]}}) << 12 * (i / 4);
  end

  always_ff @(posedge pipe_clk) begin
    syndromes_q <= low_q ^ high_q;
    data_q      <= {data_q[119:0], word[23:12]};
    mirrored_q  <= {mirrored_q[59:0], syndromes_q[23:12]};

    parts_q   <= parts;
    in_data_q <= {in_data_q[23:0], hits[11:0]};
    found_q   <= {hits[25] || hits[24], |hits[23:20], |hits[19:16], |hits[15:13], |hits[12:9],
        |hits[8:6], |hits[5:3], |hits[2:0]};

    row_n_q  <= ~(parts_q[35:24] | parts_q[23:12] | parts_q[11:0]);
    none_q   <= ~{|found_q[7:6], |found_q[5:4], |found_q[3:2], |found_q[1:0]};

    recoded_q      <= row_n_q ~^ mirrored_q[71:60];
    trust_checks_q <= !(&none_q[3:2]);
    fixed_q        <= {fixed_q[0], !(&none_q)};

    flips_q <= in_data_q[35:24] | recoded_q & {12{trust_checks_q}};
    many_q  <= {many_q[2:0], &several_q};

    // Every row has an odd weight, so the syndrome has the parity of the errors.
    for (int i = 0; i < 6; i++) pairs_odd_q[i] <= ^mirrored_q[2*i+:2];
    for (int i = 0; i < 3; i++) fours_odd_q[i] <= ^pairs_odd_q[2*i+:2];
    halves_odd_q <= {fours_odd_q[2], ^fours_odd_q[1:0]};
    odd_q        <= {odd_q[2:0], ^halves_odd_q};
  end

  assign data   = data_q[131:120] ^ flips_q;
  assign errors = {!fixed_q[1], fixed_q[1] && many_q[3], odd_q[3]};
endmodule
