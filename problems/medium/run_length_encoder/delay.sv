// Each byte is compared with the one before, which needs no feedback, so the comparison is spread
// over two stages ahead of the counter, whose carries wait in flops. It takes four times the
// flops.
module run_length_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       valid,
  input  logic [7:0] data,
  input  logic       flush,
  output logic       run_valid,
  output logic [7:0] run_value,
  output logic [3:0] run_repeats
);
  logic [7:0] previous_q, previous_n_q, value_q;
  logic [4:2] carry_n_q, carry;
  logic [3:0] differs_n_q, differs;
  logic       open_q, joins_q, flushes_q, follows_q, valid1_q, valid2_q;
  logic       keep_n_q, keep, flushed_q, follows2_q;

  // Stored inverted, which saves gates.
  assign differs = ~differs_n_q;
  assign carry   = ~carry_n_q;
  assign keep    = ~keep_n_q;

  logic byte_en_l, byte_clk;
  always_latch if (!clk) byte_en_l = valid;
  assign byte_clk = clk & byte_en_l;

  logic count_en_l, count_clk;
  always_latch if (!clk) count_en_l = valid2_q;
  assign count_clk = clk & count_en_l;

  assign run_valid = flushed_q || (follows2_q && (!keep || carry[4]));

  always_ff @(posedge byte_clk) {previous_q, previous_n_q} <= {data, ~data};

  always_ff @(posedge clk) begin
    open_q    <= !rst && (valid || (open_q && !flush));
    joins_q   <= open_q && !flush;
    flushes_q <= !rst && open_q && flush;
    follows_q <= !rst && open_q && valid;
    valid1_q  <= valid;
    value_q   <= previous_q;
    for (int i = 0; i < 8; i += 2) begin
      differs_n_q[i/2] <= ~(|((data[i+:2] & previous_n_q[i+:2])
                            | (~data[i+:2] & previous_q[i+:2])));
    end

    keep_n_q   <= ~(joins_q && differs == 4'd0);
    flushed_q  <= !rst && flushes_q;
    follows2_q <= !rst && follows_q;
    valid2_q   <= valid1_q;
    run_value  <= value_q;
  end

  always_ff @(posedge count_clk) begin
    run_repeats <= (run_repeats ^ {carry[3:2], run_repeats[0], 1'b1}) & {4{keep}};
    carry_n_q   <= ~({&run_repeats[3:1], &run_repeats[2:1], run_repeats[1]}
                 & {3{keep && !run_repeats[0]}});
  end
endmodule
